"""Would a random graph with the same degrees and weights look as structured as this one?

Two tests share the error rate. Description length sees strong groups, however many. The spectrum sees groups down to
the threshold, where no partition shortens the description.
"""

from dataclasses import dataclass

import numpy as np

from planted.communities.couplings import bethe_operator
from planted.communities.partition import Partition
from planted.communities.problem import Problem
from planted.communities.rewiring import Rewiring
from planted.core.result import LEVEL
from planted.numerics.lanczos import Lanczos

# The description-length test is so cautious that it needs only this part of the error rate.
DESCRIPTION_PART = 0.1
# Up to this many edges, the spectrum is compared with rewired graphs, because no limit law holds yet.
MOST_REWIRED_EDGES = 1500
REWIRING_BATCHES = (31, 96, 384, 488, 1000)
REWIRING_STEPS = 40
# Rewiring stops once this many random graphs have matched the real one (Besag and Clifford, 1991).
ENOUGH_MATCHES = 6


@dataclass(frozen=True)
class Verdict:
    p_value: float
    test: str

    @property
    def significant(self) -> bool:
        return self.p_value <= LEVEL


BY_DESCRIPTION = "description length"
NOT_TESTED = Verdict(1.0, "none")


def judge(problem: Problem, partition: Partition) -> Verdict:
    """Test a network, given the best partition that was found for it."""
    verdict = by_description(sure_gain(problem, partition))
    return verdict if verdict.significant else min(by_spectrum(problem), verdict, key=lambda each: each.p_value)


def sure_gain(problem: Problem, partition: Partition) -> float:
    """Return the nats that a partition saves beyond what degrees, or a bipartite graph's sides, explain."""
    if partition.gain <= 0 or (problem.network.sides is not None and partition.inside < partition.by_chance):
        return 0.0
    return partition.sure_gain(problem.null)


def by_description(gain: float) -> Verdict:
    """Test a partition's gain in nats. Noise allows a code to save b bits with chance at most 2^−b."""
    return Verdict(min(float(np.exp(-max(gain, 0))) / DESCRIPTION_PART, 1.0), BY_DESCRIPTION)


def by_spectrum(problem: Problem) -> Verdict:
    """Test the eigenvalue that stands out most, allowing for the choice among ends and views."""
    choices = 2 * len(problem.views) / (1 - DESCRIPTION_PART)
    if problem.network.n_edges <= MOST_REWIRED_EDGES:
        return Verdict(min(choices * _rewired_tail(problem, choices), 1.0), "rewiring")
    spectrum = problem.spectrum
    tail = float(spectrum.outliers().tails.min()) if spectrum.radius > 1 else 1.0
    return Verdict(min(choices * tail, 1.0), "spectrum")


def _rewired_tail(problem: Problem, choices: float) -> float:
    run, spectrum = problem.run, problem.spectrum
    chain = Rewiring(problem.network, run.rng)
    matches, drawn = np.zeros(2), 0
    steps = min(REWIRING_STEPS, problem.network.n_nodes)
    batches = list(REWIRING_BATCHES)
    while sum(batches) < choices / LEVEL:  # Fewer graphs could never reach the level.
        batches.append(batches[-1])
    for batch in run.steps("rewiring", len(batches)):
        graphs = chain.sample(batches[batch])
        lanczos = Lanczos(bethe_operator(graphs, spectrum.scores, problem.classes, run), run)
        lanczos.advance(steps)
        # The allowance covers rounding, and the steps that the real graph's probe had beyond these.
        lower, higher = (
            lanczos.count_above(spectrum.bottom + 1e-3) < steps,
            lanczos.count_above(spectrum.top - 1e-3) > 0,
        )
        matches += lower.sum(), higher.sum()
        drawn += batches[batch]
        if matches.min() >= ENOUGH_MATCHES or (matches.min() == 0 and choices / drawn < LEVEL / 2):
            break
    return float(matches.min() + 1) / (drawn + 1)
