"""The table of methods."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.completion",
    Method("auto", "bayes:solve", "Variational Bayes, with the rank grown for as long as held-out entries gain."),
    Method("nuclear", "nuclear:solve", "Nuclear-norm minimisation in factored form, with its dual certificate."),
    Method("alternating", "least_squares:alternating", "Alternating least squares from the leading singular vectors."),
    Method("gauss-newton", "least_squares:gauss_newton", "Gauss–Newton steps from the same start."),
    Method(
        "reweighted", "least_squares:reweighted", "Alternating least squares, with the entries weighted to look random."
    ),
)
