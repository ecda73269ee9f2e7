"""The entry point: from judgements of "same" or "different" to labels, with a bound."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from planted.core.arrays import Array, Seed, inverse_permutation, largest_first, numbers
from planted.core.errors import InputError, probability, whole_number
from planted.core.result import LEVEL, Certificate
from planted.core.run import Run
from planted.graph.conversion import as_graph
from planted.graph.graph import Graph
from planted.graph.labellings import encode_labels
from planted.numerics.branching import checked_gap
from planted.parities import clusters
from planted.parities.methods import METHODS
from planted.parities.observations import Observations, embedding_of, reading_notices
from planted.parities.result import Labelling, SignEvidence
from planted.parities.spins import Goal


def recover(
    graph: Any,
    k: int | None = 2,
    *,
    signs: bool = False,
    side: Any = None,
    side_weight: ArrayLike = 1.0,
    marginals: bool = False,
    noise: float | None = None,
    embedding: Mapping[Any, Any] | None = None,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Labelling:
    """Find the labels that disagree with the least weight of judgements.

    Args:
        graph: Any graph, or a `Grid`. Each row is one judgement: positive for "same" and negative for "different".
            The size of its weight is its confidence.
        k: The most labels to use. None allows any number, which is correlation clustering.
        signs: Count every row as 1, whatever its weight.
        side: Noisy labels of some or all nodes: a mapping from names, or an array with None or −1 for the rest.
        side_weight: The weight of each of those, as one number or one for each node.
        marginals: For two labels, return those with the fewest expected errors, and each node's `confidence`.
        noise: With `marginals`, the chance that a row of mean weight is wrong. By default it is estimated.
        embedding: Each node's neighbours, in their order round it on a surface such as the torus.
        prove: Tighten the bound by cuts and branching, until the relative `gap` is reached.
        method: A name in `METHODS`, for two labels.
    """
    chosen, k = METHODS.find(method), None if k is None else whole_number("k", k, least=1)
    if k != 2 and (marginals or embedding is not None or chosen.name != "auto"):
        raise InputError("marginals, embedding and method apply to two labels only.")
    if noise is not None and not (marginals and 0 < probability("noise", noise) < 0.5):
        raise InputError("noise goes with marginals, and must be above 0 and below 0.5.")
    if side is not None and ((k or 0) < 2 or embedding is not None):
        raise InputError("side needs a fixed k of 2 or more, and cannot go with an embedding.")
    with Run(rng, workers, time_limit) as run:
        graph, names = as_graph(graph), None
        rows = Observations.of(graph, signs)
        if k is not None and k > max(graph.n_nodes, 2):
            raise InputError(f"k is {k:,}, and the graph has only {graph.n_nodes:,} nodes.")
        if side is not None and k is not None:
            rows, names = _with_side(rows, graph, side, side_weight, k)
        signed, anchors = rows.signed, rows.n_nodes - graph.n_nodes
        surface = embedding_of(graph, signed, embedding) if k == 2 and not anchors else None
        goal = Goal(prove, checked_gap(gap), rows.whole, rows.constant, surface)
        solved = METHODS.load(chosen)(signed, goal, run) if k == 2 else clusters.solve(signed, k, anchors, goal, run)
        labels, posterior = solved.labels, dict[str, Any]()
        evidence = _evidence(rows, rows.cost(labels)) if k == 2 else None
        bound = goal.incumbent(signed, labels).closing(max(solved.bound.value, 0)) + rows.constant
        if marginals:
            labels, posterior = _marginals(rows, labels, noise, bool(anchors), run)
        value, ranks = rows.cost(labels), inverse_permutation(graph.name_order)
        if k == 2:
            labels = (labels != (labels[-1] if anchors else labels[_first_nodes(signed.components)])).astype(np.int32)
        labels = labels if anchors else largest_first(labels if k else clusters.connected(signed, labels))
        if marginals:
            posterior["confidence"] = posterior["confidence"][ranks]
        failure = solved.bound.failure_probability
        return Labelling(
            nodes=graph.nodes,
            labels=labels[ranks],
            k=len(np.unique(labels[ranks])),
            value=value,
            total=float(np.abs(rows.weights).sum()),
            stage=solved.stage,
            side_labels=names,
            evidence=evidence,
            certificate=Certificate.of(value, min(bound, value), whole=rows.whole, failure_probability=failure),
            **posterior,
            **run.report(chosen.name, reading_notices(graph)),
        )


def _first_nodes(components: Array) -> Array:
    return np.unique(components, return_index=True)[1][components]


def _with_side(
    rows: Observations, graph: Graph, side: Any, weight: ArrayLike, k: int
) -> tuple[Observations, list[Any]]:
    codes, names = encode_labels(side.ravel() if isinstance(side, np.ndarray) else side, graph.nodes, "side")
    if not names or len(names) > k:
        raise InputError(f"side has {len(names):,} different labels, and it needs from 1 to k, which is {k:,}.")
    if {str(name) for name in names} <= {*map(str, range(k)), *map(str, np.arange(k, dtype=float)), "False", "True"}:
        kept = [int(float({"False": 0, "True": 1}.get(str(name), name))) for name in names]
        codes, names = np.array([*kept, -1])[codes], list(range(k))  # Labels that are already numbers keep them.
    weights = numbers("side_weight", np.ravel(weight), 1)
    if len(weights) not in (1, graph.n_nodes) or weights.min() < 0:
        raise InputError("side_weight must be a number of 0 or more, or one such for each node.")
    return rows.with_side(codes[graph.name_order], np.resize(weights, graph.n_nodes)[graph.name_order], k), names


def _marginals(
    rows: Observations, best: Array, noise: float | None, anchored: bool, run: Run
) -> tuple[Array, dict[str, Any]]:
    from planted.parities import marginals

    sizes = np.abs(rows.weights[rows.weights != 0])
    if noise is None:
        sharpness = marginals.fit_sharpness(rows.signed, best, sizes, rows.constant, run)
        if len(sizes) <= rows.n_nodes - rows.signed.components.max() - 1:
            run.notices.append(
                "A graph without cycles cannot show its noise. Give the noise, or distrust the confidence."
            )
    else:
        sharpness = special.logit(1 - noise) / sizes.mean()
    found = marginals.infer(rows.signed, best, sharpness, anchored, run)
    spins = np.where(np.abs(found.means) < 1e-6, best, np.sign(found.means))
    noise = float(special.expit(-sharpness * sizes.mean()))
    return spins, {"confidence": (1 + np.abs(found.means)) / 2, "exact_marginals": found.exact, "noise": noise}


def _evidence(rows: Observations, cost: float) -> SignEvidence:
    """Chernoff's bound for one labelling, times the number of labellings."""
    sizes, counts = np.unique(np.abs(rows.weights), return_counts=True)
    unit = sizes @ counts / counts.sum()
    tails = (
        tilt * cost + counts @ np.log((1 + np.exp(-tilt * sizes)) / 2) for tilt in np.geomspace(0.01, 50, 30) / unit
    )
    free = rows.n_nodes - rows.signed.components.max() - 1
    p_value = float(np.exp(min(min(tails) + free * np.log(2), 0)))
    return SignEvidence(significant=p_value <= LEVEL, p_value=p_value)
