"""The entry points for k-means: find a clustering, or judge one, with a lower bound on the cost of any."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.clustering import separation
from planted.clustering.counting import CountEvidence, choose_k
from planted.clustering.lloyd import iterate, nearest
from planted.clustering.methods import METHODS
from planted.clustering.points import Points, Prepared, as_points, as_weights
from planted.clustering.swaps import search
from planted.core.arrays import Array, Seed, inverse_permutation
from planted.core.errors import InputError, whole_number
from planted.core.result import Certificate, Result
from planted.core.run import Run
from planted.core.words import counted, figure
from planted.graph.labellings import encode_labels
from planted.numerics.branching import Incumbent, checked_gap
from planted.numerics.eigenvalue_bounds import Bound


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Clustering(Result):
    """Attributes:
    labels: Each point's cluster, from 0, largest first.
    centers: Each cluster's mean.
    k: The number of clusters. Where it was chosen, 1 means that there are none, and `evidence` says why.
    value: The sum of the squared distances to the centres.
    integral: Whether the relaxation, without cuts or branching, proved the answer. None if it was not solved.
    """

    labels: Array
    centers: Array
    k: int
    value: float
    integral: bool | None
    evidence: CountEvidence | None = None
    certificate: Certificate

    def summary(self) -> str:
        found = f"{counted(len(self.labels), 'point')} in {counted(self.k, 'cluster')}"
        lines = [f"{found} have a sum of squares of {figure(self.value)}."]
        if self.evidence and self.evidence.significant:
            ratio = np.exp(self.evidence.gaps[self.k - 1])
            lines.append(
                f"The data stands out most at this k: a cloud without clusters costs {ratio:.3g} times as much."
            )
        elif self.evidence:
            lines.append("No clusters stand out from a single Gaussian or uniform cloud.")
        if self.integral is None and self.certificate.gap > 0.5:
            lines.append("The quick bound says little here. For a tight one, pass --prove.")
        elif self.k > 1:
            lines.append(self.certificate.sentence("clustering", "less"))
        return "\n".join([*lines, self.stop.advice]).strip()


def kmeans(
    points: Any,
    k: int | None = None,
    *,
    weights: Any = None,
    init: Any = None,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Clustering:
    """Split points into k clusters with the least sum of squared distances to their means.

    Args:
        points: An array or a data frame, with a row for each point.
        k: The number of clusters, none of which is empty. By default it is chosen, up to 64.
        weights: A weight for each point.
        init: Centres to run Lloyd's iteration from, in place of the search. The clusters keep their order.
        prove: Tighten the bound by the SDP, cuts and branching, until the relative `gap` is reached.
    """
    chosen, values = METHODS.find(method), as_points(points)
    with Run(rng, workers, time_limit) as run:
        data = Prepared.of(values, as_weights(weights, len(values)), 1 if k is None else whole_number("k", k, least=1))
        k, evidence = choose_k(data.points, run) if k is None else (int(k), None)
        if init is None:
            found = METHODS.load(chosen)(data.points, k, run)
        elif (start := as_points(init)).shape == (k, values.shape[1]):
            found = iterate(data.points, (start - data.origin) / data.unit, run)
        else:
            raise InputError(f"init must have shape {(k, values.shape[1])}, not {start.shape}.")
        best = Incumbent(data.points.cost(found), found, checked_gap(gap))
        # A baseline is bounded too, but must not be improved by the bound's own roundings.
        judged = Incumbent(best.value, found, best.gap) if chosen.name in ("lloyd", "kmeans++") and not prove else best
        bound, integral = _bound(
            data.points, k, judged, "sdp" if prove and chosen.name != "lp" else chosen.name, prove, run
        )
        centres, sizes = data.points.means(best.solution, k)
        order = np.argsort(-sizes, kind="stable") if init is None else np.arange(k)
        centres, labels = (
            data.origin + data.unit * centres[order],
            inverse_permutation(order).astype(np.int32)[best.solution][data.places],
        )
        if (weightless := data.places < 0).any():
            labels[weightless] = nearest(values[weightless], centres)
        return Clustering(
            labels=labels,
            centers=centres.astype(values.dtype),
            k=k,
            value=best.value * data.unit**2,
            integral=integral,
            evidence=evidence,
            certificate=_certificate(best.value * data.unit**2, bound, data.unit),
            **run.report(chosen.name),
        )


def certify(
    points: Any,
    labels: Any,
    *,
    weights: Any = None,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "sdp",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Clustering:
    """Bound how far a clustering from any tool is from the best with as many clusters. Options are as for `kmeans`."""
    relaxation, values = "lp" if METHODS.find(method).name == "lp" else "sdp", as_points(points)
    codes, names = encode_labels(labels, np.arange(len(values)), "labels", "point")
    if codes.min() < 0:
        raise InputError(f"point {int(codes.argmin()):,} has no label, and k-means puts every point in a cluster.")
    with Run(rng, workers, time_limit) as run:
        data = Prepared.of(values, masses := as_weights(weights, len(values)), 1)
        given, k = Points(np.ascontiguousarray(values - data.origin), masses), min(len(names), len(data.points))
        found = search(data.points, k, run)
        best, value = Incumbent(data.points.cost(found), found, checked_gap(gap)), given.cost(codes)
        bound, integral = _bound(data.points, k, best, relaxation, prove, run)
        if (better := best.value * data.unit**2) < value * (1 - 1e-6):
            run.notices.append(
                f"kmeans finds a sum of squares of {figure(better)}, which is {1 - better / value:.2%} lower."
            )
        return Clustering(
            labels=codes,
            centers=data.origin + given.means(codes, len(names))[0],
            k=len(names),
            value=value,
            integral=integral,
            certificate=_certificate(value, bound, data.unit),
            **run.report(relaxation),
        )


def _bound(
    points: Points, k: int, best: Incumbent, relaxation: str, prove: bool, run: Run
) -> tuple[Bound, bool | None]:
    quick = separation.by_separation(points, best.solution, best.value)
    if quick >= best.cutoff and relaxation != "lp":
        return Bound(quick), True
    quick = max(quick, separation.by_principal_axes(points, k))
    if relaxation not in ("sdp", "lp"):
        return Bound(quick), None
    from planted.clustering.relaxations import by_lp, by_sdp

    bound, integral = (by_lp if relaxation == "lp" else by_sdp)(points, k, best, prove, run)
    return max(Bound(quick), bound, key=lambda each: each.value), integral


def _certificate(value: float, bound: Bound, unit: float) -> Certificate:
    # A bound from samples is never called optimal.
    least = min(bound.value * unit**2, value * (0.999 if bound.failure_probability else 1))
    return Certificate.of(value, least, failure_probability=bound.failure_probability)
