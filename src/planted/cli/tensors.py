"""`planted tensor`: CP decomposition."""

from typing import Any

import click

import planted
from planted.cli import inputs
from planted.cli import options as shared
from planted.cli.answering import Answer, answer
from planted.tensors.methods import METHODS


@click.command(short_help="Decompose a tensor into components, and say whether they are unique.")
@click.argument("file")
@click.option("--rank", "-k", type=int, metavar="R", help="The number of components. By default it is chosen.")
@click.option("--symmetric", is_flag=True, help="Give every mode the same factor.")
@click.option("--nonnegative", is_flag=True, help="Keep the factors at 0 or more.")
@click.option("--nonzeros", type=int, metavar="N", help="Keep at most N entries in each column of each factor.")
@click.option("--array", metavar="NAME", help="Which array of an npz or mat file.")
@click.option("--unlisted", type=click.Choice(["zero", "missing"]), help="What a table's unlisted entries are.")
@shared.method(METHODS)
@shared.outputs("the weights and factors", ", .npz")
@shared.table_reading
@shared.solving
def tensor(file: str, array: str | None, unlisted: str | None, **options: Any) -> None:
    """Decompose the tensor in FILE: npy, npz or mat, or a table of coordinates with the values last."""

    def solve() -> Answer:
        import numpy as np

        from planted.io.tensors import read_tensor

        data, names = read_tensor(file, reading := inputs.reading(options), array, unlisted)
        chosen = shared.picked(options, ("rank", "symmetric", "nonnegative", "nonzeros", "method", *shared.SOLVING))
        result = planted.tensors.decompose(data, **chosen)

        def content() -> dict[str, Any]:
            if options["output"].lower().endswith(".npz"):
                return {"weights": result.weights} | {
                    f"factor_{mode}": each for mode, each in enumerate(result.factors)
                }
            return result.columns() | (
                {"name": np.array(["weight", *(name for each in names for name in each)], object)} if names else {}
            )

        return Answer(None, result, reading.notices, content)

    answer([file], options, solve)
