"""The entry point: from a graph to its groups, with the evidence."""

from typing import Any

import numpy as np
from scipy import sparse

from planted.communities.assessment import follows_structure
from planted.communities.auto import choose
from planted.communities.fit import Fit, refine
from planted.communities.hierarchy import coarser_levels
from planted.communities.merges import merge_small
from planted.communities.methods import METHODS
from planted.communities.multilevel import at_resolution
from planted.communities.preparation import Prepared, prepare
from planted.communities.problem import Problem
from planted.communities.result import Communities, GroupEvidence
from planted.communities.significance import BY_DESCRIPTION, NOT_TESTED, Verdict, judge
from planted.core.arrays import Array, Seed, inverse_permutation
from planted.core.errors import InputError, positive_number, whole_number
from planted.core.result import Stop
from planted.core.run import Run
from planted.core.words import counted
from planted.graph.conversion import as_graph

# Less likely groups are left out of `probabilities`.
LEAST_PROBABILITY = 0.01


def recover(
    graph: Any,
    k: int | None = None,
    *,
    level: int = 0,
    min_size: int = 1,
    resolution: float | None = None,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Communities:
    """Find the groups in a graph, and say whether noise could have made them.

    Args:
        graph: A `Graph`, a SciPy or NumPy adjacency matrix, a NetworkX or igraph graph, or a data frame of edges.
        k: Return exactly this many groups. By default the number is chosen, and 1 means that there are none.
        level: Return this entry of `levels`. Higher is coarser.
        min_size: Merge smaller groups into others.
        resolution: Maximise modularity at this resolution, as Leiden does. Higher gives smaller groups.
        method: A name in `planted.communities.METHODS`.
        rng: A seed or a NumPy generator.
        workers: The number of threads, by default one for each core. It never changes the answer.
        time_limit: Seconds after which to return the best answer so far.

    Raises:
        InputError: The graph has no edges or a negative weight, or the options cannot be met.
    """
    chosen = METHODS.find(method)
    k = None if k is None else whole_number("k", k, least=1)
    level, min_size = whole_number("level", level, least=0), whole_number("min_size", min_size, least=1)
    if k is not None and (level or resolution is not None):
        raise InputError(f"k and {'level' if level else 'resolution'} both set the number of groups. Give only one.")
    if resolution is not None:
        resolution = positive_number("resolution", resolution)
        if chosen.name not in ("auto", "multilevel"):
            raise InputError(f"resolution applies to the auto and multilevel methods, not to {chosen.name}.")
        chosen = METHODS.find("multilevel")
    with Run(rng, workers, time_limit) as run:
        prepared = prepare(as_graph(graph), run)
        problem = Problem(prepared.network, run)
        _check_room(prepared, k or 1, min_size)
        if resolution is not None:
            fit = refine(problem, at_resolution(problem, resolution), hold=True)
        else:
            fit = Fit.single_group(problem) if k == 1 else METHODS.load(chosen)(problem, k)
        asked = k is not None or resolution is not None
        verdict = NOT_TESTED if asked and fit.k == 1 else judge(problem, fit.partition)
        if asked and verdict.significant and verdict.test != BY_DESCRIPTION:
            # The graph has structure, but groups that were forced on it need not follow that structure.
            if not follows_structure(fit.partition, choose(problem, None).partition)[1]:
                verdict = Verdict(1.0, verdict.test)
        if not (verdict.significant or asked):
            fit = Fit.single_group(problem)
        if fit.partition.sizes.min() < min_size:
            fit = _without_small_groups(problem, fit, k, min_size)
            verdict = verdict if fit.k > 1 else NOT_TESTED
        if not fit.settled and run.stop is Stop.CONVERGED:
            run.stop = Stop.ITERATION_LIMIT
        return _result(prepared, problem, fit, verdict, level, chosen.name)


def _check_room(prepared: Prepared, k: int, min_size: int) -> None:
    n_nodes = prepared.network.n_nodes
    if k * min_size > n_nodes:
        wanted = f"k is {k:,}" if min_size == 1 else f"{counted(k, 'group')} of {min_size:,} nodes cannot fit"
        linked = " with edges" if n_nodes < prepared.graph.n_nodes else ""
        raise InputError(f"{wanted}, and the graph has only {counted(n_nodes, 'node')}{linked}. Ask for less.")


def _without_small_groups(problem: Problem, fit: Fit, k: int | None, min_size: int) -> Fit:
    if k is not None:
        smallest = counted(int(fit.partition.sizes.min()), "node")
        raise InputError(f"the best {k:,} groups include one of {smallest}, below min_size. Lower k or min_size.")
    return fit.regrouped(problem, merge_small(problem, fit.partition, min_size))


def _result(prepared: Prepared, problem: Problem, fit: Fit, verdict: Verdict, level: int, method: str) -> Communities:
    groupings = [np.arange(fit.k)]
    if verdict.significant and not fit.general:
        groupings += coarser_levels(problem, fit.partition)
    if level >= len(groupings):
        have = "only level 0" if len(groupings) == 1 else f"levels 0 to {len(groupings) - 1}"
        raise InputError(f"level is {level}, and this graph has {have}. For coarser groups, give k or resolution.")
    partition = problem.merged(fit.partition, groupings[level]) if level else fit.partition
    groupings = [_largest_first(grouping, fit) for grouping in groupings]
    levels = [prepared.restore(grouping[fit.labels], -1) for grouping in groupings]
    k = partition.k
    rows, columns, chances = fit.likely_groups(LEAST_PROBABILITY)
    own = np.minimum(fit.chance_of(groupings[level]), 1)
    entries = chances, (prepared.positions[rows], groupings[level][columns])
    return Communities(
        nodes=prepared.graph.nodes,
        labels=levels[level],
        k=k,
        confidence=prepared.restore(own, 0),
        probabilities=sparse.coo_array(entries, shape=(prepared.graph.n_nodes, k)).tocsr(),
        levels=levels,
        n_edges=prepared.graph.n_edges,
        evidence=GroupEvidence.of(verdict, partition, float(own.mean())),
        **problem.run.report(method, prepared.graph.notices),
    )


def _largest_first(grouping: Array, fit: Fit) -> Array:
    """Renumber a grouping of a fit's groups by size. Equal sizes go by their first node's name."""
    firsts = np.full(grouping.max() + 1, len(fit.labels))
    np.minimum.at(firsts, grouping[fit.labels], np.arange(len(fit.labels)))
    order = np.lexsort((firsts, -np.bincount(grouping, fit.partition.sizes)))
    return inverse_permutation(order).astype(np.int32)[grouping]
