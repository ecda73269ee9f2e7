"""What community detection returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from planted.communities.comparison import Comparison
from planted.communities.partition import Partition
from planted.communities.significance import BY_DESCRIPTION, NOT_TESTED, Verdict
from planted.core.arrays import Array
from planted.core.result import NOT_IN_JSON, Evidence, Result
from planted.core.words import counted

if TYPE_CHECKING:
    import pandas

NOTEBOOK_GROUPS = 10


@dataclass(frozen=True, kw_only=True)
class GroupEvidence(Evidence):
    """Whether a random graph with the same degrees and weights could look like this one.

    Attributes:
        p_value: The chance that it would, allowing for the search. Groups are significant at 0.005 or below.
        test: The test that gave `p_value`: "description length", "spectrum" or "rewiring".
        gain_bits: How much the groups shorten the graph's description. Near the threshold it is negative even for
            significant groups.
        expected_accuracy: The share of the nodes with edges that the fitted model expects to be in the right group.
    """

    p_value: float
    test: str
    gain_bits: float
    expected_accuracy: float

    @classmethod
    def of(cls, verdict: Verdict, partition: Partition, expected_accuracy: float) -> "GroupEvidence":
        # Structure that no partition captures is reported as none.
        lost = partition.k == 1 and verdict.significant
        return cls(
            significant=verdict.significant and not lost,
            p_value=1.0 if lost else verdict.p_value,
            test=verdict.test,
            gain_bits=float(partition.gain / np.log(2)),
            expected_accuracy=expected_accuracy,
        )

    def strength(self) -> str:
        """Say in a sentence how groups that were found or given compare with chance."""
        if not self.significant:
            return "They do not stand out from a random graph with the same degrees, so do not rely on them."
        if self.test == BY_DESCRIPTION and self.gain_bits >= 1:
            strength = "far stronger" if self.gain_bits > 100 else "stronger"
            bits = float(f"{self.gain_bits:.2g}")
            return f"They are {strength} than chance: they shorten the graph's description by {bits:,.0f} bits."
        chance = "p < 1e-9" if self.p_value < 1e-9 else f"p = {self.p_value:.1g}"
        return f"They are stronger than chance ({chance})."


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Communities(Result):
    """Groups of nodes. Arrays follow the input's node order.

    Attributes:
        nodes: The nodes' names.
        labels: Each node's group, numbered from 0, largest first. A node without edges has −1.
        k: The number of groups. 1 means that there are none.
        confidence: The probability that each node is in its group, under the fitted model.
        probabilities: Nodes by groups, sparse: each node's likeliest groups.
        levels: Label arrays from fine to coarse. Level 0 is the default answer.
        n_edges: The number of edges that were used.
    """

    nodes: Array
    labels: Array
    k: int
    confidence: Array
    probabilities: sparse.csr_array = field(metadata=NOT_IN_JSON)
    levels: list[Array]
    n_edges: int
    evidence: GroupEvidence

    @cached_property
    def sizes(self) -> Array:
        """The number of nodes in each group."""
        return np.bincount(self.labels[self.labels >= 0])

    def columns(self) -> dict[str, Array]:
        """Return the table that `-o` writes: a row for each node."""
        return {"node": self.nodes, "group": self.labels, "confidence": self.confidence}

    def to_frame(self) -> "pandas.DataFrame":
        """Return the columns `node`, `group` and `confidence`, and one for each coarser level."""
        import pandas

        levels = {f"level_{at}": level for at, level in enumerate(self.levels) if len(self.levels) > 1}
        nodes = self.nodes.astype(object) if self.nodes.dtype.kind == "T" else self.nodes
        return pandas.DataFrame(self.columns() | {"node": nodes} | levels)

    def compare(self, truth: Any) -> Comparison:
        """Score the groups against known labels: one for each node in order, or a mapping from names."""
        return Comparison.of(truth, self.nodes, self.labels)

    def _table(self) -> list[list[str]]:
        grouped = self.labels >= 0
        confidence = np.bincount(self.labels[grouped], self.confidence[grouped]) / self.sizes
        rows = [["Group", "Nodes", "Mean confidence", "Some members"]]
        for group in range(min(self.k, NOTEBOOK_GROUPS) if self.k > 1 else 0):
            members = ", ".join(map(str, self.nodes[np.flatnonzero(self.labels == group)[:5]]))
            rows.append([str(group), f"{self.sizes[group]:,}", f"{confidence[group]:.2f}", members])
        return rows if self.k > 1 else []

    def summary(self) -> str:
        graph = f"{counted(len(self.nodes), 'node')}, {counted(self.n_edges, 'edge')}."
        if self.k == 1:
            asked = self.evidence.test == NOT_TESTED.test
            verdict = "No groups stand out from a random graph with the same degrees."
            lines = [f"{graph} {'The options leave them all in one group.' if asked else verdict}"]
        else:
            low, high = self.sizes.min(), self.sizes.max()
            sizes = f"{low:,} {'and' if self.k == 2 else 'to'} {high:,} nodes" if low < high else counted(low, "node")
            lines = [f"{graph} Found {self.k:,} groups of {sizes}.", self.evidence.strength()]
            if self.evidence.significant and self.evidence.expected_accuracy < 0.95:
                lines[-1] += (
                    f" The model expects {self.evidence.expected_accuracy:.0%} of the nodes to be in the right one."
                )
        if len(self.levels) > 1:
            counts = (f"level {at} has {level.max() + 1:,}" for at, level in enumerate(self.levels))
            lines.append(f"The groups nest: {', '.join(counts)}.")
        if lone := int((self.labels < 0).sum()):
            lines.append(f"{counted(lone, 'node')} without edges {'is' if lone == 1 else 'are'} in no group.")
        return "\n".join([*lines, self.stop.advice]).strip()
