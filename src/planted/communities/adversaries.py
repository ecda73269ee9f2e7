"""Monotone adversaries: they only add edges inside groups, and only delete edges across them.

Such changes look helpful, yet they break methods that rely on the graph being random. Each adversary takes a sample
and returns a new one, so they compose.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from planted.communities.sample import Sample
from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, probability, whole_number
from planted.core.limits import check_graph_size
from planted.graph.graph import Edges, Graph


def _members(sample: Sample) -> list[Array]:
    order = np.argsort(sample.truth, kind="stable")
    return np.split(order, np.cumsum(np.bincount(sample.truth))[:-1])


def _changed(sample: Sample, kept: Array | slice, added: list[Array]) -> Sample:
    """Keep some rows, and add the pairs that are new. They get the heaviest weight, and a label from inside a group."""
    graph, old = sample.graph, sample.graph.edges
    pairs = np.unique(np.sort(np.concatenate([np.empty((0, 2), np.int64), *added]), axis=1), axis=0)
    if len(pairs):
        pairs = pairs[graph.adjacency[pairs[:, 0], pairs[:, 1]] == 0]
    source, target = np.append(old.source[kept], pairs[:, 0]), np.append(old.target[kept], pairs[:, 1])
    weight = label = None
    if old.weight is not None:
        weight = np.append(old.weight[kept], np.full(len(pairs), old.weight.max(initial=1)))
    if old.label is not None:
        inside = old.label[sample.truth[old.source] == sample.truth[old.target]]
        label = np.append(old.label[kept], np.resize(inside if len(inside) else old.label, len(pairs)))
    return sample.with_graph(Graph(graph.nodes, Edges(source, target, weight, label)))


def _chosen_sets(sample: Sample, count: int, size: int, rng: Seed) -> list[Array]:
    """Draw sets of nodes, from each group in turn."""
    random, groups = generator(rng), [each for each in _members(sample) if len(each) >= size]
    if not groups:
        raise InputError(f"no group has the {size:,} nodes that this adversary needs. Ask for a smaller size.")
    return [random.choice(groups[at % len(groups)], size, replace=False) for at in range(count)]


def _all_pairs(nodes: Array) -> Array:
    return nodes[np.column_stack(np.triu_indices(len(nodes), 1))]


def add_cliques(sample: Sample, *, count: int = 20, size: int = 10, rng: Seed = 0) -> Sample:
    """Add `count` cliques of `size` nodes, each inside a group."""
    count, size = whole_number("count", count, least=0), whole_number("size", size, least=2)
    check_graph_size(0, count * size * size // 2)
    return _changed(sample, slice(None), [_all_pairs(nodes) for nodes in _chosen_sets(sample, count, size, rng)])


def add_hubs(sample: Sample, *, count: int = 20, degree: int = 100, rng: Seed = 0) -> Sample:
    """Join each of `count` nodes to `degree` others of its group."""
    count, degree = whole_number("count", count, least=0), whole_number("degree", degree, least=1)
    check_graph_size(0, count * degree)
    stars = _chosen_sets(sample, count, degree + 1, rng)
    return _changed(sample, slice(None), [np.column_stack([np.full(degree, star[0]), star[1:]]) for star in stars])


def fill_group(sample: Sample, *, group: int = 0, rng: Seed = 0) -> Sample:
    """Turn a whole group into a clique."""
    groups = _members(sample)
    if whole_number("group", group, least=0) >= len(groups):
        raise InputError(f"group is {group}, and the groups are numbered from 0 to {len(groups) - 1}.")
    check_graph_size(0, len(groups[group]) ** 2 // 2)
    return _changed(sample, slice(None), [_all_pairs(groups[group])])


def delete_across(sample: Sample, *, share: float = 0.3, rng: Seed = 0) -> Sample:
    """Delete each edge across groups with probability `share`."""
    edges = sample.graph.edges
    spared = generator(rng).random(len(edges)) >= probability("share", share)
    return _changed(sample, spared | (sample.truth[edges.source] == sample.truth[edges.target]), [])


def moitra_perry_wein(sample: Sample, *, share: float = 1.0, rng: Seed = 0) -> Sample:
    """The adversary of Moitra, Perry and Wein, which moves the threshold itself.

    A node is good if three of its neighbours have a degree other than 2. Take a node of degree 2 whose neighbours
    are good and both of another group. It tells the two that they agree, and with probability `share` it is cut off.
    """
    links, truth, edges = sample.graph.adjacency != 0, sample.truth, sample.graph.edges
    degrees = np.diff(links.indptr)
    good = links @ (degrees != 2).astype(np.int64) >= 3
    middles = np.flatnonzero(degrees == 2)
    ends = links.indices[links.indptr[middles, None] + np.arange(2)]
    marked = (good[ends] & (truth[ends] != truth[middles, None])).all(axis=1)
    cut = np.zeros(len(truth), np.bool_)
    cut[middles[marked]] = generator(rng).random(marked.sum()) < probability("share", share)
    return _changed(sample, ~(cut[edges.source] | cut[edges.target]), [])


def is_monotone(before: Graph, after: Graph, truth: Array) -> bool:
    """Say whether a change only added weight inside groups, and only removed it across them."""
    if not before.n_nodes == after.n_nodes == len(truth):
        raise InputError("the two graphs and the truth must have the same nodes.")
    change, truth = sparse.coo_array(after.adjacency - before.adjacency), np.asarray(truth)
    inside = truth[change.row] == truth[change.col]
    return bool((np.where(inside, change.data, -change.data) >= 0).all())


ADVERSARIES: dict[str, Callable[..., Sample]] = {
    "cliques": add_cliques,
    "hubs": add_hubs,
    "fill": fill_group,
    "delete": delete_across,
    "mpw": moitra_perry_wein,
}
