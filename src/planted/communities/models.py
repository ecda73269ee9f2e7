"""Random graphs with known groups. Nodes are numbered from 0, and their order says nothing about their groups."""

import numpy as np

from planted.communities.blocks import Blocks, Matrix, Shares, checked_numbers
from planted.communities.sample import Sample
from planted.communities.spiked import spiked_wigner as spiked_wigner
from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, number_from, positive_number, probability, whole_number
from planted.core.limits import check_graph_size, check_memory
from planted.graph import pairs
from planted.graph.graph import Edges, Graph


def _node_count(nodes: int) -> int:
    check_graph_size(whole_number("nodes", nodes, least=2))
    return int(nodes)


def _shuffled_groups(blocks: Blocks, nodes: int, rng: np.random.Generator) -> Array:
    truth = np.repeat(np.arange(blocks.k, dtype=np.int32), blocks.sizes(_node_count(nodes)))
    return rng.permutation(truth) if blocks.k > 1 else truth


def _chances(affinity: Array, nodes: int) -> Array:
    if affinity.max() > nodes * (1 + 1e-9):
        raise InputError(
            f"with {nodes:,} nodes, an edge would have probability {affinity.max() / nodes:.3g}. Ask for more."
        )
    return np.minimum(affinity / nodes, 1)


def _sample(truth: Array, ends: pairs.Pairs, label: Array | None = None) -> Sample:
    return Sample(Graph(np.arange(len(truth)), Edges(*ends, label=label)), truth)


def sbm(
    nodes: int,
    groups: int | None = None,
    *,
    degree: float | None = None,
    snr: float | None = None,
    a: float | None = None,
    b: float | None = None,
    c: float | None = None,
    affinity: Matrix | None = None,
    sizes: Shares | None = None,
    rng: Seed = 0,
) -> Sample:
    """The stochastic block model: by degree and snr, by a, b and c, or by any affinity matrix.

    Two nodes are joined with probability a/n inside a group (c/n inside the second), b/n across, or
    affinity[r][s]/n. Groups can be found when snr is above 1. `sizes` gives their proportions.
    """
    blocks, random = Blocks.of(groups, degree, snr, a, b, c, affinity, sizes), generator(rng)
    truth = _shuffled_groups(blocks, nodes, random)
    return _sample(truth, pairs.in_blocks(truth, _chances(blocks.affinity, nodes), random))


def degree_corrected(
    nodes: int, groups: int = 2, *, degree: float, snr: float, exponent: float = 3.5, rng: Seed = 0
) -> Sample:
    """The block model with power-law degrees. Repeated edges are dropped, which lowers the hubs' degrees.

    Uneven degrees raise the signal by their mean square, which snr allows for: the threshold is still at 1.
    """
    degree, random = positive_number("degree", degree), generator(rng)
    check_graph_size(_node_count(nodes), int(nodes * degree / 2))
    # Quantiles in place of draws keep the mean square the same for every seed.
    weights = ((np.arange(nodes) + 0.5) / nodes) ** (-1 / (number_from("exponent", exponent, 2) - 1))
    weights = random.permutation(weights / weights.mean())
    branching = degree * np.mean(weights**2)
    blocks = Blocks.of(groups, branching, number_from("snr", snr, 0))
    truth, contrast = _shuffled_groups(blocks, nodes, random), np.sqrt(snr / branching)
    parts = [pairs.by_weight(np.arange(nodes), weights, (1 - contrast) * degree * nodes / 2, random)]
    for members in np.split(np.argsort(truth, kind="stable"), np.cumsum(np.bincount(truth))[:-1]):
        parts.append(pairs.by_weight(members, weights[members], contrast * degree * weights[members].sum() / 2, random))
    return _sample(truth, pairs.simple(parts))


def unbalanced(nodes: int, *, share: float, degree: float, snr: float, rng: Seed = 0) -> Sample:
    """Two groups with equal mean degrees, of which the first has this share of the nodes."""
    return sbm(nodes, degree=degree, snr=snr, sizes=[probability("share", share), 1 - share], rng=rng)


