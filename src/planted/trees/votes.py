"""Passes from the leaves to the root. Each method returns a score for each of the root's labels."""

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.jit import kernel
from planted.trees.tree import Tree


def seen(tree: Tree) -> Array:
    """Return a row for each node, with 1 at its observed label."""
    return (tree.observed[:, None] == np.arange(tree.k)).astype(np.float64)


def majority(tree: Tree) -> Array:
    return seen(tree).sum(axis=0)


def recursive_majority(tree: Tree) -> Array:
    """A node whose children tie abstains."""
    votes = seen(tree)
    tally(tree.parents, tree.observed, votes, np.full(len(votes), -1), True)
    return votes[0]


@kernel
def tally(parents: Array, observed: Array, votes: Array, unwanted: Array, recursive: bool) -> Array:
    """Add up votes towards the root. Cut each node whose subtree votes for its `unwanted` label, and flag those."""
    cut = np.zeros(len(parents), np.bool_)
    for node in range(len(parents) - 1, 0, -1):
        winner, leaders = 0, 1
        for label in range(1, votes.shape[1]):
            if votes[node, label] >= votes[node, winner]:
                winner, leaders = label, 1 if votes[node, label] > votes[node, winner] else leaders + 1
        cut[node] = leaders == 1 and winner == unwanted[node]
        if cut[node] or (recursive and (leaders > 1 or observed[parents[node]] >= 0)):
            continue
        for label in range(votes.shape[1]):
            votes[parents[node], label] += (label == winner) if recursive else votes[node, label]
    return cut


def beliefs(tree: Tree) -> Array:
    """Return the root's posterior."""
    logs = np.where((tree.observed[:, None] < 0) | (seen(tree) > 0), 0.0, -np.inf)
    if not _propagate(tree.parents, logs, 1.0 - tree.flip, tree.flip / (tree.k - 1)):
        raise InputError(f"the observed labels are impossible when flip is {tree.flip:g}.")
    chances = np.exp(logs[0] - logs[0].max())
    return chances / chances.sum()


@kernel
def _propagate(parents: Array, logs: Array, same: float, other: float) -> bool:
    chances = np.empty(logs.shape[1])
    for node in range(len(parents) - 1, 0, -1):
        top = np.max(logs[node])
        if top == -np.inf:
            return False
        for label in range(len(chances)):
            chances[label] = np.exp(logs[node, label] - top)
        total = chances.sum()
        for label in range(len(chances)):
            logs[parents[node], label] += np.log(same * chances[label] + other * (total - chances[label]))
    return bool(np.max(logs[0]) > -np.inf)
