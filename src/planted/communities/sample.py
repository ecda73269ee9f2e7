"""A random graph with the truth that was planted in it."""

from dataclasses import dataclass, replace

from planted.core.arrays import Array
from planted.graph.graph import Graph


@dataclass(frozen=True, eq=False)
class Sample:
    """Attributes:
    graph: The data.
    truth: Each node's group. A model without groups puts every node in group 0.
    memberships: For overlapping groups, a row of flags for each node. `truth` then holds its first group.
    """

    graph: Graph
    truth: Array
    memberships: Array | None = None

    def with_graph(self, graph: Graph) -> "Sample":
        return replace(self, graph=graph)
