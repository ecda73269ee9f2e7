"""Judging a partition that came from somewhere else."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from planted.communities.fit import Fit
from planted.communities.methods import METHODS
from planted.communities.partition import Partition
from planted.communities.preparation import prepare
from planted.communities.problem import Problem
from planted.communities.result import GroupEvidence
from planted.communities.significance import Verdict, by_description, judge, sure_gain
from planted.core.arrays import Seed
from planted.core.errors import InputError
from planted.core.result import LEVEL, Result
from planted.core.run import Run
from planted.core.words import counted
from planted.graph.conversion import as_graph
from planted.graph.labellings import encode_labels
from planted.numerics.agreement import Agreement

# Any partition computed from a graph leans a little towards its structure. To follow that structure, at least this
# part of the partition's information must be about it.
LEAST_AGREEMENT = 0.05


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Assessment(Result):
    """A verdict on a given partition.

    Attributes:
        k: Its number of groups.
        found_k: The number of significant groups that `recover` finds. 1 means none.
        agreement: The part of its information that those groups explain, beyond chance.
    """

    k: int
    found_k: int
    agreement: float
    evidence: GroupEvidence

    def summary(self) -> str:
        given = f"The {counted(self.k, 'given group')}"
        if self.evidence.significant:
            return f"{given} agree with real structure in the graph.\n{self.evidence.strength()}"
        if self.found_k == 1:
            return f"{given} could be chance: no groups stand out from a random graph with the same degrees."
        return f"{given} could be chance: the graph has {self.found_k:,} significant groups, and they are not these."


def assess(
    graph: Any,
    labels: Any,
    *,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Assessment:
    """Say whether a partition, from any tool, agrees with structure that is itself significant.

    Args:
        graph: As for `recover`.
        labels: A label for each node in order, a mapping from names to labels, or a list of sets of nodes.
        method: How the graph's own groups are found, to compare with.
    """
    chosen = METHODS.find(method)
    with Run(rng, workers, time_limit) as run:
        prepared = prepare(as_graph(graph), run, sided=False)
        codes = encode_labels(labels, prepared.graph.nodes)[0][prepared.positions]
        if (unlabelled := codes < 0).all():
            raise InputError("labels gives no label to any node with edges.")
        if unlabelled.any():
            run.notices.append(f"Counted {counted(int(unlabelled.sum()), 'node')} without a label as one more group.")
        problem = Problem(prepared.network, run)
        given = problem.partition(codes + 1)
        found = METHODS.load(chosen)(problem, None)
        structure = found.verdict or judge(problem, found.partition)
        found = found if structure.significant else Fit.single_group(problem)
        agreement, follows = follows_structure(given, found.partition)
        verdict = by_description(sure_gain(problem, given))
        if not verdict.significant:
            verdict = structure if follows else Verdict(1.0, structure.test)
        accuracy = Agreement.of(given.labels, found.labels).accuracy * found.chance_of(np.arange(found.k)).mean()
        evidence = GroupEvidence.of(verdict, given, float(accuracy))
        return Assessment(
            k=given.k,
            found_k=found.k,
            agreement=agreement,
            evidence=evidence,
            **run.report(chosen.name, prepared.graph.notices),
        )


def follows_structure(given: Partition, found: Partition) -> tuple[float, bool]:
    """Return the part of a partition's information that the found groups explain, and whether that is enough."""
    if given.k == 1 or found.k == 1:
        return 0.0, False
    agreement = Agreement.of(given.labels, found.labels)
    excess = agreement.information - agreement.by_chance
    freedom = (given.k - 1) * (found.k - 1)
    # The G-test, centred on its exact mean, which sparse tables move away from the degrees of freedom.
    unlikely = special.chdtrc(freedom, freedom + 2 * len(given.labels) * excess) <= LEVEL
    part = max(excess / max(given.entropy, found.entropy / 2), 0.0)  # A speck beside the rest explains nothing.
    return part, bool(unlikely and part >= LEAST_AGREEMENT)
