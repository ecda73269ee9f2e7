"""The default method. Rows and columns are drawn from Gaussians that are learned with them, by variational Bayes.

So the regularisation sets itself, a row with few entries leans on the average row, and offsets are two more components.
Components are added from the residual for as long as the held-out entries gain.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from planted.completion.least_squares import polish
from planted.completion.observed import Factors, Observed, balanced, principal
from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics.row_solves import solve_rows

MOST_RANK, MOST_STAGES, SWEEPS_PER_STAGE = 100, 60, 6
# Growth ends after this many stages that each gain under this part of the held-out error.
PATIENCE, LEAST_GAIN = 3, 0.002
# A held-out error this small means that the data is exact, and Gauss–Newton takes over.
NEARLY_EXACT = 1e-5


@dataclass(frozen=True, eq=False)
class Posterior:
    """Each side's means and covariances, and the variance of the noise."""

    means: Factors
    doubts: Factors
    noise: float

    @classmethod
    def at(cls, factors: Factors, noise: float) -> "Posterior":
        left, right = (np.zeros((*factor.shape, factor.shape[1])) for factor in factors)
        return cls(factors, (left, right), max(noise, 1e-6))

    @property
    def rank(self) -> int:
        return self.means[0].shape[1]

    def swept(self, data: Observed, run: Run) -> "Posterior":
        means, doubts, freedom = list(self.means), list(self.doubts), 0.0
        for side in 0, 1:
            # Lines with few entries are shrunk to the prior, so letting them shape it would only slow it down.
            say = np.minimum(data.counts[side], 20) / np.minimum(data.counts[side], 20).sum()
            centre = say @ means[side]
            spread = ((means[side] - centre).T * say) @ (means[side] - centre) + np.tensordot(say, doubts[side], 1)
            ridge = self.noise * np.linalg.inv(
                spread + (1e-7 * np.trace(spread) + 1e-3 * self.noise) / self.rank * np.eye(self.rank)
            )
            doubts[side] = np.empty_like(doubts[side])
            means[side] = solve_rows(
                data.sides[side],
                means[1 - side],
                ridge,
                run,
                doubts=doubts[1 - side],
                centre=centre,
                inverses=doubts[side],
            )
            # The fit's degrees of freedom on this side, which the residual has lost.
            freedom += len(means[side]) * self.rank - np.vdot(ridge, doubts[side].sum(axis=0))
            doubts[side] *= self.noise
        left, right = means
        noise = data.error((left, right)) * len(data) / max(len(data) - freedom, 0.2 * len(data))
        return Posterior((left, right), (doubts[0], doubts[1]), max(noise, 1e-14))

    def trimmed(self, least: float, most: int | None = None) -> "Posterior":
        """Turn to the singular basis, and drop the components whose mean square is below `least`."""
        sizes, *changes = principal(self.means)
        kept = max(np.sum(sizes**2 / len(self.means[0]) / len(self.means[1]) > least), 1)
        kept = min(kept, most or kept)
        changes = [change[:, :kept] for change in changes]
        left, right = (change.T @ doubt @ change for change, doubt in zip(changes, self.doubts, strict=True))
        return Posterior((self.means[0] @ changes[0], self.means[1] @ changes[1]), (left, right), self.noise)

    def grown(self, extra: Factors) -> "Posterior":
        count = extra[0].shape[1]
        left, right = (np.pad(doubt, [(0, 0), (0, count), (0, count)]) for doubt in self.doubts)
        return replace(
            self,
            means=(np.hstack([self.means[0], extra[0]]), np.hstack([self.means[1], extra[1]])),
            doubts=(left, right),
        )


