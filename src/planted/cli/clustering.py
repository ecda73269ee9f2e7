"""`planted kmeans` and `planted kmedian`: cluster the rows of a table."""

from typing import Any

import click

import planted
from planted.cli import inputs
from planted.cli import options as shared
from planted.cli.answering import Answer, answer, refuse_given
from planted.clustering.methods import MEDIAN_METHODS, METHODS
from planted.core.errors import InputError


@click.command(short_help="Cluster a table's rows by k-means, with a bound on how much better any could be.")
@click.argument("file")
@click.option("-k", "k", type=int, metavar="K", help="The number of clusters. By default it is chosen.")
@click.option("--check", metavar="FILE", help="Bound the gap of another tool's clustering: a label for each row.")
@shared.method(METHODS)
@shared.proving
@shared.outputs("the table with a cluster column")
@shared.point_reading
@shared.solving
def kmeans(file: str, k: int | None, check: str | None, **options: Any) -> None:
    """Cluster the rows of the table in FILE, so as to minimise the squared distances to the clusters' means."""
    if check:
        refuse_given(["k"], "--check takes the clusters as they are")

    def solve() -> Answer:
        from planted.io.records import read_row_labels

        records, points, reading = inputs.read_points(file, options)
        if check:
            result = planted.clustering.certify(
                points, read_row_labels(check, reading, len(points)), **shared.picked(options, shared.PROVING)
            )
        else:
            result = planted.clustering.kmeans(points, k, **shared.picked(options, shared.PROVING))
        return Answer(points, result, reading.notices, lambda: records.with_columns({"cluster": result.labels}))

    answer([file, check], options, solve)


@click.command(short_help="Choose k of a table's rows as centres, with a bound.")
@click.argument("file")
@click.option("-k", "k", type=int, metavar="K", help="The number of clusters. An OR-Library file has its own.")
@click.option(
    "--metric", default="euclidean", metavar="NAME", help='One of SciPy\'s, or "precomputed" for a distance matrix.'
)
@shared.method(MEDIAN_METHODS)
@shared.proving
@shared.outputs("the table with a cluster column")
@shared.point_reading
@shared.solving
def kmedian(file: str, k: int | None, metric: str, **options: Any) -> None:
    """Choose the medoids of the rows in FILE: a table of points, a distance matrix, or an OR-Library file."""

    def solve() -> Answer:
        import numpy as np

        from planted.io.or_library import read_medians
        from planted.io.sources import blaming, read_bytes

        with blaming(file):
            given = read_medians(data := read_bytes(file))
        records, points, reading = (
            (None, given[0], inputs.reading(options)) if given else inputs.read_points(file, options, data)
        )
        if k is None and not given:
            raise InputError("give the number of clusters with -k.")
        distances = bool(given) or metric.lower() == "precomputed"
        if distances and options["standardize"]:
            raise InputError("--standardize applies to points, and these are distances.")
        result = planted.clustering.kmedian(
            points,
            given[1] if given and k is None else k or 0,
            "precomputed" if distances else metric,
            **shared.picked(options, shared.PROVING),
        )
        added = {"cluster": result.labels, "medoid": np.isin(np.arange(len(points)), result.medoids).astype(np.int8)}
        return Answer(
            points,
            result,
            reading.notices,
            lambda: records.with_columns(added) if records else {"node": np.arange(len(points)) + 1} | added,
        )

    answer([file], options, solve)
