"""The `planted` command. Nothing heavy is imported until a subcommand runs, so that help appears at once."""

import gc

import click

from planted.cli.cliques import biclique, clique
from planted.cli.clustering import kmeans, kmedian
from planted.cli.communities import communities
from planted.cli.completion import complete
from planted.cli.markov import most_likely
from planted.cli.moments import hmm, mixture, topics
from planted.cli.parities import bisect, maxcut, parities
from planted.cli.running import Commands
from planted.cli.sample import sample
from planted.cli.signals import align, decode, sparse
from planted.cli.spectrum import spectrum
from planted.cli.sweep import sweep
from planted.cli.tensors import tensor
from planted.cli.theory import theory


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="planted")
def main() -> None:
    """Find the structure hidden in noisy data, and say whether to believe it."""


COMMANDS = [
    *(communities, spectrum, parities, maxcut, bisect, most_likely, clique, biclique, kmeans, kmedian),
    *(complete, sparse, decode, align, tensor, topics, mixture, hmm, sample, theory, sweep),
]
for command in COMMANDS:
    main.add_command(command)


def program() -> None:
    """Run the command as a process of its own."""
    # The libraries create a great many objects that live to the end. Scanning them again and again is slow.
    gc.set_threshold(200_000)
    try:
        main(prog_name="planted")
    finally:
        gc.freeze()
