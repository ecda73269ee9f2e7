"""Matrix completion in the laboratory."""

from planted.completion import models
from planted.completion.completing import complete
from planted.completion.methods import METHODS
from planted.core.experiment import Experiment

EXPERIMENTS = [
    Experiment(
        models={"low-rank": models.low_rank},
        solver=complete,
        methods=METHODS,
        inputs=lambda sample: (sample.matrix,),
        answer="factors",
        score=lambda sample, factors: {"relative_error": sample.error(factors), "found_rank": factors[0].shape[1]},
        files=lambda sample: (
            {"row": sample.matrix.row, "column": sample.matrix.col, "value": sample.matrix.data},
            {"left": sample.left, "right": sample.right},
        ),
        adversaries={"blocks": models.reveal_blocks, "largest": models.reveal_largest},
    )
]
