"""The left-right planarity test of de Fraysseix and Rosenstiehl, which also draws the graph.

A depth-first search makes each edge a tree edge or a back edge. The graph is planar if the back edges can be dealt to
the left and the right of the tree without crossing. The libraries for this need a C compiler, or are far slower.
"""

import numpy as np

from planted.core.arrays import Array, spans
from planted.core.jit import inlined, kernel
from planted.parities.embedding import Embedding
from planted.parities.signed import Signed

# A pair holds two runs of back edges that must lie on opposite sides, each by its lowest and its highest edge.
LEFT, RIGHT, LOW, HIGH = 0, 1, 0, 1


def planar_embedding(graph: Signed) -> Embedding | None:
    """Draw a graph in the plane, if that can be done."""
    if graph.n_edges > max(3 * int(np.count_nonzero(graph.strengths)) - 6, 1):
        return None
    tails, parents, heights, lowest, nesting = _orient(*graph.slots)
    heads, starts = graph.first + graph.second - tails, spans(np.bincount(tails, minlength=graph.n_nodes))

    def by_nesting() -> Array:
        return np.argsort(tails.astype(np.int64) * (4 * graph.n_nodes + 4) + nesting, kind="stable")

    # Each edge's side is relative to another's. The extra entry stands for no edge.
    sides, others = np.ones(graph.n_edges + 1, np.int8), np.full(graph.n_edges + 1, -1)
    if not _deal(starts, by_nesting(), tails, heads, parents, heights, lowest, sides, others):
        return None
    others[-1] = -1
    while others.max() >= 0:
        sides, others = sides * sides[others], others[others]
    nesting *= sides[:-1]
    leaving = 2 * np.arange(graph.n_edges) + (tails != graph.first)
    turned = _rotate(starts, by_nesting(), leaving, heads, parents, sides)
    return Embedding(turned[np.arange(len(turned)) ^ 1])


