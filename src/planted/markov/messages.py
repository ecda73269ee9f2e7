"""Coordinate ascent on the dual of the pairwise LP (Globerson and Jaakkola), and what its bound rules out."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run
from planted.markov.energy import Energy
from planted.numerics.branching import Incumbent
from planted.numerics.random_bits import seeded, uniform

SWEEPS_PER_ROUND, MOST_ROUNDS = 10, 100
# Passing stops once a round closes under this part of the gap.
TAILING = 0.01
MOST_ANNEALING_SWEEPS, ANNEALING_BUDGET = 1000, 60_000_000


def tighten(energy: Energy, best: Incumbent, run: Run) -> tuple[Energy, float]:
    """Return the part of the model that could still beat `best`, and a bound on all of it."""
    messages, bound = np.zeros(energy.link_starts[-1]), -np.inf
    for _ in run.steps("passing messages", MOST_ROUNDS):
        beliefs = energy.unary + np.bincount(energy.link_states, messages, len(energy.unary))
        layout = energy.scope_starts, energy.entry_starts, energy.link_starts, energy.link_states, energy.links
        _pass(*layout, energy.costs, messages, beliefs, SWEEPS_PER_ROUND)
        rest = energy.costs - energy.over_members(messages[energy.links])
        lowest = np.minimum.reduceat(beliefs, energy.starts[:-1]), np.minimum.reduceat(rest, energy.entry_starts[:-1])
        before, bound = bound, float(sum(each.sum() - 1e-12 * np.abs(each).sum() for each in lowest))
        offer(energy, energy.best_states(beliefs), best, np.zeros(4), run)
        if bound >= best.cutoff:
            break
        # Whatever alone would lift the bound past the best cost is in no better assignment.
        excess, room = beliefs - lowest[0][energy.variable_of], best.value - bound + 1e-9 * abs(bound)
        entries = rest - lowest[1][energy.factor_of] + energy.over_members(excess[energy.members]) <= room
        if entries.size and not entries.all():
            energy = energy.keeping((excess <= room) & (excess < np.inf), entries)
        if bound - before < TAILING * min(best.value - bound, abs(bound) + 1):
            break
    return energy, min(bound, best.value)


@kernel
def _pass(
    scope_starts: Array,
    entry_starts: Array,
    link_starts: Array,
    link_states: Array,
    links: Array,
    costs: Array,
    messages: Array,
    beliefs: Array,
    sweeps: int,
) -> None:
    """Each factor in turn gathers its variables' beliefs, and shares its minima out equally."""
    without, least = np.empty(len(messages)), np.empty(len(messages))
    for _ in range(sweeps):
        member = 0
        for factor in range(len(scope_starts) - 1):
            arity = scope_starts[factor + 1] - scope_starts[factor]
            first, last = link_starts[scope_starts[factor]], link_starts[scope_starts[factor + 1]]
            for link in range(first, last):
                without[link], least[link] = beliefs[link_states[link]] - messages[link], np.inf
            for entry in range(entry_starts[factor], entry_starts[factor + 1]):
                total = costs[entry]
                for at in range(member, member + arity):
                    total += without[links[at]]
                for at in range(member, member + arity):
                    least[links[at]] = min(least[links[at]], total)
                member += arity
            for link in range(first, last):
                if least[link] < np.inf:
                    beliefs[link_states[link]] = least[link] / arity
                    messages[link] = least[link] / arity - without[link]


def anneal(energy: Energy, best: Incumbent, run: Run) -> None:
    sweeps = min(ANNEALING_BUDGET // (len(energy.members) + len(energy.unary)), MOST_ANNEALING_SWEEPS)
    spread = np.maximum.reduceat(energy.costs, energy.entry_starts[:-1]) - np.minimum.reduceat(
        energy.costs, energy.entry_starts[:-1]
    )
    start = energy.best_states(energy.unary) if best.solution is None else best.solution
    for heat in (0.7, 0.2) if spread.size and not run.out_of_time() else ():
        offer(energy, start, best, np.append(np.linspace(heat * np.median(spread), 0, sweeps), [0, 0]), run)


def offer(energy: Energy, chosen: Array, best: Incumbent, temperatures: Array, run: Run) -> None:
    """Resample each variable in turn, once at each temperature, and offer the outcome."""
    chosen = chosen.copy()
    ruled_out = 1 + 2 * np.ptp(energy.costs) * len(energy.scopes) if energy.costs.size else 1.0
    ruled_out += np.ptp(energy.unary[energy.unary < np.inf])
    savings = energy.costs - energy.costs.max(initial=0) - ruled_out
    _resample(
        energy.starts,
        energy.unary,
        *energy.entries_by_state,
        energy.member_starts,
        savings,
        chosen,
        temperatures,
        seeded(run.rng),
    )
    best.offer(energy.cost(chosen), chosen)


@kernel
def _resample(
    starts: Array,
    unary: Array,
    indptr: Array,
    entries: Array,
    member_starts: Array,
    savings: Array,
    chosen: Array,
    temperatures: Array,
    state: Array,
) -> None:
    """`savings` is each entry's cost, less that of breaking its factor. An entry counts when none of it is missing."""
    missing = member_starts[1:] - member_starts[:-1]
    for own in chosen:
        for slot in range(indptr[own], indptr[own + 1]):
            missing[entries[slot]] -= 1
    for temperature in temperatures:
        for variable in range(len(chosen)):
            own, least = chosen[variable], np.inf
            for slot in range(indptr[own], indptr[own + 1]):
                missing[entries[slot]] += 1
            for option in range(starts[variable], starts[variable + 1]):
                cost = unary[option] + (temperature * np.log(-np.log(uniform(state))) if temperature else 0.0)
                for slot in range(indptr[option], indptr[option + 1]):
                    cost += savings[entries[slot]] * (missing[entries[slot]] == 1)
                if cost < least:
                    own, least = option, cost
            chosen[variable] = own
            for slot in range(indptr[own], indptr[own + 1]):
                missing[entries[slot]] -= 1