def offsets(data: Observed) -> Factors:
    """Fit a mean for each row and each column, shrunk by their estimated variance."""
    mean, parts, lines = data.values.mean(), [np.zeros(size) for size in data.shape], (data.rows, data.columns)
    shrinkage = [5.0, 5.0]
    for _ in range(8):
        for side in 0, 1:
            rest, counts = data.values - mean - parts[1 - side][lines[1 - side]], data.counts[side] + shrinkage[side]
            parts[side] = np.bincount(lines[side], rest, data.shape[side]) / counts
            noise = np.mean((rest - parts[side][lines[side]]) ** 2) + 1e-12
            shrinkage[side] = noise / np.mean(parts[side] ** 2 + noise / counts)
    return np.column_stack([parts[0] + mean, np.ones(data.shape[0])]), np.column_stack(
        [np.ones(data.shape[1]), parts[1]]
    )


def solve(data: Observed, held: Observed, whole: Observed, rank: int | None, run: Run) -> tuple[Factors, float]:
    """Fit `data`, judge by `held`, and finish on the `whole`. Return the factors, and their held-out error."""
    affordable = int(np.sqrt((100 * len(whole) + 3e7) / sum(data.shape)))
    # Spare components open a way out of the false minima that a fit of the exact rank can have.
    most = min(rank + 4 + rank // 2 if rank else max(min(MOST_RANK, affordable), 1), *data.shape)
    weights = data.even_weights(run)
    start, first = offsets(data), _proposal(data, data.values, weights, min(most, 2), run)
    helps = held.error(start) < 0.98 * np.mean(held.values**2) and most > 1
    current = Posterior.at(start if helps else first, data.error(start))
    best, least, idle = current, held.error(current.means), 0
    for stage in run.steps("growing the rank", MOST_STAGES):
        if (stage or helps) and (room := most - current.rank) > 0:
            count = min(room, max(4, current.rank // 2))
            current = current.grown(_proposal(data, data.residuals(current.means), weights, count, run))
        for _ in range(SWEEPS_PER_STAGE):
            current = current.swept(data, run)
        current = current.trimmed(1e-3 * held.error(current.means))
        error = held.error(current.means)
        idle = 0 if error < least * (1 - LEAST_GAIN) else idle + 1
        best, least = (current, error) if error < least else (best, least)
        if idle >= PATIENCE or least < NEARLY_EXACT**2:
            break
    if least < NEARLY_EXACT:
        with run.optional():
            exact = balanced(polish(data, best.trimmed(10 * least, rank).means, run), 1e-8)
            # A line that the held-out entries left short cannot be exact until it gets them back.
            if np.median(held.residuals(exact) ** 2) < 1e-16 or held.error(exact) < least / 2:
                return balanced(polish(whole, exact, run), 1e-8), held.error(exact)
    if rank is None:
        best = _least_rank(best, held)
    elif best.rank > rank:
        best = best.trimmed(0, rank).swept(data, run).swept(data, run)
    least = held.error(best.means)
    for _ in run.steps("fitting all the entries", SWEEPS_PER_STAGE):
        best = best.swept(whole, run)
    return best.means, least


def _least_rank(fit: Posterior, held: Observed) -> Posterior:
    """Drop the trailing components that the held-out entries do not miss."""
    sizes, enough = (
        principal(fit.means)[0] ** 2 / held.shape[0] / held.shape[1],
        held.error(fit.means) * (1 + LEAST_GAIN / 4),
    )
    left, right = balanced(fit.means)
    needed = next(
        (count for count in range(1, fit.rank) if held.error((left[:, :count], right[:, :count])) <= enough), None
    )
    return fit if needed is None else fit.trimmed(float(np.sqrt(sizes[needed - 1] * sizes[needed])))


def _proposal(data: Observed, residuals: Array, weights: Array, count: int, run: Run) -> Factors:
    """Return new components, scaled to what the residual could hold."""
    capped = np.minimum(weights, 1) * np.sqrt(np.maximum(weights, 1))
    left, right = data.directions(residuals * capped, count, run)
    size = np.sqrt(np.mean(residuals**2) / max(count, 4)) + 1e-12
    return tuple(
        each * np.sqrt(size * len(each)) / np.maximum(linalg.norm(each, axis=0), 1e-300) for each in (left, right)
    )
