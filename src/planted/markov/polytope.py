"""The LP over marginals that agree on each variable, its cycle inequalities (Sontag and Jaakkola), and branching."""

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.run import Run
from planted.markov.energy import Energy
from planted.markov.messages import offer
from planted.numerics.branching import Incumbent
from planted.numerics.lp import INTEGRAL, Cuts, LinearProgram, Proof, branch_and_cut
from planted.parities.cycles import odd_cycles
from planted.parities.signed import Signed


def prove(energy: Energy, best: Incumbent, run: Run, floor: float, most_nodes: int, *, cycles: bool) -> Proof:
    """The variables are the chances of the possible states, and then those of the entries."""
    alive = np.flatnonzero(energy.unary < np.inf)
    n_states, n_entries = len(energy.unary), len(energy.costs)
    of_states = sparse.csr_array(
        (np.ones(len(alive)), (alive, np.arange(len(alive)))), shape=(n_states, len(alive) + n_entries)
    )
    of_entries = sparse.eye_array(n_entries, of_states.shape[1], k=len(alive), format="csr")
    program = LinearProgram(np.append(energy.unary[alive], energy.costs))
    program.add(_flags(energy.variable_of, np.arange(n_states), len(energy.starts) - 1, n_states) @ of_states, 1, 1)
    agreeing = (
        _flags(energy.links, energy.entry_of, energy.link_starts[-1], n_entries) @ of_entries
        - of_states[energy.link_states]
    )
    program.add(agreeing[np.diff(agreeing.indptr) > 0], 0, 0)
    holds = _flags(energy.members, energy.entry_of, n_states, n_entries)

    def separate(point: Array) -> Cuts | None:
        chances = of_states @ point
        unsure = np.flatnonzero((chances > INTEGRAL) & (chances < 1 - INTEGRAL))
        # Of two states that share a variable, one is the other's complement.
        owners = energy.variable_of[unsure]
        unsure = unsure[(np.bincount(owners)[owners] > 2) | (np.diff(owners, prepend=-1) > 0)]
        found = _projection(energy, unsure, holds, of_states, of_entries) if len(unsure) > 2 else None
        cuts = found and odd_cycles(found[0], found[1] @ point, run)
        return (sparse.csr_array(cuts[0] @ found[1]), cuts[1]) if found and cuts else None

    def rounding(point: Array) -> None:
        doubts = np.where(energy.unary < np.inf, -(of_states @ point), np.inf)
        offer(energy, energy.best_states(doubts), best, np.zeros(3), run)

    cutting = separate if cycles else lambda _: None
    return branch_and_cut(
        program, cutting, rounding, np.arange(len(alive)), best, run, floor=floor, most_nodes=most_nodes
    )


def _flags(rows: Array, columns: Array, height: int, width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(height, width))


def _projection(
    energy: Energy, states: Array, holds: sparse.csr_array, of_states: sparse.csr_array, of_entries: sparse.csr_array
) -> tuple[Signed, sparse.csr_array] | None:
    """Each state splits its variable in two. Return the graph of the splits whose variables share a factor, and rows
    that give the chance that each edge's ends differ."""
    factors = np.repeat(np.arange(len(energy.scope_starts) - 1), np.diff(energy.scope_starts))
    touching = _flags(energy.scopes, factors, len(energy.starts) - 1, len(energy.scope_starts) - 1)[
        energy.variable_of[states]
    ]
    pairs = sparse.triu(touching @ touching.T, 1, format="csr").sorted_indices().tocoo()
    apart = energy.variable_of[states[pairs.row]] != energy.variable_of[states[pairs.col]]
    if not apart.any():
        return None
    first, second = pairs.row[apart].astype(np.int32), pairs.col[apart].astype(np.int32)
    shared = touching[first].multiply(touching[second]).tocsr()
    both = holds[states[first]].multiply(holds[states[second]]).tocoo()
    # Where two variables share several factors, one of them speaks for the pair.
    spoken = energy.factor_of[both.col] == shared.indices[shared.indptr[:-1]][both.row]
    joint = _flags(both.row[spoken], both.col[spoken], *both.shape) @ of_entries
    return Signed(len(states), first, second, np.ones(len(first))), of_states[states[first]] + of_states[
        states[second]
    ] - 2 * joint
