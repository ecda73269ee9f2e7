"""`planted complete`: fill in a matrix."""

from typing import Any

import click

import planted
from planted.cli import inputs
from planted.cli import options as shared
from planted.cli.answering import Answer, answer
from planted.completion.methods import METHODS
from planted.core.errors import InputError


@click.command(short_help="Fill in the gaps of a matrix of low rank, such as ratings.")
@click.argument("file")
@click.option("--rank", "-k", type=int, metavar="R", help="The most components to use. By default it is chosen.")
@click.option("--penalty", type=float, default=0.0, metavar="P", help="For the nuclear method on noisy data.")
@click.option("--predict", metavar="FILE", help="A table of (row, column) pairs. -o then writes only their values.")
@shared.method(METHODS)
@shared.proving
@shared.outputs("the filled matrix")
@shared.matrix_reading
@shared.solving
def complete(file: str, predict: str | None, **options: Any) -> None:
    """Fit a matrix of low rank to FILE: a matrix with gaps, or a table of (row, column, value)."""
    if predict and not options["output"]:
        raise InputError("--predict needs -o, to say where the predictions go.")

    def solve() -> Answer:
        import numpy as np

        from planted.io.matrices import read_pairs

        matrix, wanted = inputs.read_matrix(file, options), predict and read_pairs(predict, options["encoding"])
        result = planted.completion.complete(matrix, **shared.picked(options, ("rank", "penalty", *shared.PROVING)))

        def content() -> Any:
            if wanted:
                return {"row": wanted[0], "column": wanted[1], "value": result.predict_named(*wanted)}
            filled = matrix.filled(result.to_array())
            if options["output"].lower().endswith(".npy"):
                return filled
            names = [str(name) for name in matrix.columns]
            if len(set(names)) < len(names):
                raise InputError("two columns have the same name. Rename one, or write a .npy file.")
            return {
                "row" + "_" * sum(name.startswith("row") for name in names): np.asarray(matrix.rows),
                **dict(zip(names, filled.T, strict=True)),
            }

        return Answer(matrix, result, content=content)

    answer([file, predict], options, solve)
