"""scikit-learn's conventions for seeds and threads, in the terms that the solvers take."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from planted.core.arrays import Seed
from planted.core.run import available_cores


def seed_of(random_state: Any) -> Seed:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return random_state
    return int(check_random_state(random_state).randint(2**31 - 1))


def workers_of(n_jobs: int | None) -> int | None:
    """None uses every core, as scikit-learn's own threaded estimators do. So does −1, and −2 leaves one free."""
    return max(available_cores() + 1 + n_jobs, 1) if isinstance(n_jobs, Integral) and n_jobs < 0 else n_jobs
