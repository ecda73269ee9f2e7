"""The SDP of Peng and Wei, and the k-means LP. Z_ij is one over a cluster's weight if that holds both i and j."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from planted.clustering.lloyd import iterate, spread_points
from planted.clustering.points import Points
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.jit import kernel
from planted.core.limits import check_memory
from planted.core.run import Run
from planted.numerics import dense_sdp
from planted.numerics.branching import Incumbent, branch_and_bound
from planted.numerics.eigenvalue_bounds import Bound

MOST_WHOLE, MOST_LP = 1100, 300
# Larger data is bounded in batches. All of them are solved if there are no more than this, and otherwise this many.
BATCH, MOST_BATCHES, DOUBT = 200, 60, 1e-3
CUTS_PER_POINT = 15


class Relaxation:
    """The matrix that is solved for is Z scaled on each side by the roots of the weights."""

    def __init__(self, points: Points, labels: Array, k: int) -> None:
        check_memory(200 * len(points) ** 2, f"the semidefinite program of {len(points):,} points")
        self.points, self.k, self.roots = points, k, np.sqrt(points.weights / points.weights.mean())
        self.scale, self.unit = np.outer(self.roots, self.roots), points.cost(labels) or 1.0
        self.cost = (
            cdist(points.values, points.values, "sqeuclidean") * self.scale * (points.weights.mean() / 2 / self.unit)
        )
        self.spectral = dense_sdp.Spectral(k - 1, 1.0, self.roots / np.linalg.norm(self.roots), 1.0)
        start = (labels[:, None] == labels) * self.scale / np.bincount(labels, self.roots**2)[labels]
        self.start = dense_sdp.State.at(start, np.zeros_like(start), np.ones_like(start), 1.0)

    def bound(self, state: dense_sdp.State, best: Incumbent, run: Run, *, cuts: bool, tolerance: float = 1e-5) -> float:
        options = {"cutoff": lambda: best.cutoff / self.unit, "separate": self._separate if cuts else None}
        return self.unit * dense_sdp.minimise(self.cost, self.spectral, state, run, tolerance=tolerance, **options)  # type: ignore[arg-type]

    def _add(self, state: dense_sdp.State, entries: Array, signs: list[int], *, lasting: bool = False) -> None:
        state.add(entries, signs / self.scale[entries[..., 0], entries[..., 1]], 0.0, lasting=lasting)

    def _separate(self, state: dense_sdp.State) -> None:
        """Add the most violated of Z_ij ≤ Z_ii, and of Z_ij + Z_ih ≤ Z_ii + Z_jh."""
        shares, size = state.point / self.scale, len(self.scale)
        least, count = 1e-4 * shares.diagonal().mean(), CUTS_PER_POINT * size
        for excess, apexes in (shares - shares.diagonal()[:, None], None), _worst_triangles(shares):
            worst = np.argpartition(-excess.ravel(), min(count, excess.size - 1))[:count]
            one, two = np.divmod(worst[excess.ravel()[worst] > least], size)
            if apexes is None:
                self._add(state, np.array([[one, one], [one, two]]).transpose(2, 0, 1), [1, -1])
            else:
                apex = apexes[one, two]
                self._add(
                    state,
                    np.array([[apex, apex], [one, two], [apex, one], [apex, two]]).transpose(2, 0, 1),
                    [1, 1, -1, -1],
                )

    def offer_rounded(self, state: dense_sdp.State, best: Incumbent, run: Run) -> None:
        """Z times the points moves each towards its centre."""
        denoised = Points((state.point * self.roots / self.roots[:, None]) @ self.points.values, self.points.weights)
        labels = iterate(self.points, spread_points(denoised, self.k, run.rng, 5), run)
        best.offer(self.points.cost(labels), labels)

    def branch(self, best: Incumbent, floor: float, run: Run) -> float:
        """Branch on whether two points share a cluster."""

        def explore(node: tuple[dense_sdp.State, tuple[tuple[int, int, bool], ...]]) -> tuple[float, list]:  # type: ignore[type-arg]
            state, decided = node[0].copy(), node[1]
            for one, two, together in decided[-1:]:
                if together:
                    self._add(
                        state, np.array([[[one, two], [one, one]], [[one, two], [two, two]]]), [1, -1], lasting=True
                    )
                else:
                    state.upper[one, two] = state.upper[two, one] = 0
            bound = self.bound(state, best, run, cuts=True)
            self.offer_rounded(state, best, run)
            shares = state.point / self.scale
            doubt = np.triu(
                np.minimum(shares, np.maximum.outer(shares.diagonal(), shares.diagonal()) - shares) * self.cost, 1
            )
            for one, two, _ in decided:
                doubt[one, two] = 0
            one, two = divmod(int(doubt.argmax()), len(doubt))
            return bound, [(state, (*decided, (one, two, side))) for side in (False, True) if doubt.max() > 0]

        return branch_and_bound(
            (self.start, ()), explore, best, run, floor=floor, most_nodes=dense_sdp.most_nodes(len(self.cost))
        )[0]


@kernel
def _worst_triangles(shares: Array) -> tuple[Array, Array]:
    size = len(shares)
    excess, apexes, diagonal = np.zeros((size, size)), np.zeros((size, size), np.int64), np.diag(shares).copy()
    for one in range(size):
        for two in range(one):
            most, worst = shares[one, two], 0
            for apex in range(size):
                pull = shares[one, apex] + shares[two, apex] - diagonal[apex]
                if pull > most:
                    most, worst = pull, apex
            excess[one, two], apexes[one, two] = (most - shares[one, two]) * (worst != one and worst != two), worst
    return excess, apexes


def by_sdp(points: Points, k: int, best: Incumbent, prove: bool, run: Run) -> tuple[Bound, bool | None]:
    """Return a bound, and whether the plain relaxation was integral."""
    if len(points) > MOST_WHOLE:
        return _in_batches(points, k, best.solution, run), None
    relaxation = Relaxation(points, best.solution, k)
    bound = relaxation.bound(relaxation.start, best, run, cuts=False, tolerance=1e-3 if prove else 1e-4)
    if best.cutoff > bound > best.value * (1 - 2e-3):  # So near that it may be integral.
        bound = max(bound, relaxation.bound(relaxation.start, best, run, cuts=False, tolerance=1e-7))
    relaxation.offer_rounded(relaxation.start, best, run)
    integral = bound >= best.cutoff
    return Bound(relaxation.branch(best, bound, run) if prove and not integral else bound), integral


def _in_batches(points: Points, k: int, labels: Array, run: Run) -> Bound:
    """The best cost of the whole is at least the sum of the best costs of any parts that it is dealt into.

    So a random part has at most its share of it, on average. By Markov's inequality, the product of independent ones
    seldom passes what that allows.
    """
    count = -(-len(points) // max(BATCH, 4 * k))
    if count <= MOST_BATCHES:
        centres = points.means(labels, k)[0]
        dealt = np.lexsort([np.linalg.norm(points.values - centres[labels], axis=1), labels])
        batches = [dealt[at::count] for at in range(count)]
    else:
        batches = [run.rng.choice(len(points), len(points) // count, replace=False) for _ in range(MOST_BATCHES)]
    bounds = np.array(run.map(partial(_batch_bound, points, k, labels, run), batches))
    if count <= MOST_BATCHES:
        return Bound(float(bounds.sum()))
    typical = np.exp(np.log(np.maximum(bounds, 1e-300)).mean()) * len(points) / len(batches[0])
    return Bound(float(typical * DOUBT ** (1 / MOST_BATCHES)), DOUBT)


def _batch_bound(points: Points, k: int, labels: Array, run: Run, rows: Array) -> float:
    if len(rows) <= k or run.out_of_time():
        return 0.0
    relaxation = Relaxation(points.take(rows), labels[rows], k)
    return max(relaxation.bound(relaxation.start, Incumbent(), run, cuts=False, tolerance=3e-3), 0.0)


def by_lp(points: Points, k: int, best: Incumbent, prove: bool, run: Run) -> tuple[Bound, bool | None]:
    """Z is symmetric, its weighted rows add up to 1, its weighted trace is k, and no entry passes its diagonal."""
    from planted.numerics.lp import LinearProgram

    if (size := len(points)) > MOST_LP:
        raise InputError(f"the lp method takes up to {MOST_LP} points, not {size:,}. The sdp method takes any number.")
    weights, (first, second) = points.weights / points.weights.mean(), np.triu_indices(size)
    costs = ((points.values[first] - points.values[second]) ** 2).sum(axis=1) * weights[first] * points.weights[second]
    program, flags, apart = (
        LinearProgram(costs, 1 / np.maximum(weights[first], weights[second])),
        sparse.eye_array(len(first), format="csr"),
        first != second,
    )
    ends = np.append(first, second[apart]), np.append(np.arange(len(first)), np.flatnonzero(apart))
    program.add(sparse.csr_array((np.append(weights[second], weights[first[apart]]), ends)), 1, 1)
    program.add(sparse.csr_array(weights[None]) @ flags[~apart], k, k)
    for own in first, second:
        program.add(flags[~apart][own[apart]] - flags[apart], 0)
    bound = program.solve(run)
    if prove and bound < best.cutoff:
        return by_sdp(points, k, best, prove, run)[0], False
    return Bound(bound), bound >= best.cutoff
