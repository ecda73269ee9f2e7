"""`planted sparse`, `decode` and `align`."""

from typing import Any

import click

import planted
from planted.cli import inputs
from planted.cli import options as shared
from planted.cli.answering import Answer, answer
from planted.signals.methods import ALIGN_METHODS, DECODE_METHODS, SPARSE_METHODS


@click.command(short_help="Recover a sparse signal from few measurements.")
@click.argument("matrix")
@click.argument("measurements", required=False)
@click.option(
    "--noise", type=float, default=0.0, metavar="E", help="The Euclidean length of the error that is allowed."
)
@shared.method(SPARSE_METHODS)
@shared.proving
@shared.outputs("the signal")
@shared.table_reading
@shared.solving
def sparse(matrix: str, measurements: str | None, **options: Any) -> None:
    """Find the signal of least l1 norm that MATRIX takes to MEASUREMENTS. Without those, they are its last column."""

    def solve() -> Answer:
        from planted.io.records import read_numbers

        values = read_numbers(matrix, reading := inputs.reading(options))
        given = (values, read_numbers(measurements, reading)) if measurements else (values[:, :-1], values[:, [-1]])
        target = given[1].toarray() if hasattr(given[1], "toarray") else given[1]
        result = planted.signals.sparse(given[0], target, **shared.picked(options, ("noise", *shared.PROVING)))
        return Answer(None, result, reading.notices)

    answer([matrix, measurements], options, solve)


@click.command(short_help="Decode frames of an LDPC code, with a certificate.")
@click.argument("code")
@click.argument("llrs", required=False)
@shared.method(DECODE_METHODS)
@click.option("--prove", is_flag=True, help="Cut and branch until every frame is certified.")
@shared.outputs("each frame's bits")
@shared.table_reading
@shared.solving
def decode(code: str, llrs: str | None, **options: Any) -> None:
    """Decode the frames in LLRS, a row for each, under the checks in CODE, an alist file.

    A positive log-likelihood ratio favours 0. Without LLRS, CODE is an npz file with the arrays checks and llrs.
    """

    def solve() -> Answer:
        from planted.io.records import read_numbers

        reading = inputs.reading(options)
        checks = planted.read_alist(code) if llrs else read_numbers(code, reading, "checks")
        frames = read_numbers(llrs or code, reading, None if llrs else "llrs")
        frames = frames.ravel() if 1 in frames.shape else frames
        return Answer(
            frames,
            planted.signals.decode(checks, frames, **shared.picked(options, ("method", "prove", *shared.SOLVING))),
            reading.notices,
        )

    answer([code, llrs], options, solve)


@click.command(short_help="Recover a signal from shifted, noisy copies.")
@click.argument("file")
@shared.method(ALIGN_METHODS)
@shared.proving
@shared.outputs("the signal")
@shared.table_reading
@shared.solving
def align(file: str, **options: Any) -> None:
    """Recover the signal whose copies are the rows of FILE. --json also gives each copy's shift."""

    def solve() -> Answer:
        from planted.io.records import read_records

        copies = read_records(file, reading := inputs.reading(options)).values
        return Answer(copies, planted.signals.align(copies, **shared.picked(options, shared.PROVING)), reading.notices)

    answer([file], options, solve)
