"""The tables of methods."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.clustering",
    Method("auto", "swaps:search", "Swaps of centres with Hartigan's moves, then Lloyd's iteration on all the data."),
    Method("lloyd", "lloyd:from_random_points", "Lloyd's iteration from random points."),
    Method("kmeans++", "lloyd:from_spread_points", "Lloyd's iteration from the seeding of Arthur and Vassilvitskii."),
    Method("lp", "swaps:search", "The default search, bounded by the k-means LP."),
    Method("sdp", "swaps:search", "The default search, bounded by the SDP of Peng and Wei."),
)
MEDIAN_METHODS = MethodTable(
    "planted.clustering",
    Method("auto", "lagrangian:solve", "Swaps, guided and bounded by the Lagrangian dual of the LP."),
    Method("swap", "medoids:by_swaps", "Swaps of medoids alone."),
    Method("lp", "lagrangian:solve_fully", "The default, with the dual solved to full accuracy at any size."),
    Method("primal-dual", "primal_dual:solve", "The primal-dual algorithm of Jain and Vazirani."),
)
