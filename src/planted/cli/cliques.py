"""`planted clique` and `planted biclique`: the dense block in a graph or a matrix."""

from typing import Any

import click

import planted
from planted.cli import inputs
from planted.cli import options as shared
from planted.cli.answering import Answer, answer
from planted.cliques.methods import BICLIQUE_METHODS, METHODS


@click.command(short_help="Find the largest clique, and say whether noise could have made it.")
@click.argument("file")
@shared.method(METHODS)
@shared.proving
@shared.outputs("which nodes are members", ", .graphml, .gexf")
@shared.graph_reading
@shared.solving
def clique(file: str, **options: Any) -> None:
    """Find a largest set of nodes, in the graph in FILE, of which every two are joined."""

    def solve() -> Answer:
        graph = planted.read_graph(file, **shared.picked(options, shared.READING))
        return Answer(graph, planted.cliques.clique(graph, **shared.picked(options, shared.PROVING)))

    answer([file], options, solve)


@click.command(short_help="Find a dense block of rows and columns in a 0/1 matrix.")
@click.argument("file")
@click.option("--exact", is_flag=True, help="Find the largest block of all ones, with a bound.")
@click.option("--top", type=int, default=1, metavar="N", help="Find up to N blocks.")
@click.option("--threshold", type=float, metavar="T", help="Count values of T or more as 1, and the rest as 0.")
@shared.method(BICLIQUE_METHODS)
@shared.proving
@shared.outputs("the rows and columns of each block")
@shared.matrix_reading
@shared.solving
def biclique(file: str, **options: Any) -> None:
    """Find the most likely dense block in FILE: a 0/1 matrix, or a list of (row, column) pairs."""

    def solve() -> Answer:
        matrix = inputs.read_matrix(file, options, pairs=True)
        result = planted.cliques.biclique(
            matrix, **shared.picked(options, ("exact", "top", "threshold", *shared.PROVING))
        )
        return Answer(matrix, result, content=result.table)

    answer([file], options, solve)
