"""A model as costs to minimise, in flat arrays that list only what is possible."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from planted.core.arrays import Array, spans
from planted.core.limits import check_memory
from planted.markov.model import Model


@dataclass(frozen=True, eq=False)
class Energy:
    """States are numbered through all variables. An entry is one possible combination of a factor's states.

    Attributes:
        starts: Each variable's first state, and then the end.
        unary: Each state's cost. An impossible one has inf.
        scope_starts, scopes: Each factor's variables.
        entry_starts, costs: Each factor's entries.
        members: The states of each entry in turn.
        constant: A cost that every assignment has.
    """

    starts: Array
    unary: Array
    scope_starts: Array
    scopes: Array
    entry_starts: Array
    costs: Array
    members: Array
    constant: float

    @classmethod
    def of(cls, model: Model, observed: dict[int, int]) -> "Energy":
        """Fix the observed variables, and multiply the factors that then share a scope."""
        check_memory(sum(table.size * (40 + 12 * table.ndim) for _, table in model.factors), "this model")
        starts, merged = spans(model.states), dict[tuple[int, ...], Array]()
        fixed = dict.fromkeys(np.flatnonzero(model.states == 1).tolist(), 0) | observed
        with np.errstate(divide="ignore"):
            for scope, table in model.factors:
                free = [variable for variable in scope if variable not in fixed]
                costs = -np.log(table[tuple(fixed.get(variable, slice(None)) for variable in scope)])
                key = tuple(sorted(free))
                merged[key] = merged.get(key, 0) + costs.transpose([free.index(variable) for variable in key])
        unary, constant = np.zeros(starts[-1]), float(merged.pop((), 0))
        for variable, state in observed.items():
            unary[starts[variable] : starts[variable + 1]] = np.where(
                np.arange(model.states[variable]) == state, 0, np.inf
            )
        scopes, entries, members = [], [np.zeros(0)], [np.zeros(0, np.int32)]
        for scope, costs in merged.items():
            if len(scope) == 1:
                unary[starts[scope[0]] : starts[scope[0] + 1]] += costs
                continue
            possible = costs < np.inf
            scopes.append(scope)
            entries.append(costs[possible])
            members.append((np.argwhere(possible) + starts[list(scope)]).astype(np.int32).ravel())
        variables = np.array([variable for scope in scopes for variable in scope], np.int64)
        arities, counts = [*map(len, scopes)], [*map(len, entries[1:])]
        return cls(
            starts,
            unary,
            spans(arities),
            variables,
            spans(counts),
            np.concatenate(entries),
            np.concatenate(members),
            constant,
        )

    @cached_property
    def variable_of(self) -> Array:
        """Each state's variable."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def factor_of(self) -> Array:
        """Each entry's factor."""
        return np.repeat(np.arange(len(self.entry_starts) - 1), np.diff(self.entry_starts))

    @cached_property
    def member_starts(self) -> Array:
        """Where each entry's members start."""
        return spans(np.diff(self.scope_starts)[self.factor_of])

    @cached_property
    def entry_of(self) -> Array:
        """Each member's entry."""
        return np.repeat(np.arange(len(self.costs)), np.diff(self.member_starts))

    @cached_property
    def link_starts(self) -> Array:
        """A link joins a factor to a state of one of its variables. This is where each place in `scopes` has them."""
        return spans(np.diff(self.starts)[self.scopes])

    @cached_property
    def links(self) -> Array:
        """Each member's link."""
        places = (
            self.scope_starts[self.factor_of[self.entry_of]]
            + np.arange(len(self.members))
            - self.member_starts[self.entry_of]
        )
        return (self.link_starts[places] + self.members - self.starts[self.scopes[places]]).astype(np.int32)

    @cached_property
    def link_states(self) -> Array:
        shifts = np.repeat(self.starts[self.scopes] - self.link_starts[:-1], np.diff(self.link_starts))
        return shifts + np.arange(self.link_starts[-1])

    @cached_property
    def entries_by_state(self) -> tuple[Array, Array]:
        """Where each state's entries start, and those entries."""
        counts = np.bincount(self.members, minlength=len(self.unary))
        return spans(counts), self.entry_of[np.argsort(self.members, kind="stable")]

    def over_members(self, values: Array) -> Array:
        """Add up a value of each member, for each entry."""
        return np.bincount(self.entry_of, values, len(self.costs))

    def cost(self, chosen: Array) -> float:
        """Return the cost of a state for each variable, without the constant."""
        unchosen = np.ones(len(self.unary))
        unchosen[chosen] = 0
        active = self.over_members(unchosen[self.members]) == 0
        possible = active.sum() == len(self.entry_starts) - 1
        return float(self.unary[chosen].sum() + self.costs[active].sum()) if possible else np.inf

    def best_states(self, costs: Array) -> Array:
        """Return each variable's state of least cost."""
        return np.lexsort([costs, self.variable_of])[self.starts[:-1]]

    def keeping(self, states: Array, entries: Array) -> "Energy":
        """Rule out all other states and entries, and whatever then has no support."""
        while True:
            entries = entries & (self.over_members(~states[self.members]) == 0)
            supported = np.bincount(self.links, entries[self.entry_of], self.link_starts[-1]) > 0
            if not states[lost := self.link_states[~supported]].any():
                break
            states = states.copy()
            states[lost] = False
        counts = np.bincount(self.factor_of[entries], minlength=len(self.entry_starts) - 1)
        kept = {"costs": self.costs[entries], "members": self.members[entries[self.entry_of]]}
        return replace(self, unary=np.where(states, self.unary, np.inf), entry_starts=spans(counts), **kept)

    @property
    def is_possible(self) -> bool:
        """False only where no assignment is possible."""
        return bool(self.constant < np.inf and (np.minimum.reduceat(self.unary, self.starts[:-1]) < np.inf).all())
