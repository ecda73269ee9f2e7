"""`planted sweep`: run a grid of models, adversaries and methods."""

import json

import click

import planted
from planted.cli import options as shared
from planted.cli.answering import check_outputs
from planted.cli.running import in_background


@click.command(short_help="Run methods across a grid of models, beside theory.")
@click.argument("spec")
@click.option("-o", "--output", metavar="FILE.csv", help="Write a row for each cell. The same name resumes a sweep.")
@click.option("--summary", metavar="FILE", help="Write the means, with their 95% intervals.")
@click.option("--score", metavar="NAME", help="The score to summarise and plot. By default the first.")
@shared.plot
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Local processes. They never change the scores.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@shared.as_json
def sweep(
    spec: str,
    output: str | None,
    summary: str | None,
    score: str | None,
    plot: str | None,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Run every cell of the grid in SPEC, a TOML file."""
    check_outputs([spec], summary, output, plot and planted.report.checked_image(plot))
    result = in_background(lambda: planted.lab.sweep(spec, output, workers=workers, scheduler=scheduler))
    if summary is not None:
        from planted.io import writers

        writers.write(summary, writers.Output(result.columns(score)))
    if plot is not None:
        planted.report.save(planted.report.plot_sweep(result, score), plot)
    click.echo(json.dumps(result.to_dict()) if as_json else result.summary(score))
