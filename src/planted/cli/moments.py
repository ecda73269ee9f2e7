"""`planted topics`, `mixture` and `hmm`."""

from typing import Any

import click

import planted
from planted.cli import inputs
from planted.cli import options as shared
from planted.cli.answering import Answer, answer
from planted.moments.methods import METHODS, MIXTURE_METHODS

FITTING = ("method", *shared.SOLVING)
COVARIANCES = click.Choice(["spherical", "diagonal", "full"], case_sensitive=False)


@click.command(short_help="Find the topics of some documents.")
@click.argument("file")
@click.option("-k", "k", type=int, required=True, metavar="K", help="The number of topics.")
@click.option("--column", metavar="COLUMN", help="The column of a table that holds the text.")
@click.option(
    "--model",
    type=click.Choice(["single", "lda"], case_sensitive=False),
    default="single",
    help="One topic a document, or a mixture.",
)
@click.option("--concentration", type=float, default=1.0, metavar="A", help="For LDA, how mixed the documents are.")
@shared.method(METHODS)
@shared.outputs("each document's topic")
@shared.table_reading
@shared.solving
def topics(file: str, k: int, column: str | None, **options: Any) -> None:
    """Find the topics in FILE: a table with a column of text, a file with a document on each line, or a folder."""

    def solve() -> Answer:
        from planted.io.texts import read_texts

        counts, words = (texts := read_texts(file, reading := inputs.reading(options), column)).counts()
        result = planted.moments.topics(
            counts, k, vocabulary=words, **shared.picked(options, ("model", "concentration", *FITTING))
        )
        return Answer(
            None,
            result,
            reading.notices,
            lambda: texts.with_columns({"topic": result.labels, "confidence": result.confidence}),
            decimals=4,
        )

    answer([file], options, solve)


@click.command(short_help="Fit a mixture of Gaussians to a table's rows.")
@click.argument("file")
@click.option("-k", "k", type=int, metavar="K", help="The number of components. By default it is chosen.")
@click.option("--covariance", type=COVARIANCES, default="full", help="The components' shape. By default full.")
@shared.method(MIXTURE_METHODS)
@shared.outputs("the table with a component column")
@shared.point_reading
@shared.solving
def mixture(file: str, k: int | None, **options: Any) -> None:
    """Fit a mixture of Gaussians to the rows of the table in FILE."""

    def solve() -> Answer:
        records, points, reading = inputs.read_points(file, options)
        result = planted.moments.mixture(points, k, **shared.picked(options, ("covariance", *FITTING)))
        added = {"component": result.labels, "confidence": result.confidence.round(4)}
        return Answer(points, result, reading.notices, lambda: records.with_columns(added))

    answer([file], options, solve)


@click.command(short_help="Fit a hidden Markov model, and decode its states.")
@click.argument("file")
@click.option("-k", "k", type=int, required=True, metavar="K", help="The number of states.")
@click.option("--columns", metavar="A,B", help="The columns that were observed.")
@click.option("--sequence", metavar="COLUMN", help="The column that says which sequence a row belongs to.")
@click.option("--lines", is_flag=True, help="Each line is a sequence of symbols, however short.")
@click.option("--emission", type=click.Choice(["discrete", "gaussian"]), help="By default, whole numbers are symbols.")
@click.option("--covariance", type=COVARIANCES, default="diagonal", help="For Gaussian emissions. By default diagonal.")
@shared.method(METHODS)
@shared.outputs("each step's state")
@shared.table_reading
@shared.solving
def hmm(file: str, k: int, sequence: str | None, lines: bool, **options: Any) -> None:
    """Fit the sequences in FILE: a table with a row for each step, or a line of symbols for each sequence."""

    def solve() -> Answer:
        import numpy as np

        from planted.io.sequences import read_sequences

        sequences, records, rows = read_sequences(
            file, reading := inputs.reading(options), inputs.columns(options), sequence, lines
        )
        result = planted.moments.hmm(sequences, k, **shared.picked(options, ("emission", "covariance", *FITTING)))
        states, owners = (
            np.concatenate(result.states),
            np.repeat(np.arange(len(result.states)), [*map(len, result.states)]),
        )
        return Answer(
            None,
            result,
            reading.notices,
            lambda: (
                records.with_columns({"state": states[np.argsort(rows)]})
                if records
                else {"sequence": owners, "state": states}
            ),
        )

    answer([file], options, solve)
