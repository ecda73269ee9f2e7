"""Graphical models in the laboratory."""

import numpy as np

from planted.core.experiment import Experiment
from planted.markov import models
from planted.markov.inference import most_likely
from planted.markov.methods import METHODS

EXPERIMENTS = [
    Experiment(
        models={
            "side-chains": models.side_chains,
            "stereo": models.stereo,
            "tagging": models.tagging,
            "matching": models.matching,
            "spin-glass": models.spin_glass,
        },
        solver=most_likely,
        methods=METHODS,
        inputs=lambda sample: (sample.model,),
        answer="assignment",
        score=lambda sample, found: {
            "accuracy": np.mean(sample.truth == found),
            "value": sample.model.log_value(found),
        },
        files=lambda sample: (sample.model.to_uai(), {"variable": np.arange(len(sample.truth)), "state": sample.truth}),
    )
]
