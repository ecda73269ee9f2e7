"""The table of methods, which the function, the command, the docs and the tests all read."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.communities",
    Method("auto", "auto:choose", "Candidates from the spectrum and multilevel moves, refined and compared."),
    Method("bethe-hessian", "spectral:bethe_hessian", "Eigenvectors of the Bethe Hessian, grouped by direction."),
    Method("nonbacktracking", "nonbacktracking:solve", "Eigenvectors of the non-backtracking matrix. Ignores weights."),
    Method("bp", "auto:propagate", "Belief propagation with learned parameters, from a single start."),
    Method("multilevel", "scales:moves_alone", "Multilevel local moves, at the resolution that compresses best."),
    Method("sdp", "sdp:solve", "Semidefinite relaxation. Proves a minimum bisection where it can."),
    Method(
        "nonbacktracking-cliques", "spectral:clique_aware", "A non-backtracking walk that small cliques do not trap."
    ),
    Method("degree", "classical.degree:solve", "Ranges of degree."),
    Method("common-neighbours", "classical.neighbours:solve", "Counts of common neighbours."),
    Method("spectral", "classical.eigenvectors:adjacency", "Eigenvectors of the adjacency matrix (McSherry)."),
    Method("laplacian", "classical.eigenvectors:laplacian", "Eigenvectors of the normalised Laplacian."),
    Method("trimmed", "classical.eigenvectors:trimmed", "Trimming, eigenvectors, then greedy moves (Coja-Oghlan)."),
    Method("mcmc", "classical.mcmc:solve", "Metropolis swaps between equal groups (Jerrum and Sorkin)."),
)
