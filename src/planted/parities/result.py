"""What the search for labels returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from planted.core.arrays import Array
from planted.core.result import Certificate, Evidence, Result
from planted.core.words import counted, figure

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, kw_only=True)
class SignEvidence(Evidence):
    """`p_value` bounds the chance that some labelling would fit as well, if each sign were the toss of a fair coin."""

    p_value: float


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Labelling(Result):
    """A label for each node. Arrays follow the input's node order.

    Attributes:
        nodes: The nodes' names.
        labels: Numbered from 0, largest first, or in the order of `side_labels`.
        k: The number of labels in use.
        value: The weight of the rows, and of any side information, that the labels disagree with.
        total: The weight of them all.
        stage: The step that gave the bound, such as "matching", "sdp", "cycles" or "branching".
        confidence: With `marginals`, the chance that each label is right, given that of its component's reference.
        exact_marginals: Whether those chances are exact, or estimated by sampling.
        noise: With `marginals`, the chance that a row of mean weight is wrong.
        side_labels: With `side`, the name of each label.
    """

    nodes: Array
    labels: Array
    k: int
    value: float
    total: float
    stage: str
    confidence: Array | None = None
    exact_marginals: bool | None = None
    noise: float | None = None
    side_labels: list[Any] | None = None
    certificate: Certificate

    def columns(self) -> dict[str, Array]:
        columns = {"node": self.nodes, "group": self.labels}
        if self.side_labels is not None:
            columns["label"] = np.array([*self.side_labels, *[""] * int(self.labels.max())], object)[self.labels]
        return columns if self.confidence is None else columns | {"confidence": self.confidence}

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.columns() | {"node": self.nodes.astype(object)})

    def summary(self) -> str:
        groups = f"{counted(len(self.nodes), 'node')} in {counted(self.k, 'group')}"
        lines = [f"{groups} disagree with a weight of {figure(self.value)}, out of {figure(self.total)}."]
        lines.append(self.certificate.sentence("labelling", "less"))
        if self.evidence and not self.evidence.significant:
            lines.append("Random signs might fit as well.")
        if self.confidence is not None:
            wrong = np.sum(1 - self.confidence)
            lines.append(f"At a noise of {self.noise:.3g}, these labels have the fewest expected errors: {wrong:,.1f}.")
        return "\n".join([*lines, self.stop.advice]).strip()
