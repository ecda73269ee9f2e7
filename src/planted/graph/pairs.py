"""Random pairs of nodes, in time linear in their number. Each function returns the sources and the targets."""

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError, whole_number
from planted.core.jit import kernel, signed
from planted.core.limits import check_graph_size
from planted.numerics import lanes

Pairs = tuple[Array, Array]


def in_blocks(labels: Array, chances: Array, rng: np.random.Generator) -> Pairs:
    """Join each two nodes independently, with the chance that their labels give."""
    sizes = np.bincount(labels, minlength=len(chances))
    expected = sizes @ chances @ sizes / 2
    check_graph_size(len(labels), int(expected))
    members, bounds = np.argsort(labels, kind="stable").astype(np.int32), np.concatenate([[0], np.cumsum(sizes)])
    # Each pair of blocks uses one gap more than its edges. The margin is twelve standard deviations.
    room = int(expected + 12 * np.sqrt(expected) + 50)
    gaps = rng.standard_exponential(room + np.count_nonzero(np.triu(chances)))
    ends = np.empty((2, len(gaps)), np.int32)
    count = _skip(members, bounds, chances, gaps, ends)
    return ends[0, :count], ends[1, :count]


@kernel
def _skip(members: Array, bounds: Array, chances: Array, gaps: Array, ends: Array) -> int:
    """Walk through each block's pairs by geometric gaps (Batagelj and Brandes, 2005)."""
    count = used = 0
    for first in range(len(chances)):
        for second in range(first, len(chances)):
            rows, columns = bounds[first + 1] - bounds[first], bounds[second + 1] - bounds[second]
            if chances[first, second] == 0 or columns == 0:
                continue
            mean_gap = -1 / np.log1p(-chances[first, second]) if chances[first, second] < 1 else 0.0
            row, column = 0, 0 if first == second else -1
            while row < rows and used < len(gaps):
                column += 1 + signed(min(gaps[used] * mean_gap, 1e18))
                used += 1
                if first != second:
                    row, column = (row + column // columns, column % columns) if column >= columns else (row, column)
                while first == second and column >= columns and row < rows:
                    row += 1
                    column += row + 1 - columns
                if row < rows:
                    ends[0, count], ends[1, count] = members[bounds[first] + row], members[bounds[second] + column]
                    count += 1
    return count


def _keys(source: Array, target: Array) -> Array:
    return np.minimum(source, target).astype(np.int64) << 32 | np.maximum(source, target)


def _unpacked(keys: Array) -> Pairs:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def _is_sound(keys: Array) -> Array:
    """Flag the sorted keys that are neither loops nor repeats."""
    return np.append(True, keys[1:] != keys[:-1])[: len(keys)] & (keys >> 32 != keys & 0xFFFFFFFF)


def simple(parts: list[Pairs]) -> Pairs:
    """Drop the loops and repeats from several sets of pairs."""
    keys = np.sort(np.concatenate([_keys(*part) for part in parts]))
    return _unpacked(keys[_is_sound(keys)])


def by_weight(nodes: Array, weights: Array, expected: float, rng: np.random.Generator) -> Pairs:
    """Draw a Poisson number of pairs, with each end in proportion to its weight."""
    count = rng.poisson(expected)
    ends = np.repeat(nodes.astype(np.int32), rng.multinomial(2 * count, weights / weights.sum()))
    rng.shuffle(ends)
    return ends[:count], ends[count:]


def regular(nodes: int, degree: int, rng: np.random.Generator) -> Pairs:
    """Pair the edges' ends at random, then switch each loop or repeat with a random edge."""
    if whole_number("degree", degree, least=0) >= whole_number("nodes", nodes, least=2) or nodes * degree % 2:
        raise InputError(
            f"no graph has {nodes:,} nodes of degree {degree:,}: it needs more nodes, and an even product."
        )
    check_graph_size(nodes, nodes * degree // 2)
    if degree > (nodes - 1) / 2:  # Switches are easy to find only in the sparser of a graph and its complement.
        absent = np.zeros((nodes, nodes), np.bool_)
        absent[regular(nodes, nodes - 1 - degree, rng)] = True
        source, target = np.nonzero(np.triu(~absent, 1))
        return source, target
    while True:
        ends = np.repeat(np.arange(nodes, dtype=np.int32), degree)
        rng.shuffle(ends)
        keys = np.sort(_keys(ends[::2], ends[1::2]))
        sound = _is_sound(keys)
        if (added := _switch(keys, sound, rng)) is not None:
            return _unpacked(np.concatenate([keys[sound], np.array(sorted(added), np.int64)]))


def _switch(keys: Array, sound: Array, rng: np.random.Generator) -> set[int] | None:
    """Return the edges that replace the faulty ones, and unflag those that they use up. None means a dead end."""
    added: set[int] = set()
    for faulty in keys[~sound].tolist():
        for partner in rng.integers(2 * len(keys), size=200).tolist():
            other = divmod(int(keys[partner // 2]), 1 << 32)[:: 1 if partner % 2 else -1]
            pairs = list(zip(divmod(faulty, 1 << 32), other, strict=True))
            new = {min(pair) << 32 | max(pair) for pair in pairs if pair[0] != pair[1]} - added
            places = np.minimum(keys.searchsorted(list(new)), len(keys) - 1)
            if sound[partner // 2] and len(new) == 2 and new.isdisjoint(keys[places].tolist()):
                sound[partner // 2] = False
                added |= new
                break
        else:
            return None
    return added


def preferential(nodes: int, links: int, rng: np.random.Generator) -> Pairs:
    """Start from a star. Each new node then joins `links` earlier ones, in proportion to their degrees."""
    ends = np.empty((nodes - links) * links * 2, np.int32)
    ends[: 2 * links : 2], ends[1 : 2 * links : 2] = links, np.arange(links)
    node, chosen_by = links + 1, np.zeros(nodes, np.int32)
    while node < nodes:
        node = _attach(ends, chosen_by, node, links, rng.random(max(1 << 20, 100 * links)))
    return ends[::2], ends[1::2]


@kernel
def _attach(ends: Array, chosen_by: Array, node: int, links: int, draws: Array) -> int:
    """Attach nodes until the draws run out. Return the next node."""
    start = filled = 2 * links * (node - links)
    for at in range(len(draws)):
        lanes.prefetch(ends, signed(draws[min(at + links, len(draws) - 1)] * (start + 2 * links)))
        other = ends[signed(draws[at] * start)]
        if chosen_by[other] != node:
            chosen_by[other], ends[filled], ends[filled + 1] = node, node, other
            filled += 2
        if filled == start + 2 * links:
            node, start = node + 1, filled
            if node == len(chosen_by):
                break
    for slot in range(start + 1, filled, 2):  # The unfinished node starts again.
        chosen_by[ends[slot]] = 0
    return node
