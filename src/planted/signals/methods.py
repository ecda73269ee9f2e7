"""The tables of methods."""

from planted.core.methods import Method, MethodTable

SPARSE_METHODS = MethodTable(
    "planted.signals",
    Method("auto", "pursuit:choose", "The homotopy, unless the problem is too large for it."),
    Method("homotopy", "homotopy:solve", "The lasso's path on a growing set of columns. It is exact."),
    Method("first-order", "first_order:solve", "An augmented Lagrangian, which needs only products with the matrix."),
)
DECODE_METHODS = MethodTable(
    "planted.signals",
    Method("auto", "frames:by_default", "Belief propagation with a quick certificate, and the LP where it fails."),
    Method("bp", "frames:by_beliefs", "Sum-product belief propagation, flooding, for up to 100 iterations."),
    Method("lp", "frames:by_lp", "Feldman's linear program, by ADMM."),
    Method("cuts", "frames:by_cuts", "The LP, tightened by redundant checks that are chosen for each frame."),
)
ALIGN_METHODS = MethodTable(
    "planted.signals",
    Method("auto", "averaging:by_em", "EM, from features that no shift changes and from the spectral method."),
    Method("sdp", "shift_sdp:solve", "The semidefinite relaxation over shifts, with its certificate."),
    Method("spectral", "averaging:by_spectrum", "The top eigenvector of the copies' correlations at every shift."),
    Method("first", "averaging:by_first", "Align each copy to the first."),
)