def labelled(
    nodes: int,
    groups: int = 2,
    *,
    degree: float,
    snr: float = 0.0,
    inside: Shares = (0.9, 0.1),
    across: Shares = (0.1, 0.9),
    rng: Seed = 0,
) -> Sample:
    """The block model with a label on each edge, drawn by the chances inside groups or those across.

    snr is that of the edges without their labels. The labels are called L0, L1 and so on.
    """
    laws, random = [checked_numbers("inside", inside, 1), checked_numbers("across", across, 1)], generator(rng)
    if len(laws[0]) != len(laws[1]) or not (laws[0].any() and laws[1].any()):
        raise InputError("inside and across must give a chance to each of the same labels.")
    blocks = Blocks.of(groups, degree, snr)
    truth = _shuffled_groups(blocks, nodes, random)
    source, target = pairs.in_blocks(truth, _chances(blocks.affinity, nodes), random)
    draws = random.random(len(source))
    codes = np.where(
        truth[source] == truth[target], *(np.cumsum(law / law.sum())[:-1].searchsorted(draws) for law in laws)
    )
    return _sample(truth, (source, target), np.array([f"L{code}" for code in range(len(laws[0]))], object)[codes])


def overlapping(nodes: int, groups: int = 2, *, shared: int, a: float, b: float = 0.0, rng: Seed = 0) -> Sample:
    """Groups in which `shared` nodes belong to two. An edge has probability (b + a × the groups in common) / n."""
    blocks, random = Blocks.of(whole_number("groups", groups, least=2), a=a, b=b), generator(rng)
    truth = _shuffled_groups(blocks, nodes, random)
    if whole_number("shared", shared, least=0) > nodes:
        raise InputError(f"shared is {shared:,}, and there are only {nodes:,} nodes.")
    _chances(np.array([b + a * (2 if shared else 1)]), nodes)
    check_graph_size(nodes, int(nodes * (b + 4 * a / groups) / 2))
    both = random.permutation(nodes)[:shared]
    second = truth.copy()
    second[both] = (truth[both] + random.integers(1, groups, size=shared)) % groups
    sets, labels = np.unique(np.sort(np.column_stack([truth, second]), axis=1) @ [groups, 1], return_inverse=True)
    check_memory(40 * len(sets) ** 2 + nodes * groups, "this many different overlaps")
    flags = np.eye(groups, dtype=np.bool_)
    kinds = (flags[sets // groups] | flags[sets % groups]).astype(np.float32)
    ends = pairs.in_blocks(labels, (b + a * (kinds @ kinds.T).astype(np.float64)) / nodes, random)
    return Sample(_sample(truth, ends).graph, truth, flags[truth] | flags[second])


def erdos_renyi(nodes: int, *, degree: float, rng: Seed = 0) -> Sample:
    """The random graph in which each two nodes are joined with probability degree / n."""
    return sbm(nodes, affinity=[[positive_number("degree", degree)]], rng=rng)


def regular(nodes: int, *, degree: int, rng: Seed = 0) -> Sample:
    """A random graph in which every node has this degree. It is close to uniform among them, not exactly so."""
    ends = pairs.regular(nodes, whole_number("degree", degree, least=1), generator(rng))
    return _sample(np.zeros(nodes, np.int32), ends)


def barabasi_albert(nodes: int, *, links: int, rng: Seed = 0) -> Sample:
    """Preferential attachment: each new node joins `links` earlier ones. Nodes are numbered by age."""
    nodes, links = _node_count(nodes), whole_number("links", links, least=1)
    if links >= nodes:
        raise InputError(f"links is {links:,}, which needs more than {nodes:,} nodes.")
    check_graph_size(nodes, nodes * links)
    return _sample(np.zeros(nodes, np.int32), pairs.preferential(nodes, links, generator(rng)))
