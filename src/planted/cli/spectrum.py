"""`planted spectrum`: the eigenvalues of a graph's operators."""

from typing import Any

import click

import planted
from planted.cli import options as shared
from planted.cli.answering import Answer, answer, check_outputs


@click.command(short_help="Compute a graph's spectrum, beside the bulk of noise.")
@click.argument("file")
@click.option(
    "--operator",
    default="nonbacktracking",
    metavar="NAME",
    help="One of nonbacktracking, adjacency, laplacian, normalized-laplacian, bethe-hessian.",
)
@click.option("--method", default="auto", metavar="NAME", help="dense for all of them, or iterative for the outermost.")
@click.option("--count", type=int, default=6, metavar="N", help="How many to compute at each end of a large spectrum.")
@shared.plot
@shared.outputs("the eigenvalues")
@shared.graph_reading
@shared.solving
def spectrum(file: str, plot: str | None, **options: Any) -> None:
    """Compute the eigenvalues of the graph in FILE, and say which lie outside the bulk of noise."""

    def solve() -> Answer:
        if plot is not None:
            check_outputs([file, options["output"], options["report"]], None, planted.report.checked_image(plot))
        graph = planted.read_graph(file, **shared.picked(options, shared.READING))
        chosen = shared.picked(options, ("operator", "method", "count", *shared.SOLVING))
        return Answer(None, planted.communities.spectrum(graph, **chosen))

    found = answer([file], options, solve)
    if plot is not None:
        planted.report.save(planted.report.plot_eigenvalues(found.result), plot)
