"""Options that several commands take."""

import json
from collections.abc import Callable
from typing import Any

import click

from planted.core.methods import MethodTable

Command = Callable[..., Any]

READING = ("source", "target", "weight", "label", "unweighted", "bipartite", "header", "sheet", "encoding", "decimal")
SOLVING = ("rng", "workers", "time_limit")
PROVING = ("method", "prove", "gap", *SOLVING)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


table_reading = _together(
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as shift_jis."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where 1,234 leaves it open."),
)
point_reading = _together(
    click.option("--columns", metavar="A,B", help="The columns to use. By default, all numbers but ids and labels."),
    click.option("--standardize", is_flag=True, help="Scale each column to mean 0 and variance 1."),
    table_reading,
)
matrix_reading = _together(
    click.option("--layout", type=click.Choice(["matrix", "entries"]), help="By default this is worked out."),
    click.option("--row", metavar="COLUMN", help="In a list of entries, the column that names the row."),
    click.option("--column", metavar="COLUMN", help="The one that names the column."),
    click.option("--value", metavar="COLUMN", help="The one that holds the value."),
    table_reading,
)
graph_reading = _together(
    click.option(
        "--source", metavar="COLUMN", help="The column of each edge's first node: a name, or a number from 1."
    ),
    click.option("--target", metavar="COLUMN", help="The column of each edge's second node."),
    click.option("--weight", metavar="COLUMN", help="The column or attribute of the weights."),
    click.option("--unweighted", is_flag=True, help="Ignore the weights."),
    click.option("--label", metavar="COLUMN", help="A column or attribute that sorts the edges into categories."),
    click.option("--bipartite", is_flag=True, help="Sources and targets, or rows and columns, are two kinds of node."),
    table_reading,
)
seed = click.option("--seed", "rng", type=click.IntRange(0), default=0, metavar="N", help="The random seed.")
solving = _together(
    seed,
    click.option("--workers", type=click.IntRange(1), metavar="N", help="Threads. They never change the answer."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="Return the best answer so far after this long."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
plot = click.option("--plot", metavar="FILE", help="Draw a figure, as .png, .svg or .pdf.")
proving = _together(
    click.option("--prove", is_flag=True, help="Tighten the bound until it proves the answer. Ctrl-C stops early."),
    click.option("--gap", type=float, default=1e-6, metavar="G", help="The relative gap at which --prove stops."),
)


def method(methods: MethodTable) -> Callable[[Command], Command]:
    return click.option(
        "--method",
        default="auto",
        metavar="NAME",
        callback=lambda _context, _option, name: methods.find(name).name,
        help=f"One of {', '.join(methods.names)}.",
    )


def outputs(what: str, more_formats: str = "") -> Callable[[Command], Command]:
    formats = f".csv, .tsv, .xlsx, .parquet{more_formats} or .json"
    return _together(
        click.option("-o", "--output", metavar="FILE", help=f"Write {what}, as {formats}."),
        click.option("--report", metavar="FILE.html", help="Write a page that explains the result."),
        as_json,
    )


class _Value(click.ParamType):  # type: ignore[type-arg]
    """A number, a list as 1,3, a matrix as 5,1;1,5, either of those in JSON, or else a word."""

    name = "value"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        text = str(value).strip()
        if ";" in text or ("," in text and "[" not in text):
            return [self.convert(part, param, ctx) for part in text.split(";" if ";" in text else ",")]
        for parse in json.loads, float:
            try:
                parsed = parse(text)
            except ValueError:
                continue
            return int(parsed) if isinstance(parsed, float) and parsed.is_integer() else parsed
        return text


VALUE = _Value()


def picked(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: options[name] for name in names}
