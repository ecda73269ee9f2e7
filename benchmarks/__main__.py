"""Run benchmarks and print their tables."""

import importlib
import pkgutil
import re
from pathlib import Path

import click

from benchmarks import harness

for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if module.name != "__main__":
        importlib.import_module(f"benchmarks.{module.name}")  # Importing registers its benchmarks.

DOCS = Path(__file__).parent.parent / "docs" / "benchmarks.md"


@click.command()
@click.option("--data", type=click.Path(path_type=Path), help="The folder of public data sets.")
@click.option("--update", is_flag=True, help="Also put the tables into docs/benchmarks.md.")
@click.argument("names", nargs=-1, type=click.Choice(list(harness.BENCHMARKS)))
def main(data: Path | None, update: bool, names: tuple[str, ...]) -> None:
    """Run the benchmarks with these NAMES, or all of them."""
    for name in names or harness.BENCHMARKS:
        click.echo(f"\n## {name}\n")
        try:
            table = harness.run(name, data)
        except harness.NoData as missing:
            click.echo(f"Skipped: {missing}")
            continue
        click.echo(table)
        if update:
            opening, table = re.escape(f"<!-- {name} -->\n"), table.replace("\\", "\\\\")
            DOCS.write_text(re.sub(rf"({opening})(\|.*\n)*", rf"\g<1>{table}\n", DOCS.read_text()))


if __name__ == "__main__":
    main()
