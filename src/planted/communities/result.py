"""What community detection returns."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from planted.communities.comparison import Comparison
from planted.communities.partition import Partition
from planted.communities.significance import BY_DESCRIPTION, NOT_TESTED, Verdict
from planted.core.arrays import Array
from planted.core.result import NOT_IN_JSON, Evidence, Result
from planted.core.words import counted, p_text

if TYPE_CHECKING:
    import pandas

NOTEBOOK_GROUPS = 10


@dataclass(frozen=True, kw_only=True)
class GroupEvidence(Evidence):
    """Whether a random graph with the same degrees and weights could look like this one.

    Attributes:
        p_value: The chance that it would, allowing for the search. Groups are significant at 0.005 or below.
        test: The test that gave `p_value`: "description length", "spectrum", "rewiring" or "direction".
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
        return f"They are stronger than chance ({p_text(self.p_value)})."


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
        affinities: The fitted chance of an edge between a node of each group and one of each other. None for more than
            256 groups.
        memberships: With `overlap`, nodes by groups, sparse: the probability of each group that a node belongs to.
        known_labels: With `known`, the label that each of the first groups stands for.
        value: With a `certificate`, the weight of the edges between the two halves.
        n_edges: The number of edges that were used.
        sides: For groups on each side of a bipartite graph, each node's side.
    """

    nodes: Array
    labels: Array
    k: int
    confidence: Array
    probabilities: sparse.csr_array = field(metadata=NOT_IN_JSON)
    levels: list[Array]
    affinities: Array | None
    memberships: sparse.csr_array | None = field(default=None, metadata=NOT_IN_JSON)
    known_labels: list[Any] | None = None
    value: float | None = None
    n_edges: int
    sides: Array | None = None
    evidence: GroupEvidence

    @cached_property
    def sizes(self) -> Array:
        """The number of nodes in each group."""
        return np.bincount(self.labels[self.labels >= 0])

    def columns(self) -> dict[str, Array]:
        """Return the table that `-o` writes: a row for each node."""
        columns = {"node": self.nodes, "group": self.labels, "confidence": self.confidence}
        if self.known_labels is not None:
            names = [*map(str, self.known_labels), *[""] * (self.k + 1 - len(self.known_labels))]
            columns["label"] = np.array(names, object)[self.labels]
        if self.memberships is not None:
            columns["groups"] = np.array([" ".join(map(str, groups)) for groups in self._groups_by_node()], object)
        return columns if self.sides is None else columns | {"side": self.sides}

    def _groups_by_node(self) -> list[list[int]]:
        assert self.memberships is not None
        groups = self.memberships.indices.tolist()
        return [groups[start:stop] for start, stop in pairwise(self.memberships.indptr.tolist())]

    def to_dict(self) -> dict[str, Any]:
        """Return plain values. `memberships` becomes a list of groups for each node."""
        return super().to_dict() | {"memberships": None if self.memberships is None else self._groups_by_node()}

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
            if self.known_labels and not self.evidence.significant:
                lines[-1] = "The edges alone do not show them, so they rest on the known labels."
        if self.sides is not None and self.k > 1:
            second = len(np.unique(self.labels[(self.sides == 1) & (self.labels >= 0)]))
            lines.append(f"The first side has {self.k - second:,} of them, and the second has {second:,}.")
        if self.memberships is not None and self.k > 1:
            shared = int((np.diff(self.memberships.indptr) > 1).sum())
            lines.append(f"{counted(shared, 'node')} {'is' if shared == 1 else 'are'} in more than one group.")
        if self.certificate is not None:
            proof = (
                "which is proved to be the least"
                if self.certificate.optimal
                else f"and none cuts under {self.certificate.bound:,.6g}"
            )
            lines.append(f"Of all splits into equal halves, this one cuts a weight of {self.value:,.6g}, {proof}.")
        if len(self.levels) > 1:
            counts = (f"level {at} has {level.max() + 1:,}" for at, level in enumerate(self.levels))
            lines.append(f"The groups nest: {', '.join(counts)}.")
        if lone := int((self.labels < 0).sum()):
            lines.append(f"{counted(lone, 'node')} without edges {'is' if lone == 1 else 'are'} in no group.")
        return "\n".join([*lines, self.stop.advice]).strip()
