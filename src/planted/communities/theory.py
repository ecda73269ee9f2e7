"""When groups can be found, and how well: the thresholds of the block model and of its dense limits.

A block model is given by the keywords of `models.sbm`: degree and snr, or a, b and c, or affinity; groups and sizes.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy import special

from planted.communities.blocks import Blocks
from planted.core.errors import InputError, number_from, probability, whole_number
from planted.trees.theory import population

# Below this share of the nodes, a small group can be found under the Kesten–Stigum threshold, though not quickly.
CRITICAL_SHARE = 1 / 2 - 1 / (2 * 3**0.5)
MOST_SIMULATED_GROUPS = 64


def kesten_stigum(**model: Any) -> float:
    """Return the signal-to-noise ratio λ₂²/λ₁. Fast methods find the groups when it is above 1."""
    return _snr(Blocks.of(**model))


def _snr(blocks: Blocks) -> float:
    roots = np.sqrt(blocks.shares)
    sizes = np.sort(np.abs(np.linalg.eigvalsh(blocks.affinity * np.outer(roots, roots))))
    return float(sizes[-2] ** 2 / sizes[-1]) if blocks.k > 1 and sizes[-1] else 0.0


def exact_recovery(nodes: int, **model: Any) -> float:
    """Return the least Chernoff–Hellinger divergence between two groups, over log n (Abbe and Sandon).

    Above 1, every node can be placed. For two equal groups it is (√a − √b)² / (2 log n).
    """
    blocks = Blocks.of(**model)
    if blocks.k == 1:
        return 0.0
    profiles, least = blocks.affinity * blocks.shares, np.inf
    symmetric = np.ptp(blocks.shares) == 0 and len(np.unique(blocks.affinity[~np.eye(blocks.k, dtype=bool)])) == 1
    for first in range(1 if symmetric and np.ptp(blocks.affinity.diagonal()) == 0 else blocks.k - 1):
        mine, others = profiles[first], profiles[first + 1 :]
        powers = np.linspace(1e-9, 1 - 1e-9, 401 if blocks.k <= MOST_SIMULATED_GROUPS else 3)
        gaps = [(t * mine + (1 - t) * others - mine**t * others ** (1 - t)).sum(axis=1) for t in powers]
        least = min(least, np.max(gaps, axis=0).min())
    return float(least / np.log(whole_number("nodes", nodes, least=2)))


def best_overlap(*, informed: bool = False, **model: Any) -> float:
    """Return the overlap that belief propagation reaches on a large graph, among the nodes with edges.

    It comes from population dynamics, and is good to about 0.01. `informed` starts from the truth, which bounds
    every method, fast or not. Overlap is (k·accuracy − 1)/(k − 1), so with unequal sizes a guess scores above 0.
    """
    blocks = Blocks.of(**model)
    if not 1 < blocks.k <= MOST_SIMULATED_GROUPS:
        raise InputError(f"the best overlap is computed for 2 to {MOST_SIMULATED_GROUPS} groups, not {blocks.k:,}.")
    accuracy = blocks.shares.max()
    if informed or _snr(blocks) > 1 + 1e-9 or _degrees_differ(blocks):
        beliefs = population(blocks.affinity * blocks.shares, blocks.shares, informed=informed, childless=False)
        linked = blocks.shares * -np.expm1(-blocks.degrees)
        accuracy = beliefs.max(axis=2).mean(axis=1) @ linked / linked.sum()
    return float((blocks.k * accuracy - 1) / (blocks.k - 1))


def _degrees_differ(blocks: Blocks) -> bool:
    return bool(np.ptp(blocks.degrees) > 1e-9 * blocks.degrees.max())


def spike(strength: float) -> tuple[float, float]:
    """Return a spiked Wigner matrix's top eigenvalue, and its vector's squared overlap (Baik, Ben Arous and Péché)."""
    strength = max(number_from("strength", strength, 0), 1.0)
    return strength + 1 / strength, 1 - 1 / strength**2


def unbalanced_thresholds(share: float) -> tuple[float, float]:
    """For two groups of equal, large mean degree, return the snr of the spinodal, and that at which recovery starts.

    Both are 1 from `CRITICAL_SHARE` up. They come from the scalar channel y = √γ·x + noise, for x a centred label.
    With q(γ) its overlap and ψ(γ) its free energy, they are the least γ/q and γ²/4ψ (Lelarge and Miolane).
    """
    if not (share := min(probability("share", share), 1 - share)) > 0:
        raise InputError("share must be above 0 and below 1.")
    if share >= CRITICAL_SHARE:
        return 1.0, 1.0
    prior, values = np.array([share, 1 - share]), np.array([1 - share, -share]) / np.sqrt(share * (1 - share))
    noise, weights = special.roots_hermitenorm(120)
    gains = share * np.geomspace(1e-2, 200, 1500)
    gain = gains[:, None, None, None]
    seen = np.sqrt(gain) * noise[:, None, None] + gain * values[:, None]
    logs = np.log(prior) + seen * values - gain * values**2 / 2
    chances = np.outer(weights / weights.sum(), prior)
    energy = (special.logsumexp(logs, axis=3) * chances).sum(axis=(1, 2))
    overlap = ((special.softmax(logs, axis=3) @ values) ** 2 * chances).sum(axis=(1, 2))
    return min(float((gains / overlap).min()), 1.0), min(float((gains**2 / (4 * energy)).min()), 1.0)


@dataclass(frozen=True)
class Outlook:
    """What theory expects of a block model. The thresholds are limits for large graphs.

    Attributes:
        region: "easy", "hard" (possible, but no fast method is known), "impossible", or "open" (no fast method is
            known, and theory does not say whether a slow one exists).
        snr: The Kesten–Stigum ratio.
        best_overlap: What belief propagation reaches. None past 64 groups.
        exact_recovery: With a size, the ratio that must be above 1 for every node to be placed.
        borderline: With a size, whether snr is so near 1 that single graphs fall on either side.
    """

    region: str
    groups: int
    degree: float
    snr: float
    degrees_differ: bool
    best_overlap: float | None
    nodes: int | None
    exact_recovery: float | None
    borderline: bool

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def summary(self) -> str:
        ratio = f"The signal-to-noise ratio is {self.snr:.3g}, and the Kesten–Stigum threshold is 1."
        verdict = {
            "easy": "Yes: the groups are detectable.",
            "hard": "Not in practice: the graph holds enough to find the groups, but no fast method is known.",
            "open": "Not in practice: no fast method is known, and theory does not say whether a slow one exists.",
            "impossible": "No: no method can tell the groups apart better than a guess.",
        }[self.region]
        lines = [verdict, ratio]
        if self.degrees_differ and self.snr <= 1:
            lines.append("The groups differ in mean degree, which shows them even below it.")
        elif 0 < self.snr <= 1:
            lines.append(f"In the same proportions, it would take a mean degree above {self.degree / self.snr:.3g}.")
        if self.borderline:
            lines.append(f"With {self.nodes:,} nodes the threshold is blurred, and a graph may fall on either side.")
        if self.region == "easy" and self.best_overlap is not None:
            accuracy = (self.best_overlap * (self.groups - 1) + 1) / self.groups
            lines.append(f"The best overlap is about {self.best_overlap:.2f}: {accuracy:.0%} of the nodes with edges.")
        if self.exact_recovery is not None and self.region == "easy":
            able = "Every node can be placed" if self.exact_recovery > 1 else "Some nodes will be misplaced"
            lines.append(f"{able}: the exact-recovery ratio is {self.exact_recovery:.3g}, and its threshold is 1.")
        return "\n".join(lines)


def outlook(nodes: int | None = None, **model: Any) -> Outlook:
    """Answer "is this detectable at my size and degree?"."""
    blocks = Blocks.of(**model)
    if blocks.k == 1:
        raise InputError("a model with one group has nothing to detect. Ask for 2 or more.")
    snr = _snr(blocks)
    return Outlook(
        region=_region(blocks, snr),
        groups=blocks.k,
        degree=float(blocks.degrees @ blocks.shares),
        snr=snr,
        degrees_differ=_degrees_differ(blocks),
        best_overlap=best_overlap(**model) if blocks.k <= MOST_SIMULATED_GROUPS else None,
        nodes=nodes,
        exact_recovery=None if nodes is None else exact_recovery(nodes, **model),
        # A spike parts from the bulk over a window of n^(−1/3) in its strength, which is the root of snr.
        borderline=nodes is not None and abs(snr**0.5 - 1) < 2 * (nodes / (blocks.k - 1)) ** (-1 / 3),
    )


def _region(blocks: Blocks, snr: float) -> str:
    if snr > 1 + 1e-9 or _degrees_differ(blocks):
        return "easy"
    if blocks.k == 2 and snr <= unbalanced_thresholds(blocks.shares[0])[1] + 1e-9:
        return "impossible"
    if blocks.k > MOST_SIMULATED_GROUPS:
        return "open"
    # If even the truth at a distance says nothing about a node, then the graph alone cannot.
    beliefs = population(blocks.affinity * blocks.shares, blocks.shares, depth=200)
    if np.abs(beliefs / blocks.shares - 1).mean() < 0.02:
        return "impossible"
    return "hard" if blocks.k == 2 else "open"
