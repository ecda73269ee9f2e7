"""The spectrum that the test of significance looks at, for a figure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.communities.preparation import prepare
from planted.communities.problem import Problem
from planted.core.arrays import Array
from planted.core.run import Run
from planted.graph.conversion import as_graph

MOST_EXACT_NODES = 1500
LEAST_STEPS = 48


@dataclass(frozen=True, eq=False)
class Density:
    """Eigenvalues of the scaled Bethe Hessian, whose noise lies within ±1, and how many each stands for."""

    values: Array
    counts: Array
    exact: bool


def density(graph: Any, *, workers: int | None = None) -> Density:
    """Return every eigenvalue of a small graph. For a large one, estimate them by Lanczos quadrature."""
    with Run(workers=workers) as run:
        spectrum = Problem(prepare(as_graph(graph), run).network, run).spectrum
        if spectrum.operator.size <= MOST_EXACT_NODES:
            values = np.linalg.eigvalsh(spectrum.operator.dense())
            return Density(values, np.ones(len(values)), exact=True)
        spectrum.look(max(LEAST_STEPS - len(spectrum.values), 1))
        return Density(spectrum.values, spectrum.counts, exact=False)
