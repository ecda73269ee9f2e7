"""Trees in the laboratory."""

from typing import Any

import numpy as np

from planted.core.experiment import Content, Experiment
from planted.trees import models, theory
from planted.trees.methods import METHODS
from planted.trees.reconstruction import reconstruct


def _files(sample: models.Broadcast) -> tuple[Content, Content]:
    tree, nodes = sample.tree, np.arange(len(sample.truth))
    return {"node": nodes, "parent": tree.parents, "observed": tree.observed}, {"node": nodes, "label": sample.truth}


def _theory(_: str, parameters: dict[str, Any]) -> dict[str, float]:
    channel = {name: value for name, value in parameters.items() if name not in ("depth", "poisson")}
    return {"best": theory.best_accuracy(**parameters), "margin": theory.kesten_stigum(**channel) - 1}


EXPERIMENTS = [
    Experiment(
        models={"broadcast": models.broadcast},
        solver=reconstruct,
        methods=METHODS,
        inputs=lambda sample: (sample.tree,),
        answer="root",
        score=lambda sample, root: {"accuracy": float(root == sample.truth[0])},
        files=_files,
        adversaries={"cut": models.cut_subtrees},
        theory=_theory,
    )
]
