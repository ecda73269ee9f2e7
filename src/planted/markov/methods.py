"""The table of methods."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.markov",
    Method("auto", "stages:choose", "Message passing and search. Then, as needed, the LP, cycles and branching."),
    Method("lp", "stages:by_lp", "The pairwise LP relaxation alone."),
    Method("cycles", "stages:by_cycles", "The LP, tightened by cycle inequalities."),
)
