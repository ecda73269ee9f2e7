"""Options that several commands take."""

from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., Any]

READING = ("source", "target", "weight", "label", "unweighted", "bipartite", "header", "sheet", "encoding", "decimal")
SOLVING = ("rng", "workers", "time_limit")


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


graph_reading = _together(
    click.option(
        "--source", metavar="COLUMN", help="The column of each edge's first node: a name, or a number from 1."
    ),
    click.option("--target", metavar="COLUMN", help="The column of each edge's second node."),
    click.option("--weight", metavar="COLUMN", help="The column or attribute of the weights."),
    click.option("--unweighted", is_flag=True, help="Ignore the weights."),
    click.option("--label", metavar="COLUMN", help="A column or attribute that sorts the edges into categories."),
    click.option("--bipartite", is_flag=True, help="Sources and targets, or rows and columns, are two kinds of node."),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as shift_jis."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where 1,234 leaves it open."),
)
solving = _together(
    click.option("--seed", "rng", type=click.IntRange(0), default=0, metavar="N", help="The random seed."),
    click.option("--workers", type=click.IntRange(1), metavar="N", help="Threads. They never change the answer."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="Return the best answer so far after this long."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")


def picked(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: options[name] for name in names}
