"""Graphs with a planted clique, and matrices with a planted block."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, probability, whole_number
from planted.core.limits import check_graph_size
from planted.graph import pairs
from planted.graph.graph import Edges, Graph


@dataclass(frozen=True, eq=False)
class PlantedClique:
    graph: Graph
    truth: Array  # The members.


@dataclass(frozen=True, eq=False)
class PlantedBlock:
    matrix: sparse.csr_array
    rows: Array
    columns: Array


def _subset(total: int, size: int, rng: np.random.Generator) -> Array:
    check_graph_size(whole_number("the number of nodes", total, least=2))
    if whole_number("the planted size", size, least=0) > total:
        raise InputError(f"{size:,} cannot be planted among {total:,}.")
    return np.sort(rng.choice(total, size, replace=False))


def planted_clique(nodes: int, *, size: int, density: float = 0.5, rng: Seed = 0) -> PlantedClique:
    """A random graph of this density, in which `size` nodes are made a clique."""
    members, density = _subset(nodes, size, random := generator(rng)), probability("density", density)
    ends = pairs.in_blocks(np.isin(np.arange(nodes), members) * 1, np.array([[density, density], [density, 1]]), random)
    return PlantedClique(Graph(np.arange(nodes), Edges(*ends)), members)


def add_decoy(sample: PlantedClique, *, epsilon: float = 0.25, delta: float = 0.4, rng: Seed = 0) -> PlantedClique:
    """For a clique of n nodes, add up to εn² edges that make a few outsiders look busier than any member.

    None of them gets more than δn neighbours in the clique, unless it had them already.
    """
    random, graph, size = generator(rng), sample.graph, len(sample.truth)
    others = np.setdiff1d(np.arange(graph.n_nodes), sample.truth)
    budget, added = int(probability("epsilon", epsilon) * size**2), [np.empty((2, 0), np.int64)]
    for decoy in random.permutation(others):
        known = graph.adjacency.indices[graph.adjacency.indptr[decoy] : graph.adjacency.indptr[decoy + 1]]
        room = max(int(probability("delta", delta) * size) - np.isin(known, sample.truth).sum(), 0)
        inside, outside = (random.permutation(np.setdiff1d(each, [*known, decoy])) for each in (sample.truth, others))
        targets = np.append(inside[:room], outside[: 2 * size])[:budget]
        added.append(np.array([np.full(len(targets), decoy), targets]))
        if not (budget := budget - len(targets)):
            break
    source, target = np.hstack(added)
    ends = pairs.simple([(graph.edges.source, graph.edges.target), (source, target)])
    return PlantedClique(Graph(graph.nodes, Edges(*ends)), sample.truth)


def planted_biclique(
    rows: int, columns: int, *, height: int, width: int, noise: float, kind: str = "xor", rng: Seed = 0
) -> PlantedBlock:
    """A block of ones in a matrix of zeros, and noise of this density.

    "additive" noise only adds ones. "xor" flips entries at random. "barabasi-albert" flips those of a graph in which
    each row picks columns in proportion to their degrees, so that some become hubs.
    """
    random, noise = generator(rng), probability("noise", noise)
    down, across = _subset(rows, height, random), _subset(columns, width, random)
    check_graph_size(rows + columns, int(noise * rows * columns + height * width))
    if kind in ("xor", "additive"):
        source, target = pairs.in_blocks(np.repeat([0, 1], [rows, columns]), noise * (1 - np.eye(2)), random)
        target = target - rows
    elif kind == "barabasi-albert":
        # Pólya's urn, in which each column starts with one ball, is a draw from Dirichlet weights.
        source = np.repeat(np.arange(rows), max(round(noise * columns), 1))
        target = random.choice(columns, len(source), p=random.dirichlet(np.ones(columns)))
    else:
        raise InputError(f'kind must be "xor", "additive" or "barabasi-albert", not {kind!r}.')
    flips = sparse.csr_array((np.ones(len(source), np.bool_), (source, target)), shape=(rows, columns))
    block = sparse.csr_array(
        (np.ones(height * width, np.bool_), (np.repeat(down, width), np.tile(across, height))), shape=flips.shape
    )
    return PlantedBlock((flips + block if kind == "additive" else flips != block).astype(np.int8), down, across)
