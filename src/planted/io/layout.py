"""Where a table starts among a file's first rows, and what separates its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from planted.graph.columns import named_ends
from planted.io.numbers import is_number

Row = Sequence[str]

SAMPLED_ROWS = 200
MOST_TITLE_ROWS = 20
# In order of preference. Commas come late, because they are also decimal marks and parts of names.
SEPARATORS = "\t;|, "
COMMENT = re.compile(r"\s*(#+|%+|//)(\s|$)")


def split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_width(rows: Iterable[Row]) -> tuple[int, float]:
    """Return the commonest number of cells, and the share of the rows that have it."""
    widths = Counter(len(row) for row in rows if filled(row))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return width, widths[width] / max(widths.total(), 1)


def find_separator(lines: Sequence[str]) -> str:
    """Choose the separator that splits most lines evenly. A space stands for any run of blanks."""
    declared = re.fullmatch(r"sep=(.)", lines[0].strip('"\n'))  # Excel's own hint.
    if declared:
        return declared[1]
    lines = [line for line in lines if not COMMENT.match(line) and line.strip()]
    words = [line.split() for line in lines]
    split, even = {}, {}
    for separator in SEPARATORS:
        rows = words if separator == " " else [row for row in split_rows(lines, separator) if filled(row)]
        width, share = usual_width(rows)
        split[separator] = sum(len(row) > 1 for row in rows) / max(len(rows), 1)
        even[separator] = share if width > 1 else 0
    # Tabs and spaces may be mixed, as archives of numbers and typed files have them.
    mixed = even[" "] > 0.9 and split["\t"] > 0 and usual_width(words)[0] > usual_width(split_rows(lines, "\t"))[0]
    if mixed and (split["\t"] <= 0.5 or all(is_number(word) for row in words[1:] for word in row)):
        return " "
    marks = [mark for mark in SEPARATORS[:-1] if split[mark] >= 0.5]
    if not marks:
        return " " if split[" "] > 0.5 else ","
    return next(mark for mark in marks if even[mark] >= max(even[each] for each in marks) - 0.1)


def find_start(rows: Sequence[Row], separator: str = ",") -> int:
    """Return how many rows of titles, comments and blanks stand above the table."""
    comments = [COMMENT.match(separator.join(row)) is not None and not _is_number_sign(row, separator) for row in rows]
    width, _ = usual_width(row for row, comment in zip(rows, comments, strict=True) if not comment)
    fullest = max((filled(row) for row, comment in zip(rows, comments, strict=True) if not comment), default=0)
    start, titles = 0, 0
    for row, comment in zip(rows, comments, strict=True):
        odd_comment = bool(row) and row[0].startswith(("#", "%")) and len(row) != width
        if not (comment or odd_comment or not filled(row)):
            if filled(row) > 1 or fullest == 1 or titles == MOST_TITLE_ROWS:
                break
            titles += 1
        start += 1
    # A title of several cells, such as "Exported,2024", is known by the gap or the header below it.
    for at in range(start + 1, min(start + MOST_TITLE_ROWS, len(rows))):
        above = [row for row in rows[start:at] if filled(row)]
        if named_ends(above[0]):
            break
        unlike = all(len(row) != width or filled(row) < min(fullest, 3) for row in above)
        header = named_ends(rows[at]) and len(rows[at]) == width and (unlike or not filled(rows[at - 1]))
        wordy = all(len(row) != width and not any(map(is_number, row[:1])) for row in above)
        if header or (wordy and not filled(rows[at - 1]) and filled(rows[at]) > 1):
            return at
    return start


def _is_number_sign(row: Row, separator: str) -> bool:
    """Say whether a row starts with a column called #."""
    return separator != " " and len(row) > 1 and row[0] == "#" and named_ends(row) is not None
