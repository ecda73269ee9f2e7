"""Reading the order of the neighbours round each node."""

from planted.core.arrays import Array
from planted.io.sources import PathLike
from planted.io.tables import read_table


def read_embedding(path: PathLike, nodes: Array, *, encoding: str | None = None) -> dict[str, list[str]]:
    """Each row has a node, and then one or more of its neighbours. A node's rows follow on from each other."""
    table, around = read_table(path, encoding=encoding), dict[str, list[str]]()
    if table.header is None and table.row(0)[0] not in set(map(str, nodes.tolist())):
        table = table.with_header()
    for node, *others in zip(*(table.text(at).to_pylist() for at in range(table.width)), strict=True):
        around.setdefault((node or "").strip(), []).extend(other.strip() for other in others if other and other.strip())
    return around
