"""`planted communities`: read a graph, find its groups, and print them."""

import json
from typing import Any

import click
from click.core import ParameterSource

import planted
from planted.cli import options as shared
from planted.cli.running import in_background, tell
from planted.communities.methods import METHODS
from planted.core.errors import InputError

FINDING = ("k", "level", "min_size", "resolution", "overlap", "directed", "balanced", "method")


@click.command(short_help="Find the groups in a graph, or say that there are none.")
@click.argument("file")
@click.option("-k", "k", type=int, metavar="K", help="Find exactly K groups. By default the number is chosen.")
@click.option("--level", type=int, default=0, metavar="N", help="Use a coarser level of the groups.")
@click.option("--min-size", type=int, default=1, metavar="N", help="Merge groups of fewer nodes into others.")
@click.option("--resolution", type=float, metavar="R", help="Maximise modularity at this resolution.")
@click.option("--known", metavar="FILE", help="A table of some nodes and their known labels.")
@click.option("--overlap", is_flag=True, help="Let a node belong to several groups.")
@click.option("--directed", is_flag=True, help="Use the direction of the edges.")
@click.option("--balanced", is_flag=True, help="Find the minimum bisection, with a bound.")
@click.option("--method", default="auto", metavar="NAME", help=f"One of {', '.join(METHODS.names)}.")
@click.option("--check", metavar="FILE", help="Judge another tool's partition: a table of nodes and groups.")
@click.option("--truth", metavar="FILE", help="Compare the groups with a table of nodes and known labels.")
@click.option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .xlsx, .parquet, .json, .graphml or .gexf.")
@click.option("--report", metavar="FILE.html", help="Write a page that explains the result.")
@shared.as_json
@shared.graph_reading
@shared.solving
def communities(file: str, **options: Any) -> None:
    """Find the groups in the graph in FILE, and say whether noise could have made them.

    FILE is an edge list or an adjacency matrix, in any usual format, or - for standard input.
    """
    (_check if options["check"] else _find)(file, options)


def _read_labels(option: str, graph: "planted.Graph", options: dict[str, Any], notices: list[str]) -> Any:
    from planted.io.labels import read_labels

    path = options[option]
    return None if path is None else read_labels(path, graph.nodes, notices, encoding=options["encoding"])


def _check(file: str, options: dict[str, Any]) -> None:
    context = click.get_current_context()
    for name in *FINDING, "known", "truth", "output", "report":
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            flag = "-k" if name == "k" else f"--{name.replace('_', '-')}"
            raise InputError(f"--check judges a given partition, so {flag} does not apply.")
    notices: list[str] = []

    def job() -> "planted.communities.Assessment":
        graph = planted.read_graph(file, **shared.picked(options, shared.READING))
        labels = _read_labels("check", graph, options, notices)
        return planted.communities.assess(graph, labels, **shared.picked(options, shared.SOLVING))

    result = in_background(job)
    tell([*result.notices, *notices])
    click.echo(json.dumps(result.to_dict()) if options["as_json"] else result.summary())


def _find(file: str, options: dict[str, Any]) -> None:
    output, report, notices = options["output"], options["report"], list[str]()

    def job() -> tuple["planted.Graph", "planted.communities.Communities", Any, str | None]:
        _check_outputs(file, options)
        graph = planted.read_graph(file, **shared.picked(options, shared.READING))
        truth, known = (_read_labels(option, graph, options, notices) for option in ("truth", "known"))
        result = planted.communities.recover(graph, known=known, **shared.picked(options, FINDING + shared.SOLVING))
        comparison = None if truth is None else result.compare(truth)
        page = planted.report.page(graph, result, title=file, comparison=comparison) if report else None
        return graph, result, comparison, page

    graph, result, comparison, page = in_background(job)

    def document() -> dict[str, Any]:
        return result.to_dict() | ({"truth": comparison.to_dict()} if comparison else {})

    from planted.io import writers
    from planted.io.output import whole_file

    tell([*result.notices, *notices])
    if output:
        written = writers.Output(result.columns(), graph, document)
        writers.write(output, written)
        tell(written.notices)
    if page:
        with whole_file(report) as opened:
            opened.write(page.encode())
    summaries = [result.summary(), *([comparison.summary()] if comparison else [])]
    click.echo(json.dumps(document()) if options["as_json"] else "\n".join(summaries))


def _check_outputs(file: str, options: dict[str, Any]) -> None:
    from planted.io.output import check_destination
    from planted.io.writers import find_writer

    METHODS.find(options["method"])
    if options["output"] is not None:
        find_writer(options["output"])
        check_destination(options["output"], file, options["truth"], options["known"], options["report"])
    if options["report"] is not None:
        check_destination(options["report"], file, options["truth"], options["known"])
