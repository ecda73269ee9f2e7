"""The tables of methods. Each picks which of a model's starts EM is given."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.moments",
    Method("auto", "starting:both", "The likelier of the starts from moments and from clustering."),
    Method("moments", "starting:moments", "The start from the method of moments."),
    Method("em", "starting:random", "A random start, as plain EM has."),
)
MIXTURE_METHODS = MethodTable(
    "planted.moments",
    *METHODS,
    Method("svd", "starting:projected", "k-means on the leading singular vectors (Vempala and Wang)."),
)
