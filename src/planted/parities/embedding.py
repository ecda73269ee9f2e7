"""A graph drawn on a surface: the order of the edges round each node, and the faces that follow from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.jit import kernel
from planted.parities.signed import Signed


@dataclass(frozen=True, eq=False)
class Embedding:
    """Arc 2e runs along edge e from its first node, and arc 2e + 1 back. `following` is the next arc of each face."""

    following: Array

    @classmethod
    def of(cls, graph: Signed, nodes: Array, neighbours: Array) -> "Embedding":
        """Take rows in which each node's neighbours come in cyclic order. Rows that are no edge are skipped."""
        keys = graph.first.astype(np.int64) * graph.n_nodes + graph.second
        wanted = np.minimum(nodes, neighbours).astype(np.int64) * graph.n_nodes + np.maximum(nodes, neighbours)
        edges = np.minimum(keys.searchsorted(wanted), graph.n_edges - 1)
        real = keys[edges] == wanted
        arcs, nodes = (2 * edges + (nodes > neighbours))[real], nodes[real]
        if not (counts := np.bincount(arcs, minlength=2 * graph.n_edges)).all():
            raise InputError("the embedding must list every neighbour of every node.")
        if counts.max() > 1:
            once = np.sort(np.unique(arcs, return_index=True)[1])
            arcs, nodes = arcs[once], nodes[once]
        order = np.argsort(nodes, kind="stable")
        arcs, starts = arcs[order], np.flatnonzero(np.diff(nodes[order], prepend=-1))
        turned = np.roll(arcs, -1)
        turned[np.append(starts[1:], len(arcs)) - 1] = arcs[starts]
        following = np.empty(len(arcs), np.int32)
        following[arcs ^ 1] = turned
        return cls(following)

    @cached_property
    def faces(self) -> Array:
        """The face of each arc."""
        return _cycles(self.following)

    def genus(self, graph: Signed) -> int:
        linked = graph.strengths > 0
        pieces = np.count_nonzero(np.bincount(graph.components[linked]))
        return int(2 * pieces - linked.sum() + graph.n_edges - (self.faces.max() + 1)) // 2


@kernel
def _cycles(following: Array) -> Array:
    cycles, count = np.full(len(following), -1, np.int32), 0
    for start in range(len(following)):
        arc = start
        while cycles[arc] < 0:
            cycles[arc], arc = count, following[arc]
        count += cycles[start] == count
    return cycles
