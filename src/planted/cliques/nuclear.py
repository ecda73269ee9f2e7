"""The nuclear-norm relaxations of Ames and Vavasis, and their dual certificates.

Take any matrix that is 1 wherever the data is. Its top eigenvalue bounds a clique's size, and its norm bounds the root
of a biclique's area. The relaxation finds the best such matrix, and a planted block suggests one directly.
"""

import numpy as np

from planted.core.arrays import Array
from planted.core.limits import check_memory
from planted.core.run import Run
from planted.numerics import dense_sdp


def dual_matrix(ones: Array, rows: Array, columns: Array) -> Array:
    """Fill the zeros so that the block's indicators are singular vectors, and the rest looks like centred noise."""
    inside = np.isin(np.arange(ones.shape[0]), rows), np.isin(np.arange(ones.shape[1]), columns)
    rest = ones[np.ix_(~inside[0], ~inside[1])]
    matrix = np.full(ones.shape, -rest.sum() / max(rest.size - rest.sum(), 1))
    for view, data, across in (matrix, ones, columns), (matrix.T, ones.T, rows):
        links = data[:, across].sum(axis=1)
        view[:, across] = (-links / np.maximum(len(across) - links, 1))[:, None]
    matrix[ones] = 1
    return matrix


def relax(counted: Array, allowed: Array, enough: float, run: Run) -> tuple[Array, float]:
    """Maximise the sum of the `counted` entries of X ⪰ 0, of trace 1 and 0 outside `allowed`.

    Return the diagonal of X, and a bound. It ends early once the bound is down to `enough`.
    """
    size = len(allowed)
    check_memory(150 * size**2, f"the relaxation of {size:,} nodes")
    state = dense_sdp.State.at(np.eye(size) / size, np.zeros((size, size)), allowed * 1.0, size)
    spectral = dense_sdp.Spectral(1.0, 1.0, np.zeros(size))
    bound = dense_sdp.minimise(
        -1.0 * counted, spectral, state, run, cutoff=lambda: -enough, tolerance=1e-3, most_rounds=20
    )
    return state.point.diagonal(), -bound
