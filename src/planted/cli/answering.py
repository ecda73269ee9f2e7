"""The course of every command that solves something: check the outputs, solve, write, and print."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import planted
from planted.cli.running import INTERRUPTED, in_background, tell
from planted.core.errors import InputError

if TYPE_CHECKING:
    from planted.core.experiment import Content


@dataclass(frozen=True, eq=False)
class Answer:
    """Attributes:
    data: What was solved, for the report and for graph formats.
    content: What `-o` writes, where that is not the result's own `columns()`.
    comparison: How the result compares with known labels.
    decimals: How far `-o` rounds.
    """

    data: Any
    result: Any
    notices: Sequence[str] = field(default=())
    content: "Callable[[], Content] | None" = None
    comparison: Any = None
    decimals: int | None = None

    def document(self) -> dict[str, Any]:
        return self.result.to_dict() | ({"truth": self.comparison.to_dict()} if self.comparison else {})


def answer(files: Sequence[str | None], options: dict[str, Any], solve: Callable[[], Answer]) -> Answer:
    """`files` are the command's inputs, the main one first."""
    output, report = options.get("output"), options.get("report")

    def job() -> tuple[Answer, str | None]:
        check_outputs(files, output, report)
        found = solve()
        if report is None or found.result.stop == "interrupted":
            return found, None
        return found, planted.report.page(found.data, found.result, title=files[0] or "", comparison=found.comparison)

    found, page = in_background(job, answers_early=bool(options.get("prove")))
    tell([*found.result.notices, *found.notices])
    if not (interrupted := found.result.stop == "interrupted"):
        _write(found, output, report, page)
    summaries = [found.result.summary(), *([found.comparison.summary()] if found.comparison else [])]
    click.echo(json.dumps(found.document()) if options["as_json"] else "\n".join(summaries))
    if interrupted:
        raise click.exceptions.Exit(INTERRUPTED)
    return found


def _write(found: Answer, output: str | None, report: str | None, page: str | None) -> None:
    from planted.io.output import whole_file

    if output:
        from planted.io import writers

        graph = found.data if isinstance(found.data, planted.Graph) else None
        written = writers.Output((found.content or found.result.columns)(), graph, found.document, found.decimals)
        writers.write(output, written)
        tell(written.notices)
    if report and page:
        with whole_file(report) as opened:
            opened.write(page.encode())


def check_outputs(inputs: Sequence[str | None], table: str | None, *others: str | None) -> None:
    """Refuse, before any work, outputs that cannot be written or that would overwrite another of the files."""
    from planted.io.output import check_destination

    outputs = [path for path in (table, *others) if path is not None]
    if table is not None:
        from planted.io.writers import find_writer

        find_writer(table)
    for at, path in enumerate(outputs):
        check_destination(path, *inputs, *outputs[at + 1 :])


def refuse_given(names: Sequence[str], reason: str) -> None:
    """Refuse any of these options that the user typed."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise InputError(f"{reason}, so {option.opts[-1]} does not apply.")
