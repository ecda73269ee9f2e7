"""`planted parities`, `maxcut` and `bisect`: two sides, or more, from a graph."""

from typing import Any

import click

import planted
from planted.cli import options as shared
from planted.cli.answering import Answer, answer, refuse_given
from planted.core.errors import InputError
from planted.cuts.methods import BISECTION_METHODS
from planted.parities.methods import METHODS


@click.command(short_help='Find labels from noisy judgements of "same" or "different".')
@click.argument("file")
@click.option("-k", "k", default="2", metavar="K", help='Use at most K labels, or "free" for any number. By default 2.')
@click.option("--free", is_flag=True, help="The same as -k free.")
@click.option("--signs", is_flag=True, help="Count every row as 1, whatever the size of its weight.")
@click.option("--side", metavar="FILE", help="A table of nodes and their noisy labels.")
@click.option("--side-weight", type=float, default=1.0, metavar="W", help="The weight of each of those labels.")
@click.option("--marginals", is_flag=True, help="Minimise the expected errors, and give each node a confidence.")
@click.option("--noise", type=float, metavar="P", help="How often a row is wrong. By default it is estimated.")
@click.option("--embedding", metavar="FILE", help="Each node's neighbours in order, for a graph on a surface.")
@shared.method(METHODS)
@shared.proving
@shared.outputs("each node's label", ", .graphml, .gexf")
@shared.graph_reading
@shared.solving
def parities(file: str, k: str, free: bool, **options: Any) -> None:
    """Label the nodes in FILE so as to disagree with the least weight of its rows.

    A positive weight says that two nodes have the same label, and a negative one that they differ.
    """
    if free:
        refuse_given(["k"], "--free lets the number of labels vary")
    if not (k.isdecimal() or k.lower() in ("free", "auto", "none")):
        raise InputError(f'k must be a whole number or "free", not {k!r}.')
    if options["unweighted"]:  # To drop the weights whole would drop their signs.
        options |= {"unweighted": False, "signs": True}

    def solve() -> Answer:
        from planted.io.embeddings import read_embedding
        from planted.io.labels import read_labels

        graph, notices, encoding = (
            planted.read_graph(file, **shared.picked(options, shared.READING)),
            list[str](),
            options["encoding"],
        )
        result = planted.parities.recover(
            graph,
            int(k) if k.isdecimal() and not free else None,
            side=options["side"] and read_labels(options["side"], graph.nodes, notices, encoding=encoding),
            embedding=options["embedding"] and read_embedding(options["embedding"], graph.nodes, encoding=encoding),
            **shared.picked(options, ("signs", "side_weight", "marginals", "noise", *shared.PROVING)),
        )
        return Answer(graph, result, notices, decimals=4)

    answer([file, options["side"], options["embedding"]], options, solve)


def _cutting(name: str, function: str, methods: Any, text: str) -> click.Command:
    @click.command(
        name, help=f"{text}\n\nFILE is a graph in any usual format. Weights may be negative.", short_help=text
    )
    @click.argument("file")
    @shared.method(methods)
    @shared.proving
    @shared.outputs("each node's side", ", .graphml, .gexf")
    @shared.graph_reading
    @shared.solving
    def command(file: str, **options: Any) -> None:
        def solve() -> Answer:
            graph = planted.read_graph(file, **shared.picked(options, shared.READING))
            return Answer(graph, getattr(planted.cuts, function)(graph, **shared.picked(options, shared.PROVING)))

        answer([file], options, solve)

    return command


maxcut = _cutting("maxcut", "max_cut", METHODS, "Find the two sides with the most weight between them.")
bisect = _cutting("bisect", "bisect", BISECTION_METHODS, "Find the equal halves with the least weight between them.")
