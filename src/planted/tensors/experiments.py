"""Tensors in the laboratory."""

from planted.core.experiment import Experiment
from planted.tensors import models
from planted.tensors.algebra import similarity
from planted.tensors.decomposition import decompose
from planted.tensors.methods import METHODS

EXPERIMENTS = [
    Experiment(
        models={"cp-tensor": models.cp_tensor},
        solver=decompose,
        methods=METHODS,
        inputs=lambda sample: (sample.tensor,),
        answer="factors",
        score=lambda sample, factors: {
            "similarity": similarity(sample.factors, factors),
            "found_rank": factors[0].shape[1],
        },
        files=lambda sample: (sample.tensor, {f"factor_{mode}": factor for mode, factor in enumerate(sample.factors)}),
    )
]
