"""Found groups beside known labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import counted, quoted
from planted.graph.labellings import encode_labels
from planted.numerics.agreement import Agreement

SHOWN = 12


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """Scores over the nodes that have both a known label and a group.

    Attributes:
        ami: Adjusted mutual information: 0 by chance, 1 for the same partition.
        accuracy: The share of nodes that agree, under the best one-to-one matching of groups to labels.
        overlap: Accuracy rescaled so that guessing gives 0.
        confusion: Counts, with a row for each of `classes` and a column for each group.
    """

    ami: float
    accuracy: float
    overlap: float
    classes: list[Any]
    confusion: sparse.csr_array

    @classmethod
    def of(cls, truth: Any, nodes: Array, labels: Array) -> "Comparison":
        codes, classes = encode_labels(truth, nodes, "truth")
        both = (codes >= 0) & (labels >= 0)
        if not both.any():
            raise InputError("truth gives no label to any node with edges.")
        agreement = Agreement.of(codes[both], labels[both])
        scores = {name: getattr(agreement, name) for name in ("ami", "accuracy", "overlap")}
        return cls(**scores, classes=classes[: agreement.table.shape[0]], confusion=agreement.table)

    def summary(self) -> str:
        compared = counted(int(self.confusion.sum()), "node")
        lines = [f"Against the known labels of {compared}: AMI {self.ami:.3f}, overlap {self.overlap:.3f}."]
        rows = np.sort(np.argsort(-self.confusion.sum(axis=1), kind="stable")[:SHOWN])
        counts = self.confusion[rows][:, :SHOWN].toarray()
        table = [["label \\ group", *map(str, range(counts.shape[1]))]]
        table += [[quoted(self.classes[row], 20), *map(str, line)] for row, line in zip(rows, counts, strict=True)]
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        lines += ["  ".join([line[0].ljust(first), *map(str.rjust, line[1:], widths)]) for line in table]
        if max(self.confusion.shape) > SHOWN:
            lines.append(f"The table shows at most the {SHOWN} largest labels and groups.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """Return plain values. `confusion` is a [class position, group, count] for each cell that is not 0."""
        cells = self.confusion.tocoo()
        confusion = np.column_stack([cells.row, cells.col, cells.data]).tolist()
        scores = {"ami": self.ami, "accuracy": self.accuracy, "overlap": self.overlap}
        return {**scores, "classes": [str(label) for label in self.classes], "confusion": confusion}
