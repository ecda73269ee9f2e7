"""Parities in the laboratory."""

from typing import Any

import numpy as np

from planted.core.experiment import Experiment
from planted.graph.graph import labelled_files
from planted.numerics.agreement import Agreement
from planted.parities import models
from planted.parities.methods import METHODS
from planted.parities.recovery import recover


def _score(sample: models.Judged, labels: Any) -> dict[str, float]:
    return {"hamming_error": 1 - Agreement.of(sample.truth, np.unique(labels, return_inverse=True)[1]).accuracy}


EXPERIMENTS = [
    Experiment(
        models={"path": models.path, "grid": models.grid, "expander": models.expander, "ring": models.ring},
        solver=recover,
        methods=METHODS,
        inputs=lambda sample: (sample.graph,),
        answer="labels",
        score=_score,
        files=lambda sample: labelled_files(sample.graph, sample.truth),
        adversaries={"bounded": models.bounded_adversary},
    )
]
