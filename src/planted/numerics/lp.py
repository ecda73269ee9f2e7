"""Linear programs over a finite box, solved by HiGHS. Bounds are recomputed from its duals, not trusted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics.branching import MOST_NODES, Incumbent, branch_and_bound

INTEGRAL = 1e-6
MOST_ROUNDS = 500
# Cutting stops once several rounds in a row have each closed under this part of the gap.
TAILING, PATIENCE = 0.01, 3
# HiGHS cannot be interrupted, so it works in slices of this many seconds.
SLICE = 2.0

# Rows A and their lower limits b, for A·x ≥ b.
Cuts = tuple[sparse.csr_array, Array]


class LinearProgram:
    """Minimise cost·x for x from 0 to `upper`, subject to the rows that are added."""

    def __init__(self, cost: Array, upper: Array | float = 1.0) -> None:
        self.cost, size = cost, len(cost)
        self.box = np.zeros(size), np.broadcast_to(upper, size).astype(np.float64)
        self._limits = self.box
        # The solver's tolerances are absolute.
        self._unit = max(float(np.median(np.abs(cost[cost != 0]))), 1e-9 * np.abs(cost).max()) if cost.any() else 1.0
        self._rows, self._low, self._high = sparse.csr_array((0, size)), np.zeros(0), np.zeros(0)
        self._ages, self._duals = np.zeros(0), np.zeros(0)
        self._highs: Any = highspy.Highs()
        for option, value in ("output_flag", False), ("presolve", "off"), ("simplex_dual_edge_weight_strategy", 1):
            self._highs.setOptionValue(option, value)
        self._highs.addVars(size, *self.box)
        self._highs.changeColsCost(size, np.arange(size, dtype=np.int32), cost / self._unit)
        self.x, self.reduced = np.zeros(size), cost

    def add(
        self, rows: sparse.csr_array, low: Array | float, high: Array | float = np.inf, *, cut: bool = False
    ) -> None:
        """Add rows, which may omit the last variables. A `cut` may be dropped again once it has long been slack."""
        count = rows.shape[0]
        rows = sparse.csr_array((rows.data, rows.indices, rows.indptr), shape=(count, len(self.cost)))
        lows, highs = (np.broadcast_to(limit, count).astype(np.float64) for limit in (low, high))
        self._highs.addRows(count, lows, highs, rows.nnz, rows.indptr[:-1], rows.indices, rows.data.astype(np.float64))
        self._rows = sparse.vstack([self._rows, rows], format="csr")
        self._low, self._high = np.append(self._low, lows), np.append(self._high, highs)
        self._ages = np.append(self._ages, np.full(count, 0 if cut else -np.inf))

    def drop_slack_cuts(self, age: int = 2) -> None:
        self._ages = np.where(self._rows @ self.x > self._low + 1e-6, self._ages + 1, np.minimum(self._ages, 0))
        if (old := self._ages >= age).any():
            self._highs.deleteRows(int(old.sum()), np.flatnonzero(old).astype(np.int32))
            self._rows, self._low, self._high = self._rows[~old], self._low[~old], self._high[~old]
            self._ages = self._ages[~old]

    def restrict(self, fixed: dict[int, int]) -> None:
        """Fix these variables, and free all others."""
        lower, upper = (limit.copy() for limit in self.box)
        lower[list(fixed)] = upper[list(fixed)] = list(fixed.values())
        changed = np.flatnonzero((lower != self._limits[0]) | (upper != self._limits[1])).astype(np.int32)
        self._highs.changeColsBounds(len(changed), changed, lower[changed], upper[changed])
        self._limits = lower, upper

    def solve(self, run: Run) -> float:
        """Set `x` and `reduced`, and return a bound that holds however the solver ended. Infeasibility gives inf."""
        status = highspy.HighsModelStatus
        while True:
            self._highs.setOptionValue("time_limit", self._highs.getRunTime() + min(SLICE, run.seconds_left + 0.01))
            self._highs.run()
            if (ending := self._highs.getModelStatus()) != status.kTimeLimit or run.out_of_time():
                break
        if ending == status.kInfeasible:
            ray = np.asarray(self._highs.getDualRay()[2])
            if any(self._bound(np.zeros_like(self.cost), sign * ray)[0] > 0 for sign in (1, -1)):
                return np.inf
        solution = self._highs.getSolution()
        self.x = np.asarray(solution.col_value) if solution.value_valid else self._limits[0]
        duals = np.asarray(solution.row_dual) * self._unit if solution.dual_valid else np.zeros(len(self._low))
        bound, self.reduced = self._bound(self.cost, duals)
        return bound

    def _bound(self, cost: Array, duals: Array) -> tuple[float, Array]:
        """Any multipliers give a Lagrangian bound, as every variable is boxed."""
        limits = np.where(duals > 0, self._low, self._high)
        duals, limits = (np.where(np.isfinite(limits), each, 0) for each in (duals, limits))
        reduced = cost - duals @ self._rows
        terms = np.append(duals * limits, reduced * np.where(reduced > 0, *self._limits))
        return float(terms.sum() - 1e-13 * np.abs(terms).sum()), reduced


@dataclass(frozen=True)
class Proof:
    """A lower bound, and the `stage` that reached it: "relaxation", "cycles" or "branching"."""

    bound: float
    stage: str


def branch_and_cut(
    program: LinearProgram,
    separate: Callable[[Array], Cuts | None],
    rounding: Callable[[Array], None],
    binary: Array,
    best: Incumbent,
    run: Run,
    *,
    floor: float = -np.inf,
    most_nodes: int = MOST_NODES,
) -> Proof:
    """Minimise over the solutions that the `binary` variables describe.

    `separate` returns valid inequalities that a point breaks. `rounding` offers `best` a solution near a point.
    """
    rounds = 0
    # How much fixing each variable to 0 and to 1 has raised the bound, per unit moved, and how often it was tried.
    gains, trials = np.zeros((2, 2, len(program.cost)))

    def explore(node: tuple[dict[int, int], float, float]) -> tuple[float, list[tuple[dict[int, int], float, float]]]:
        nonlocal rounds
        fixed, bound, moved = node
        program.restrict(fixed)
        stalled = 0
        for turn in range(MOST_ROUNDS):
            rounds, before, bound = rounds + 1, bound, max(bound, solved := program.solve(run))
            if fixed and not turn:
                variable, value = next(reversed(fixed.items()))
                gains[value, variable] += (min(bound, best.value, before + 1e9) - before) / moved
                trials[value, variable] += 1
            if solved == np.inf:
                return solved, []
            point = program.x[binary]
            fractional = np.minimum(point, 1 - point) > INTEGRAL
            if bound < best.cutoff:
                rounding(program.x)
            slow = bound - before < (10 if fixed else 1) * TAILING * min(best.value - bound, abs(bound))
            stalled = stalled + 1 if slow else 0
            if (
                bound >= best.cutoff
                or run.out_of_time()
                or (stalled >= (1 if fixed else PATIENCE) and fractional.any())
            ):
                break
            if (cuts := separate(program.x)) is None:
                break
            if bound > before:  # Dropping rows on a plateau could go round in circles.
                program.drop_slack_cuts()
            program.add(*cuts, cut=True)
        if bound >= best.cutoff or not fractional.any():
            return bound, []
        candidates, distances = binary[fractional], np.array([point[fractional], 1 - point[fractional]])
        usual = (gains.sum() + 1e-9) / max(trials.sum(), 1)
        weights = np.abs(program.cost[candidates])
        prior = usual * (0.5 + 0.5 * weights / max(weights.mean(), 1e-300))
        choice = np.prod(distances * (gains[:, candidates] + prior) / (trials[:, candidates] + 1), axis=0).argmax()
        values = sorted((0, 1), key=lambda value: -distances[value, choice])
        return bound, [(fixed | {int(candidates[choice]): value}, bound, distances[value, choice]) for value in values]

    root: tuple[dict[int, int], float, float] = {}, -np.inf, 1.0
    bound, nodes = branch_and_bound(root, explore, best, run, floor=floor, most_nodes=most_nodes)
    return Proof(bound, "branching" if nodes > 1 else "cycles" if rounds > 1 else "relaxation")
