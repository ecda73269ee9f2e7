"""Labels that a user gives for a graph's nodes."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import quoted


def encode_labels(labels: Any, nodes: Array, argument: str = "labels", item: str = "node") -> tuple[Array, list[Any]]:
    """Return a code for each node, −1 where it has no label, and the label that each code stands for.

    `labels` is a sequence in node order, a mapping or pandas Series by node name, or a list of sets of nodes.
    None, NaN and the number −1 mean no label.
    """
    if hasattr(labels, "to_dict") and hasattr(labels, "index"):
        by_position = type(labels.index).__name__ == "RangeIndex" and len(labels) == len(nodes)
        labels = labels.tolist() if by_position and set(labels.index) != set(nodes.tolist()) else labels.to_dict()
    labels = getattr(labels, "membership", labels)  # igraph's clusterings
    if not isinstance(labels, Mapping):
        if not np.iterable(labels) or getattr(labels, "ndim", 1) != 1:
            raise InputError(f"{argument} must be a label for each {item}, or a mapping from {item}s to labels.")
        labels = labels.tolist() if hasattr(labels, "tolist") else list(labels)
        if labels and isinstance(labels[0], Set | list):
            labels = {node: group for group, members in enumerate(labels) for node in members}
    if isinstance(labels, Mapping):
        names = nodes.tolist()
        if strangers := labels.keys() - set(names):
            raise InputError(f"{argument} names {quoted(min(strangers, key=str))}, which is not a {item}.")
        labels = [labels.get(name) for name in names]
    if len(labels) != len(nodes):
        raise InputError(f"{argument} has {len(labels):,} entries, and there are {len(nodes):,} {item}s.")
    found = [label for label in dict.fromkeys(labels) if not _is_missing(label)]
    found.sort(key=lambda label: (0, label, "") if isinstance(label, int | float) else (1, len(str(label)), str(label)))
    codes = {label: code for code, label in enumerate(found)}
    return np.array([codes.get(label, -1) for label in labels], np.int32), found


def _is_missing(label: Any) -> bool:
    return label is None or type(label).__name__ == "NAType" or label != label or label == -1
