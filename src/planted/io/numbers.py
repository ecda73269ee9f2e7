"""Numbers as people write them: with a decimal point or comma, and perhaps separators of thousands."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from planted.core.arrays import Array
from planted.core.words import quoted

_EXPONENT = r"([eE][-+]?\d+)?"
WITH_POINT = rf"[-+]?((\d+|[1-9]\d?\d?(,\d\d\d)+)(\.\d*)?|\.\d+){_EXPONENT}"
WITH_COMMA = rf"[-+]?((\d+|[1-9]\d?\d?(\.\d\d\d)+)(,\d*)?|,\d+){_EXPONENT}"
_SPACED_THOUSANDS = "(\\d)[ '’\u00a0\u202f](\\d\\d\\d)"
_NUMBER = re.compile(f"{WITH_POINT}|{WITH_COMMA}", re.ASCII)


class BadNumber(Exception):
    """A cell that is no number. The table adds where it is."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(re.sub(_SPACED_THOUSANDS, r"\1\2", text.strip().replace("−", "-"))) is not None


def parse_numbers(column: pa.ChunkedArray, decimal: str | None = None) -> Array:
    """Convert a column to float64. One convention serves the whole column; `decimal` settles which."""
    if column.null_count:
        raise BadNumber(pc.index(column.is_null(), True).as_py(), "is missing")
    if not pa.types.is_string(column.type):
        try:
            return column.cast(pa.float64(), safe=False).to_numpy()
        except pa.ArrowException:
            column = column.cast(pa.string())
    if decimal != ",":
        try:
            return column.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            pass
    texts = pc.replace_substring(pc.utf8_trim_whitespace(column), "−", "-")
    for _ in range(2):  # Matches cannot overlap, so one pass takes every other separator.
        texts = pc.replace_substring_regex(texts, _SPACED_THOUSANDS, r"\1\2")
    fits = {
        mark: pc.match_substring_regex(texts, f"^({form})$") for mark, form in ((".", WITH_POINT), (",", WITH_COMMA))
    }
    counts = {mark: pc.sum(fit).as_py() for mark, fit in fits.items()}
    mark = decimal or max(counts, key=counts.__getitem__)
    if counts[mark] < len(texts):
        row = pc.index(fits[mark], False).as_py()
        text = texts[row].as_py()
        mixed = " in the style of the others" if is_number(text) else ""
        raise BadNumber(row, f"{quoted(text)} is not a number{mixed}" if text else "is missing")
    if (
        decimal is None
        and counts["."] == counts[","]
        and (row := pc.index(pc.match_substring(texts, ","), True).as_py()) >= 0
    ):
        raise BadNumber(
            row,
            f"{quoted(texts[row].as_py())} could have a decimal comma or a comma for thousands. "
            "Pass --decimal with , or . to say which mark is the decimal one",
        )
    texts = pc.replace_substring(texts, "," if mark == "." else ".", "")
    return pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy()
