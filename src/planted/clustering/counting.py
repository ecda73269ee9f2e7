"""How many clusters are there? The gap statistic, against clouds with none (Tibshirani, Walther and Hastie)."""

from dataclasses import dataclass

import numpy as np

from planted.clustering.points import Points
from planted.clustering.swaps import search
from planted.core.arrays import Array
from planted.core.result import Evidence
from planted.core.run import Run

MOST_POINTS, MOST_AXES, FIRST_TRIED, MOST_TRIED = 1000, 20, 12, 64
REFERENCES = 4
# A gap must pass this many standard deviations, and this much in all, to count as clusters.
DEVIATIONS, LEAST_GAP = 5, 0.03


@dataclass(frozen=True, kw_only=True)
class CountEvidence(Evidence):
    """Why this k. Entry i of each array is for i + 1 clusters.

    Attributes:
        gaps: How much lower the log of the cost is than in a Gaussian or a uniform cloud of the same shape.
        errors: The standard deviation of that log between such clouds.
    """

    gaps: Array
    errors: Array


def choose_k(points: Points, run: Run) -> tuple[int, CountEvidence]:
    """Return the least k whose gap is within an error of the largest, or 1 if no gap stands out."""
    total, even = points.weights.sum(), np.ptp(points.weights) == 0
    copies = (
        np.repeat(np.arange(len(points)), points.weights.astype(np.int64))
        if total <= MOST_POINTS and not (points.weights % 1).any()
        else None
    )
    if copies is None:
        copies = run.rng.choice(len(points), min(len(points), MOST_POINTS), not even, points.weights / total)
    rows, repeats = np.unique(copies, return_counts=True)
    centred = points.values[rows] - points.values[copies].mean(axis=0)
    # The clouds share the data's leading axes. The rest would only add the same noise to every cost.
    turned = centred @ np.linalg.svd(centred, full_matrices=False)[2][:MOST_AXES].T
    shape, spread = (len(copies), turned.shape[1]), np.sqrt(repeats @ turned**2 / len(copies))
    noise = [draw(size=shape) for draw in (run.rng.normal, run.rng.uniform) for _ in range(REFERENCES)]
    # Each cloud gets exactly the data's covariance, which in a small sample is itself uneven.
    whitened = (np.linalg.svd(each - each.mean(axis=0), full_matrices=False) for each in noise)
    clouds = [Points(np.ascontiguousarray(turned), repeats * 1.0)]
    clouds += [Points(left @ right * spread * len(copies) ** 0.5, np.ones(len(copies))) for left, _, right in whitened]
    most, tried = max(min(len(copies) // 4, len(rows) - 1, MOST_TRIED), 1), list[list[float]]()
    for step in run.steps("choosing k", most):
        tried.append(
            [
                np.log(max(cloud.cost(search(cloud, step + 1, run, 4 if at == 0 else 1)), 1e-300))
                for at, cloud in enumerate(clouds)
            ]
        )
        references = np.array(tried)[:, 1:].reshape(-1, 2, REFERENCES)
        gaps = references.mean(axis=2).min(axis=1) - np.array(tried)[:, 0]
        if step + 1 >= max(FIRST_TRIED, 1.3 * gaps.argmax() + 5):
            break
    variances = references.var(axis=2, ddof=1).mean(axis=1)
    # A few clouds give a rough variance, so each is averaged with those of the next k up and down.
    errors = np.sqrt(np.convolve(np.pad(variances, 1, "edge"), np.ones(3) / 3, "valid") * (1 + 1 / REFERENCES))
    clear = gaps > np.maximum(DEVIATIONS * errors, LEAST_GAP)
    top = int(np.where(clear, gaps, -np.inf).argmax())
    k = int((clear & (gaps >= gaps[top] - errors[top])).argmax()) + 1
    return k, CountEvidence(significant=k > 1, gaps=gaps, errors=errors)
