"""The table of methods. Each gives starts, which are then polished by least squares."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.tensors",
    Method("auto", "starts:choose", "Jennrich's algorithm where the rank allows it, and otherwise power iteration."),
    Method("jennrich", "starts:jennrich", "Simultaneous diagonalisation. Higher orders are reshaped to order 3."),
    Method("power", "starts:power", "Power iteration from many random vectors, for incoherent factors."),
    Method("sos", "starts:sum_of_squares", "The spectral form of sum-of-squares, for overcomplete tensors of order 3."),
    Method("als", "starts:random", "A random start, as plain alternating least squares has."),
)
