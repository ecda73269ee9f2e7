"""The tables of methods. A maximum cut is the best two labels when every edge says "different"."""

from planted.core.methods import Method, MethodTable
from planted.parities.methods import METHODS as METHODS

BISECTION_METHODS = MethodTable(
    "planted.cuts",
    Method("auto", "bisection:solve", "The semidefinite relaxation, rounded, then tabu search."),
    Method("triangles", "bisection:by_triangles", "The same, with the bound tightened by triangle inequalities."),
)
