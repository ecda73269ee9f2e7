"""`planted map`: the most likely assignment of a graphical model."""

from typing import Any

import click

import planted
from planted.cli import options as shared
from planted.cli.answering import Answer, answer
from planted.markov.methods import METHODS


@click.command("map", short_help="Find the most likely assignment of a graphical model.")
@click.argument("file")
@click.option("--evidence", metavar="FILE", help="A UAI evidence file.")
@shared.method(METHODS)
@shared.proving
@shared.outputs("each variable's state")
@shared.solving
def most_likely(file: str, evidence: str | None, **options: Any) -> None:
    """Find the most likely assignment of the Markov or Bayesian network in FILE, a UAI file."""

    def solve() -> Answer:
        model, observed = planted.read_uai(file), None if evidence is None else planted.read_evidence(evidence)
        return Answer(model, planted.markov.most_likely(model, observed, **shared.picked(options, shared.PROVING)))

    answer([file, evidence], options, solve)
