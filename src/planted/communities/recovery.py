"""The entry point: from a graph to its groups, with the evidence."""

from typing import Any

from planted.communities import bipartite, directions
from planted.communities.assembly import assemble
from planted.communities.assessment import follows_structure
from planted.communities.auto import choose
from planted.communities.fit import Fit, refine
from planted.communities.known import Known
from planted.communities.merges import merge_small
from planted.communities.methods import METHODS
from planted.communities.multilevel import at_resolution
from planted.communities.preparation import Prepared, prepare
from planted.communities.problem import Problem
from planted.communities.request import Request
from planted.communities.result import Communities
from planted.communities.significance import BY_DESCRIPTION, NOT_TESTED, Verdict, judge
from planted.core.arrays import Seed
from planted.core.errors import InputError
from planted.core.result import Stop
from planted.core.run import Run
from planted.core.words import counted
from planted.graph.conversion import as_graph


def recover(
    graph: Any,
    k: int | None = None,
    *,
    level: int = 0,
    min_size: int = 1,
    resolution: float | None = None,
    known: Any = None,
    overlap: bool = False,
    directed: bool = False,
    balanced: bool = False,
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
        known: Labels of some nodes: a mapping from names, or a sequence in node order with None or −1 for the rest.
        overlap: Also return `memberships`, in which a node may have several groups.
        directed: Use the direction of the edges.
        balanced: Split the nodes into equal halves with the least weight between them, with a `certificate`.
        method: A name in `planted.communities.METHODS`.
        rng: A seed or a NumPy generator.
        workers: The number of threads, by default one for each core. It never changes the answer.
        time_limit: Seconds after which to return the best answer so far.

    Raises:
        InputError: The graph has no edges or a negative weight, or the options cannot be met.
    """
    request = Request.checked(k, level, min_size, resolution, known, overlap, directed, balanced, method)
    with Run(rng, workers, time_limit) as run:
        prepared = prepare(as_graph(graph), run, sided=request.is_plain)
        _check_room(prepared, request.k or 1, request.min_size)
        problem, fit, given = _solve(prepared, request, run)
        forced = request.k is not None or request.resolution is not None or given is not None
        verdict = _verdict(problem, fit, request, forced)
        if not (verdict.significant or forced):
            fit = Fit.single_group(problem)
        if fit.partition.sizes.min() < request.min_size:
            fit = _without_small_groups(problem, fit, request.k, request.min_size)
            verdict = verdict if fit.k > 1 else NOT_TESTED
        if not fit.settled and run.stop is Stop.CONVERGED:
            run.stop = Stop.ITERATION_LIMIT
        return assemble(prepared, problem, fit, verdict, request, given)


def _solve(prepared: Prepared, request: Request, run: Run) -> tuple[Problem, Fit, Known | None]:
    """Hand the problem to the method, or to the model that the options or the graph call for."""
    problem, k = Problem(prepared.network, run, prepared.weights), request.k
    if request.known is not None:
        given = Known.of(request.known, prepared, k)
        return problem, given.solve(problem), given
    if k == 1:
        return problem, Fit.single_group(problem), None
    if request.directed:
        slots = prepared.directions()
        problem = Problem(directions.stratified(prepared.network, slots), run, prepared.weights)
        return problem, directions.solve(problem, slots, k), None
    if request.resolution is not None:
        fit = refine(problem, at_resolution(problem, request.resolution), hold=True)
    elif request.balanced:
        from planted.communities.sdp import bisect  # Its solvers are slow to load.

        fit = bisect(problem)
    elif prepared.network.sides is not None:
        fit = bipartite.solve(problem, k)
    else:
        fit = METHODS.load(request.method)(problem, k)
    return problem, fit, None


def _verdict(problem: Problem, fit: Fit, request: Request, forced: bool) -> Verdict:
    if forced and fit.k == 1:
        return NOT_TESTED
    if fit.verdict:
        return fit.verdict
    verdict = judge(problem, fit.partition)
    if not verdict.significant or verdict.test == BY_DESCRIPTION:
        return verdict
    # The graph has structure, but groups that were forced on it, or that a weaker method found, need not follow it.
    spectrum, own = problem.spectrum, request.method.name == "auto" and request.known is None
    if own and (not forced or (spectrum.is_block_model and fit.k <= len(spectrum.outliers().counted()) + 1)):
        return verdict
    reference = choose(problem, None)
    follows = (reference.verdict or verdict).significant and follows_structure(fit.partition, reference.partition)[1]
    return verdict if follows else Verdict(1.0, verdict.test)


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
