"""`planted communities`: read a graph, find its groups, and print them."""

from typing import Any

import click

import planted
from planted.cli import options as shared
from planted.cli.answering import Answer, answer, refuse_given
from planted.communities.methods import METHODS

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
@shared.method(METHODS)
@click.option("--check", metavar="FILE", help="Judge another tool's partition: a table of nodes and groups.")
@click.option("--truth", metavar="FILE", help="Compare the groups with a table of nodes and known labels.")
@shared.outputs("each node's group", ", .graphml, .gexf")
@shared.graph_reading
@shared.solving
def communities(file: str, **options: Any) -> None:
    """Find the groups in the graph in FILE, and say whether noise could have made them.

    FILE is an edge list or an adjacency matrix, in any usual format, or - for standard input.
    """
    if options["check"]:
        refuse_given([*FINDING, "known", "truth", "output", "report"], "--check judges a given partition")

    def solve() -> Answer:
        from planted.io.labels import read_labels

        graph, notices = planted.read_graph(file, **shared.picked(options, shared.READING)), list[str]()
        check, truth, known = (
            options[name] and read_labels(options[name], graph.nodes, notices, encoding=options["encoding"])
            for name in ("check", "truth", "known")
        )
        if check:
            return Answer(
                graph, planted.communities.assess(graph, check, **shared.picked(options, shared.SOLVING)), notices
            )
        result = planted.communities.recover(graph, known=known, **shared.picked(options, FINDING + shared.SOLVING))
        return Answer(graph, result, notices, comparison=result.compare(truth) if truth else None, decimals=4)

    answer([file, options["truth"], options["known"]], options, solve)
