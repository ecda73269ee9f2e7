"""Reading a label for each node, as `-o` and other tools write them."""

import unicodedata
from collections import Counter

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import counted, quoted
from planted.graph.columns import plain
from planted.io.sources import PathLike, blaming, file_name
from planted.io.table import Table
from planted.io.tables import read_table

NODE_WORDS = ("node", "id", "name", "nodeid", "vertex")
LABEL_WORDS = ("group", "community", "cluster", "class", "modularityclass", "membership", "truth", "partition", "label")


def read_labels(path: PathLike, nodes: Array, notices: list[str], *, encoding: str | None = None) -> list[str | None]:
    """Return a label or None for each node, from a table of nodes and labels."""
    table = read_table(path, encoding=encoding)
    names = [str(name) for name in nodes.tolist()]
    with blaming(path):
        if table.width < 2:
            raise InputError("it needs two columns: the node, and its label.")
        if table.header is None and _has_header(table, set(names)):
            table = table.with_header()
        node, label = _columns(table, set(names))
        if table.width > 2 and table.header:
            used = f"{quoted(table.header[node])} and their labels from {quoted(table.header[label])}"
            notices.append(f"{file_name(path)}: read the nodes from {used}.")
        return _matched(table, node, label, names, notices, file_name(path))


def _has_header(table: Table, names: set[str]) -> bool:
    first = table.row(0)
    worded = any(plain(cell) in NODE_WORDS for cell in first) and any(plain(cell) in LABEL_WORDS for cell in first)
    return worded or not names & set(first)


def _columns(table: Table, names: set[str]) -> tuple[int, int]:
    """The nodes are in the column that names most of them. The labels are under a usual word, or in the only other."""
    header = [plain(name) for name in table.header or []]
    columns = [at for at in range(table.width) if not header or header[at] or table.width == 2]
    node = max(columns, key=lambda at: (len(names.intersection(table.sample(at))), -at))
    others = [at for at in columns if at != node]
    worded = [at for word in LABEL_WORDS for at in others if header and header[at] == word]
    if not worded and len(others) != 1:
        raise InputError('it is unclear which column holds the labels. Call that one "group".')
    return node, (worded or others)[0]


def _matched(table: Table, node: int, label: int, names: list[str], notices: list[str], file: str) -> list[str | None]:
    known, strangers = set(names), 0
    found: dict[str, list[str]] = {}
    cells = ([(cell or "").strip() for cell in table.text(column).to_pylist()] for column in (node, label))
    sides = Counter(names)  # The two sides of a bipartite graph may use the same name.
    for row, (name, value) in enumerate(zip(*cells, strict=True)):
        if name not in known and name.startswith("'"):
            name = name[1:]  # The mark that keeps a name from running as a formula.
        if name not in known:
            strangers += 1
        elif value not in ("", "-1", "NA", "NaN", "nan"):
            given = found.setdefault(name, [])
            if len(given) < sides[name]:
                given.append(value)
            elif value not in given:
                raise table.refusal(row, f"the node {quoted(name)} already has the label {quoted(given[0])}.")
    spellings = usual_spellings(Counter(value for values in found.values() for value in values), notices, file)
    if not found:
        raise InputError("it gives a label to none of the graph's nodes. Check that they have the same names.")
    if strangers:
        notices.append(f"{file}: ignored {counted(strangers, 'row')} for nodes that are not in the graph.")
    return [spellings[found[name].pop(0)] if found.get(name) else None for name in names]


def usual_spellings(counts: Counter[str], notices: list[str], file: str) -> dict[str, str]:
    """Map each label to its commonest spelling. In codes of one or two letters, such as A and a, case counts."""
    usual: dict[str, str] = {}
    spellings = {}
    for label, _ in counts.most_common():
        folded = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        spellings[label] = usual.setdefault(folded, label) if len(folded) > 2 else label
    if respelled := [label for label in spellings if spellings[label] != label]:
        more = f", and so for {counted(len(respelled) - 1, 'other spelling')}" if len(respelled) > 1 else ""
        notices.append(f"{file}: read the label {quoted(respelled[0])} as {quoted(spellings[respelled[0]])}{more}.")
    return spellings
