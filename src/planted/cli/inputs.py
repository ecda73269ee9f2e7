"""From a command's options to its data. The readers load only when they are called."""

from typing import TYPE_CHECKING, Any

from planted.cli.options import picked

if TYPE_CHECKING:
    from planted.core.arrays import Array
    from planted.graph.labelled import Labelled
    from planted.io.records import Reading, Records


def reading(options: dict[str, Any]) -> "Reading":
    from planted.io.records import Reading

    return Reading(**picked(options, ("header", "sheet", "encoding", "decimal")))


def columns(options: dict[str, Any]) -> list[str]:
    return [name.strip() for name in (options.get("columns") or "").split(",") if name.strip()]


def read_points(file: str, options: dict[str, Any], data: bytes | None = None) -> "tuple[Records, Array, Reading]":
    from planted.io.records import read_records

    records = read_records(file, how := reading(options), columns(options), data)
    points = records.values
    if options["standardize"]:
        spread = points.std(axis=0)
        points = (points - points.mean(axis=0)) / (spread + (spread == 0))
    return records, points, how


def read_matrix(file: str, options: dict[str, Any], *, pairs: bool = False) -> "Labelled":
    from planted.io.matrices import read_matrix

    roles = options["row"], options["column"], options["value"]
    return read_matrix(file, reading(options), options["layout"], roles, pairs=pairs)
