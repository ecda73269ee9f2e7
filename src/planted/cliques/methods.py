"""The tables of methods."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.cliques",
    Method("auto", "routes:choose", "Peeling, local search and a short branch and bound."),
    Method("degree", "routes:by_degree", "The nodes of highest degree (Kučera)."),
    Method("spectral", "routes:by_spectrum", "The top eigenvector of the centred matrix (Alon, Krivelevich, Sudakov)."),
    Method("message-passing", "routes:by_messages", "Approximate message passing (Deshpande and Montanari)."),
    Method(
        "nuclear", "routes:by_nuclear_norm", "The nuclear-norm relaxation, with its certificate (Ames and Vavasis)."
    ),
)
BICLIQUE_METHODS = MethodTable(
    "planted.cliques",
    Method("auto", "likelihood:most_likely", "The most likely block under noise. With exact, the largest of all ones."),
    Method("nuclear", "all_ones:by_nuclear_norm", "The largest block of all ones, by the nuclear-norm relaxation."),
    Method("rank-one", "rank_one:best_row", "The closest rank-one binary matrix, within a factor of 2."),
    Method("sampling", "rank_one:by_sampling", "The same, by the sampling scheme for maximum similarity."),
)