@kernel
def _orient(indptr: Array, neighbours: Array, edges: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Return each edge's tail, each node's tree edge and height, and each edge's lowest return and nesting depth."""
    size, count, cursors = len(indptr) - 1, len(edges) // 2, indptr.copy()
    tails, parents, heights = np.full(count, -1, np.int32), np.full(size, -1), np.full(size, -1)
    lowest, second, nesting = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    for root in range(size):
        node = root if heights[root] < 0 else -1
        heights[root] = max(heights[root], 0)
        while node >= 0:
            if cursors[node] == indptr[node + 1]:
                edge = parents[node]
                if edge < 0:
                    break
                node = tails[edge]
            else:
                edge, other = edges[cursors[node]], neighbours[cursors[node]]
                cursors[node] += 1
                if tails[edge] >= 0:
                    continue
                tails[edge], lowest[edge], second[edge] = node, heights[node], heights[node]
                if heights[other] < 0:
                    parents[other], heights[other], node = edge, heights[node] + 1, other
                    continue
                lowest[edge] = heights[other]
            nesting[edge], above = 2 * lowest[edge] + (second[edge] < heights[node]), parents[node]
            if above >= 0:
                runner = max(lowest[edge], lowest[above]) if lowest[edge] != lowest[above] else second[edge]
                second[above], lowest[above] = (
                    min(second[above], second[edge], runner),
                    min(lowest[above], lowest[edge]),
                )
    return tails, parents, heights, lowest, nesting


@kernel
def _deal(
    starts: Array,
    order: Array,
    tails: Array,
    heads: Array,
    parents: Array,
    heights: Array,
    lowest: Array,
    sides: Array,
    others: Array,
) -> bool:
    """Fill in `sides` and `others`. Say whether the constraints can all be met."""
    pairs, top, cursors = np.empty((len(tails) + 1, 2, 2), np.int64), 0, starts.copy()
    bottoms, deepest = np.empty(len(tails), np.int64), np.empty(len(tails), np.int64)
    for root in range(len(parents)):
        node = root if parents[root] < 0 else -1
        while node >= 0:
            if cursors[node] == starts[node + 1]:
                edge = parents[node]
                if edge < 0:
                    break
                node = tails[edge]
                top = _trim(pairs, top, edge, node, heights[node], heads, lowest, sides, others)
            else:
                edge = order[cursors[node]]
                cursors[node], bottoms[edge] = cursors[node] + 1, top
                if parents[heads[edge]] == edge:
                    node = heads[edge]
                    continue
                pairs[top, LEFT], pairs[top, RIGHT], deepest[edge], top = -1, edge, edge, top + 1
            if lowest[edge] < heights[node]:
                above = parents[node]
                if edge == order[starts[node]]:
                    deepest[above] = deepest[edge]
                    continue
                top = _constrain(pairs, top, bottoms[edge], lowest[edge], lowest[above], deepest[above], lowest, others)
                if top < 0:
                    return False
    return True


@inlined
def _append(pairs: Array, side: int, top: int, own: int, others: Array) -> None:
    """Put a run of the pair at `top` under one of the pair that is being built, which is the last."""
    if pairs[top, own, LOW] >= 0:
        if pairs[-1, side, LOW] < 0:
            pairs[-1, side, HIGH] = pairs[top, own, HIGH]
        else:
            others[pairs[-1, side, LOW]] = pairs[top, own, HIGH]
        pairs[-1, side, LOW] = pairs[top, own, LOW]


@kernel
def _constrain(
    pairs: Array, top: int, bottom: int, own: int, floor: int, deepest: int, lowest: Array, others: Array
) -> int:
    """Put an edge's returns on one side, and its siblings' higher ones on the other. Return the new top, or −1."""
    pairs[-1] = -1
    while top > bottom:
        top -= 1
        side = LEFT if pairs[top, LEFT, LOW] >= 0 else RIGHT
        if pairs[top, 1 - side, LOW] >= 0:
            return -1
        if lowest[pairs[top, side, LOW]] > floor:
            _append(pairs, RIGHT, top, side, others)
        else:
            others[pairs[top, side, LOW]] = deepest
    while top:
        left, right = pairs[top - 1, LEFT, HIGH], pairs[top - 1, RIGHT, HIGH]
        crossing = left >= 0 and lowest[left] > own, right >= 0 and lowest[right] > own
        if crossing[0] == crossing[1]:
            if crossing[0]:
                return -1
            break
        top, side = top - 1, LEFT if crossing[0] else RIGHT
        _append(pairs, RIGHT, top, 1 - side, others)
        _append(pairs, LEFT, top, side, others)
    for side in LEFT, RIGHT:
        pairs[top, side, LOW], pairs[top, side, HIGH] = pairs[-1, side, LOW], pairs[-1, side, HIGH]
    return top + (max(pairs[top, LEFT, LOW], pairs[top, RIGHT, LOW]) >= 0)


@kernel
def _trim(
    pairs: Array, top: int, edge: int, node: int, height: int, heads: Array, lowest: Array, sides: Array, others: Array
) -> int:
    """Drop the back edges that end at a tree edge's tail, and give it the side of its highest other return."""
    while top:
        left, right = pairs[top - 1, LEFT, LOW], pairs[top - 1, RIGHT, LOW]
        if (left >= 0 and lowest[left] < height) or (right >= 0 and lowest[right] < height):
            break
        top -= 1
        sides[left] = -1 if left >= 0 else 1
    for side in range(2 if top else 0):
        while pairs[top - 1, side, HIGH] >= 0 and heads[pairs[top - 1, side, HIGH]] == node:
            pairs[top - 1, side, HIGH] = others[pairs[top - 1, side, HIGH]]
        low = pairs[top - 1, side, LOW]
        if pairs[top - 1, side, HIGH] < 0 <= low:
            others[low], sides[low], pairs[top - 1, side, LOW] = pairs[top - 1, 1 - side, LOW], -1, -1
    if lowest[edge] < height:
        left, right = pairs[top - 1, LEFT, HIGH], pairs[top - 1, RIGHT, HIGH]
        others[edge] = left if left >= 0 and (right < 0 or lowest[left] > lowest[right]) else right
    return top


@inlined
def _insert(turned: Array, before: Array, arc: int, after: int) -> None:
    turned[arc], before[arc] = turned[after], after
    before[turned[after]] = arc
    turned[after] = arc


@kernel
def _rotate(starts: Array, order: Array, leaving: Array, heads: Array, parents: Array, sides: Array) -> Array:
    """Return the next arc round each arc's tail. A back edge comes in beside the tree edge that it returns along."""
    turned, before, cursors = np.arange(2 * len(order)), np.arange(2 * len(order)), starts.copy()
    leftmost, current, tails = np.empty_like(parents), np.empty_like(parents), np.empty_like(parents)
    for node in range(len(parents)):
        last = leaving[parents[node]] ^ 1 if parents[node] >= 0 else -1
        for at in range(starts[node], starts[node + 1]):
            if last >= 0:
                _insert(turned, before, leaving[order[at]], last)
            last = leaving[order[at]]
    for root in range(len(parents)):
        node, tails[root] = (root, -1) if parents[root] < 0 else (-1, tails[root])
        while node >= 0:
            if cursors[node] == starts[node + 1]:
                node = tails[node]
                continue
            edge = order[cursors[node]]
            cursors[node], head, arc = cursors[node] + 1, heads[edge], leaving[edge]
            if parents[head] == edge:
                leftmost[node], current[node], tails[head], node = arc, arc, node, head
            elif sides[edge] > 0:
                _insert(turned, before, arc ^ 1, current[head])
            else:
                _insert(turned, before, arc ^ 1, before[leftmost[head]])
                leftmost[head] = arc ^ 1
    return turned.astype(np.int32)
