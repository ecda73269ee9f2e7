"""The broadcast model, and the adversary that cuts subtrees."""

from dataclasses import dataclass, replace

import numpy as np

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, positive_number, probability, whole_number
from planted.core.limits import check_graph_size
from planted.trees.tree import Tree
from planted.trees.votes import seen, tally

MOST_DEPTH = 100_000


@dataclass(frozen=True, eq=False)
class Broadcast:
    """A `tree`, and the true label of each of its nodes. `truth[0]` is the root's."""

    tree: Tree
    truth: Array


def broadcast(
    depth: int, *, children: float, flip: float, labels: int = 2, poisson: bool = False, rng: Seed = 0
) -> Broadcast:
    """A tree in which each child copies its parent's label, except with chance `flip`. The last level is observed.

    Each node has this many `children`, or with `poisson` a random number with that mean.
    """
    children, flip, random = positive_number("children", children), probability("flip", flip), generator(rng)
    if children % 1 and not poisson:
        raise InputError(f"children is {children:g}. It must be a whole number, unless poisson is set.")
    if whole_number("depth", depth, least=1) > MOST_DEPTH:
        raise InputError(f"depth is {depth:,}, above the limit of {MOST_DEPTH:,}.")
    check_graph_size(int(np.exp(min(depth * np.log(children), 40))))
    parents, levels = [np.array([-1])], [random.integers(whole_number("labels", labels, least=2), size=1)]
    start = 0
    for _ in range(depth):
        size = len(levels[-1])
        above = np.repeat(np.arange(size), random.poisson(children, size) if poisson else int(children))
        changes = (random.random(len(above)) < flip) * random.integers(1, labels, len(above))
        levels.append((levels[-1][above] + changes) % labels)
        parents.append(start + above)
        start += size
    observed = np.append(np.full(start, -1), levels[-1])
    return Broadcast(Tree(np.concatenate(parents), observed, flip, labels), np.concatenate(levels))


def cut_subtrees(sample: Broadcast, *, recursive: bool = False, rng: Seed = 0) -> Broadcast:
    """Cut off each child that differs from its parent, if its subtree votes for the root's true label.

    Only misleading edges go, so the change looks helpful. With two labels, no such cuts do more harm to the
    majority vote or, with `recursive`, to the recursive one.
    """
    tree, truth = sample.tree, sample.truth
    unwanted = np.where(truth != truth[tree.parents], truth[0], -1)
    gone, ancestors = tally(tree.parents, tree.observed, seen(tree), unwanted, recursive), tree.parents.clip(0)
    while ancestors.any():  # Each round doubles how far down a cut reaches.
        gone, ancestors = gone | gone[ancestors], ancestors[ancestors]
    parents = np.append(-1, (np.cumsum(~gone) - 1)[tree.parents[~gone][1:]])
    return Broadcast(replace(tree, parents=parents, observed=tree.observed[~gone]), truth[~gone])
