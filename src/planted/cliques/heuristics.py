"""Searches for a large clique in a graph held as bitsets."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import kernel, unsigned
from planted.numerics.bitsets import bit, count, has, lowest
from planted.numerics.random_bits import below


@kernel
def degrees_within(rows: Array, nodes: Array) -> Array:
    """Return each node's number of neighbours among these nodes."""
    mask, degrees = np.zeros(rows.shape[1], np.uint64), np.zeros(len(nodes), np.int64)
    for node in nodes:
        mask[node >> 6] |= bit(node)
    for at in range(len(nodes)):
        row, total = rows[nodes[at]], 0
        for word in range(len(mask)):
            total += count(row[word] & mask[word])
        degrees[at] = total
    return degrees


def members_of(words: Array) -> Array:
    return np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little"))


def peel(rows: Array, nodes: Array) -> Array:
    """Drop the nodes of least degree until a clique is left (Feige and Ron), and then extend it until it is maximal."""
    clique, lenient = nodes[:0], False
    while len(nodes):
        while (degrees := degrees_within(rows, nodes)).min() < len(nodes) - 1:
            dropped = min(len(nodes) // 8 + 1, np.count_nonzero(degrees < len(nodes) - 1) - 1)
            nodes = nodes[np.argsort(degrees, kind="stable")[dropped:]]
        clique = np.append(clique, nodes)
        if not lenient:  # A few impostors may have survived, and they shut out most of the true members.
            lenient, links = True, np.unpackbits(rows[clique].view(np.uint8), axis=1, bitorder="little").sum(axis=0)
            near = np.argsort(-links[: len(rows)].astype(np.int64), kind="stable")[: 8 * len(clique)]
            nodes, first, clique = near, clique, clique[:0]
            continue
        clique = first if len(clique) < len(first) else clique
        nodes = members_of(np.bitwise_and.reduce(rows[clique]))
    return clique


@kernel
def wander(rows: Array, start: Array, steps: int, state: Array) -> Array:
    """Add a node where one fits, or swap one in, and otherwise force one in. A node that leaves is barred briefly."""
    size = len(rows)
    conflicts, barred = np.zeros(size, np.int32), np.zeros(size, np.int64)
    inside, members, best = np.zeros(size, np.bool_), [start[0]][:0], start.copy()
    options, idle = np.empty((2, size), np.int64), 0
    for step in range(steps):
        adding = swapping = 0
        for node in range(size):
            if conflicts[node] <= 1 and not inside[node] and barred[node] <= step:
                options[0, adding] = options[1, swapping] = node
                adding, swapping = adding + 1 - conflicts[node], swapping + conflicts[node]
        if step < len(start):
            chosen = start[step]
        elif adding or (swapping and idle < 200):
            chosen = options[0, below(state, adding)] if adding else options[1, below(state, swapping)]
        else:
            chosen, idle = below(state, size), 0
        if inside[chosen]:
            continue
        idle += 1
        changed = [node for node in members if not has(rows, chosen, node)]
        members = [node for node in members if has(rows, chosen, node)]
        members.append(chosen)
        changed.append(chosen)
        for node in changed:
            inside[node], barred[node] = node == chosen, step + 3 + below(state, 8)
            for word in range(rows.shape[1]):
                strangers = ~rows[node, word]
                while strangers and 64 * word + lowest(strangers) < size:
                    conflicts[64 * word + lowest(strangers)] += 1 if node == chosen else -1
                    strangers &= strangers - unsigned(1)
        if len(members) > len(best):
            best, idle = np.array(members), 0
    return best
