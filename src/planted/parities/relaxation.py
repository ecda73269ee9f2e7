"""The semidefinite relaxation of two labels: in low-rank form, and with triangle inequalities for proofs."""

from collections.abc import Callable

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.limits import check_memory
from planted.core.run import Run
from planted.numerics import dense_sdp, sdp
from planted.numerics.branching import Incumbent, branch_and_bound
from planted.numerics.eigenvalue_bounds import Bound
from planted.numerics.lp import Proof
from planted.parities.signed import Signed

HYPERPLANES = 8
ACCURACY = 3e-5
# Sweeps stop after visiting this many slots.
BUDGET = 300_000_000
TRIANGLE_SIGNS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
CUTS_PER_NODE = 10

# The parent's state, and the pairs of nodes whose product of spins is fixed.
Node = tuple[dense_sdp.State, tuple[tuple[int, int, int], ...]]


def rounded(graph: Signed, vectors: Array, run: Run) -> Array:
    """Return the best split of the vectors by their leading axis, or by a random hyperplane."""
    normals = run.rng.standard_normal((HYPERPLANES, vectors.shape[1]))
    normals[0] = np.linalg.eigh(vectors.T @ vectors)[1][:, -1]
    return min(np.where(normals @ vectors.T < 0, np.int8(-1), np.int8(1)), key=graph.cost)


def low_rank(graph: Signed, run: Run) -> tuple[Array, Bound]:
    """Return rounded spins, and a bound on the cost."""
    program, total = sdp.Program(graph.matrix, np.zeros(graph.n_nodes), 0.0), float(graph.strengths.sum())
    with run.optional():
        sweeps = int(np.clip(BUDGET // (2 * graph.n_edges), 30, 3000))
        vectors = sdp.solve(program, run, rank=32, tolerance=1e-9, most_sweeps=sweeps)
    bound = program.upper_bound(program.multipliers(vectors), run, accuracy=ACCURACY * total)
    return rounded(graph, vectors, run), Bound((total - bound.value) / 4, bound.failure_probability)


def with_triangles(
    graph: Signed,
    best: Incumbent,
    polish: Callable[[Array], Array],
    run: Run,
    floor: float,
    most_nodes: int,
    *,
    balanced: bool = False,
) -> Proof:
    """Bound the cost, and improve `best`, by branching on pairs of nodes. `balanced` needs an even number of them."""
    size = graph.n_nodes
    check_memory(200 * size**2, f"the semidefinite program of {size:,} nodes")
    unit = float(np.abs(graph.weights).mean())
    # The diagonal of X is 1, so it can carry the constant.
    cost = (np.diag(graph.strengths) - graph.matrix.toarray()) / (4 * unit)
    spectral = dense_sdp.Spectral(size, size, np.full(size, balanced / size**0.5))

    def explore(node: Node) -> tuple[float, list[Node]]:
        state, fixed = node[0].copy(), node[1]
        decided = Signed.of(size, *np.array([(0, 0, 0), *fixed]).T)
        roots, spins = decided.follow(np.arange(decided.n_edges))
        if not roots.any():
            best.offer(value := np.inf if balanced and spins.sum(dtype=int) else graph.cost(spins), spins)
            return value, []
        known, signs = roots[:, None] == roots, np.outer(spins, spins)
        state.lower, state.upper = np.where(known, signs, -1.0), np.where(known, signs, 1.0)
        bound = dense_sdp.minimise(cost, spectral, state, run, cutoff=lambda: best.cutoff / unit, separate=_separate)
        assert state.basis is not None
        for normal in state.basis[:, -1], *run.rng.standard_normal((HYPERPLANES, size)):
            best.offer(graph.cost(candidate := polish(state.point @ normal)), candidate)
        first, second = divmod(int(np.where(known, 2, np.abs(state.point)).argmin()), size)
        return bound * unit, [(state, (*fixed, (first, second, sign))) for sign in (-1, 1)]

    start = dense_sdp.State.at(np.eye(size), np.eye(size), np.eye(size), float(np.linalg.norm(cost)) / size)
    root: Node = start, ()
    bound, nodes = branch_and_bound(
        root, explore, best, run, floor=floor, most_nodes=min(most_nodes, dense_sdp.most_nodes(size))
    )
    return Proof(bound, "branching" if nodes > 1 else "triangles")


def _separate(state: dense_sdp.State) -> None:
    """Add the most violated of the inequalities ±X_ij ± X_ik ± X_jk ≥ −1 whose signs have product 1."""
    found = _worst_triangles(state.point)
    found = found[np.argsort(found[:, 0], kind="stable")[: CUTS_PER_NODE * len(state.point)]]
    chosen = found[found[:, 0] < -1.001, 1:].astype(np.int64)
    state.add(chosen[:, [[0, 1], [0, 2], [1, 2]]], TRIANGLE_SIGNS[chosen[:, 3]], -1.0)


@kernel
def _worst_triangles(point: Array) -> Array:
    """For each pair, return the least sum, the three nodes and the pattern of signs."""
    size, count = len(point), 0
    found = np.zeros((size * (size - 1) // 2, 5))
    for one in range(size):
        for two in range(one + 1, size):
            for three in range(two + 1, size):
                side, plus, minus = (
                    point[one, two],
                    point[one, three] + point[two, three],
                    point[one, three] - point[two, three],
                )
                same, apart = side - abs(plus), -side - abs(minus)
                if min(same, apart) < found[count, 0]:
                    pattern = int(plus > 0) if same < apart else 2 + int(minus > 0)
                    found[count, 0], found[count, 4] = min(same, apart), pattern
                    found[count, 1], found[count, 2], found[count, 3] = one, two, three
            count += 1
    return found
