"""The table of methods, which the function, the command, the docs and the tests all read."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.communities",
    Method("auto", "auto:choose", "Candidates from the spectrum and multilevel moves, refined and compared."),
    Method("bethe-hessian", "spectral:bethe_hessian", "Eigenvectors of the Bethe Hessian, grouped by direction."),
    Method("nonbacktracking", "nonbacktracking:solve", "Eigenvectors of the non-backtracking matrix. Ignores weights."),
    Method("bp", "auto:propagate", "Belief propagation with learned parameters, from a single start."),
    Method("multilevel", "auto:moves_alone", "Multilevel local moves, at the resolution that compresses best."),
)
