"""The entry point: run every cell that has not yet been run."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from planted.core.errors import InputError, whole_number
from planted.core.progress import announce
from planted.core.run import available_cores
from planted.core.words import counted
from planted.io import sweeps
from planted.io.output import check_destination
from planted.io.sources import PathLike
from planted.lab.pools import on_cluster, on_processes
from planted.lab.results import Sweep
from planted.lab.spec import cells_of


def sweep(
    spec: PathLike | Mapping[str, Any],
    output: PathLike | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Sweep:
    """Run a grid of models, adversaries, methods and seeds.

    Args:
        spec: A TOML file, or the same as a mapping. The page on the laboratory gives its keys.
        output: A CSV file for the results. Cells that an earlier run finished are kept, and failed ones run again.
        workers: The number of local processes, by default one for each core.
        scheduler: The address of a Dask scheduler to use instead.
    """
    folders, source = [str(Path.cwd())], None
    if not isinstance(spec, Mapping):
        source, spec = spec, sweeps.read_spec(spec)
        folders.insert(0, str(Path(source).resolve().parent))
    workers = available_cores() if workers is None else whole_number("workers", workers, least=1)
    cells, rows = cells_of(spec, folders), {}
    with ExitStack() as stack:
        if output is not None:
            check_destination(output, source)
            rows = {row["cell"]: row for row in sweeps.read_rows(output, missing_ok=True) if not row["error"]}
            if strangers := rows.keys() - {cell.key for cell in cells}:
                found = counted(len(strangers), "finished cell")
                raise InputError(f"{output} holds {found} of another sweep, which would be lost. Choose another name.")
            record = stack.enter_context(sweeps.journal(output))
        todo = [cell for cell in cells if cell.key not in rows]
        resumed = len(rows)
        for row in on_cluster(todo, folders, scheduler) if scheduler else on_processes(todo, folders, workers):
            rows[row["cell"]] = row
            if output is not None:
                record(row)
            announce(f"{len(rows):,} of {len(cells):,} cells")
    ordered = [rows[cell.key] for cell in cells]
    if output is not None:
        sweeps.write_rows(output, ordered)
    return Sweep(ordered, resumed)
