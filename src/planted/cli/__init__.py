"""The `planted` command. Nothing heavy is imported until a subcommand runs, so that help appears at once."""

import click

from planted.cli.communities import communities
from planted.cli.running import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="planted")
def main() -> None:
    """Find the structure hidden in noisy data, and say whether to believe it."""


main.add_command(communities)
