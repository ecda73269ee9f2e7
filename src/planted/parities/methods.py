"""The table of methods for two labels, which maximum cut shares."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.parities",
    Method("auto", "spins:choose", "An exact method where one applies. Otherwise reductions, the SDP and search."),
    Method("propagation", "spins:by_propagation", "Follow the heaviest spanning forest. Exact without noise."),
    Method("matching", "spins:by_matching", "A matching in the dual of a planar or embedded graph."),
    Method("sdp", "spins:by_sdp", "The semidefinite relaxation, rounded, then annealing and tabu search."),
    Method("cycles", "spins:by_cycles", "The linear program of cycle inequalities. It suits sparse graphs."),
    Method("triangles", "spins:by_triangles", "The SDP with triangle inequalities. It suits small, dense graphs."),
)
