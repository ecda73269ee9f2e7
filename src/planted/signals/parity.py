"""Kernels for one frame of a parity-check code. Slots run through each check's bits in turn."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import inlined, kernel, unsigned

SUREST = 1 - 1e-13
PENALTY, OVER_RELAXATION = 1.0, 1.8


@inlined
def is_codeword(indptr: Array, indices: Array, bits: Array) -> bool:
    check, parity = 0, 0
    while check < len(indptr) - 1 and not parity:
        for slot in range(indptr[check], indptr[check + 1]):
            parity ^= bits[indices[slot]]
        check += 1
    return parity == 0


@kernel
def propagate(indptr: Array, indices: Array, llrs: Array, bits: Array, iterations: int) -> bool:
    """Sum-product in terms of likelihood ratios, which needs no logarithms. Say whether a codeword was reached."""
    priors = np.exp(np.minimum(np.maximum(llrs, -60), 60))
    beliefs, messages, leanings = priors.copy(), np.ones(len(indices)), np.empty(len(indices))
    for _ in range(iterations + 1):
        for bit in range(len(bits)):
            bits[bit] = beliefs[bit] < 1
        if is_codeword(indptr, indices, bits):
            return True
        for slot in range(len(indices)):
            leanings[slot] = min(beliefs[indices[slot]], 1e200)
        for slot in range(len(indices)):
            leanings[slot] = (leanings[slot] - messages[slot]) / (leanings[slot] + messages[slot])
        for check in range(len(indptr) - 1):
            before = after = SUREST
            for slot in range(indptr[check], indptr[check + 1]):
                messages[slot], before = before, before * leanings[slot]
            for slot in range(indptr[check + 1] - 1, indptr[check] - 1, -1):
                messages[slot], after = messages[slot] * after, after * leanings[slot]
        for slot in range(len(indices)):
            messages[slot] = (1 + messages[slot]) / (1 - messages[slot])
        beliefs[:] = priors
        for slot in range(len(indices)):
            beliefs[indices[slot]] *= messages[slot]
    return False


@kernel
def certify(indptr: Array, indices: Array, degrees: Array, llrs: Array, bits: Array, sweeps: int) -> bool:
    """Try to share out what flipping each bit costs among its checks, so that no check gains by flipping two.

    Then no codeword is likelier. Each broken inequality is mended by a projection that overshoots (Motzkin).
    """
    shared, own = np.empty(len(bits)), np.zeros(len(indices))
    for bit in range(len(bits)):
        shared[bit] = llrs[bit] * (1 - 2 * bits[bit]) / max(degrees[bit], 1)
        if degrees[bit] == 0 and shared[bit] < 0:
            return False
    margin = 1e-3 * np.abs(shared).mean()
    for _ in range(sweeps):
        sound = True
        for check in range(len(indptr) - 1):
            least = second = np.inf
            for slot in range(unsigned(indptr[check]), unsigned(indptr[check + 1])):
                share = shared[indices[slot]] + own[slot]
                larger, least = share if share > least else least, share if share < least else least
                second = larger if larger < second else second
            if least + second < 0:
                one = two = -1
                for place in range(indptr[check], indptr[check + 1]):
                    share = shared[indices[place]] + own[place]
                    one, two = (place, two) if share == least and one < 0 else (one, place if share <= second else two)
                sound, room = False, 2 - 1 / degrees[indices[one]] - 1 / degrees[indices[two]]
                if room == 0:
                    return False
                step = OVER_RELAXATION * (margin - least - second) / room
                for place in one, two:
                    own[place] += step
                    shared[indices[place]] -= step / degrees[indices[place]]
        if sound:
            return True
    return False


@kernel
def relax(
    indptr: Array, indices: Array, degrees: Array, llrs: Array, bits: Array, point: Array, iterations: int
) -> bool:
    """ADMM on Feldman's LP (Barman, Liu, Draper and Recht). Say whether `bits` was proved the likeliest codeword."""
    costs = llrs / max(np.abs(llrs).mean(), 1e-300)
    copies, duals, totals = np.full(len(indices), 0.5), np.zeros(len(indices)), np.empty(len(bits))
    signs = np.empty(len(indices))
    for iteration in range(iterations):
        totals[:] = -costs / PENALTY
        for slot in range(len(indices)):
            totals[indices[slot]] += copies[slot] - duals[slot]
        for bit in range(len(bits)):
            point[bit] = min(max(totals[bit] / max(degrees[bit], 1e-300), 0), 1)
            bits[bit] = point[bit] > 0.5
        if (
            iteration % 4 == 3
            and is_codeword(indptr, indices, bits)
            and _gap(indptr, indices, costs, duals, bits) < 1e-9
        ):
            return True
        for slot in range(len(indices)):
            duals[slot] += OVER_RELAXATION * point[indices[slot]] + (1 - OVER_RELAXATION) * copies[slot]
        for check in range(len(indptr) - 1):
            _project(duals, copies, signs, indptr[check], indptr[check + 1])
        duals -= copies
    return False


@inlined
def violated_facet(values: Array, signs: Array, first: int, last: int) -> float:
    """Set the signs of the only inequality of a check that a point can break. Return by how much it does."""
    odd, nearest, excess = False, first, 1.0
    for slot in range(first, last):
        signs[slot], odd = 1.0 if values[slot] > 0.5 else -1.0, odd ^ (values[slot] > 0.5)
        nearest = slot if abs(values[slot] - 0.5) < abs(values[nearest] - 0.5) else nearest
        excess -= max(0.5 - abs(values[slot] - 0.5), 0)
    if not odd and last > first:
        signs[nearest] = -signs[nearest]
        excess -= min(2 * abs(values[nearest] - 0.5), 1)
    return excess if last > first else 0.0


@inlined
def _project(values: Array, out: Array, signs: Array, first: int, last: int) -> None:
    """Project on the convex hull of the even words: clip, or else slide along the broken facet's normal."""
    shift = 0.0
    if violated_facet(values, signs, first, last) > 0:
        # With each entry as its distance from the odd corner, those distances must add up to 1.
        shift = np.inf
        for _ in range(last - first):
            total, count = 1.0, 0
            for slot in range(first, last):
                distance = 0.5 - signs[slot] * (values[slot] - 0.5)
                total, count = total - distance * (distance + shift > 0), count + (distance + shift > 0)
            if total / count >= shift:
                break
            shift = total / count
    for slot in range(first, last):
        out[slot] = min(max(values[slot] - shift * signs[slot], 0), 1)


@inlined
def _gap(indptr: Array, indices: Array, costs: Array, duals: Array, bits: Array) -> float:
    """Return a codeword's cost less the Lagrangian bound."""
    reduced, gap = costs.copy(), 0.0
    for check in range(len(indptr) - 1):
        odd, least = False, np.inf
        for slot in range(indptr[check], indptr[check + 1]):
            reduced[indices[slot]] += PENALTY * duals[slot]
            odd, least, gap = odd ^ (duals[slot] > 0), min(least, abs(duals[slot])), gap + PENALTY * max(duals[slot], 0)
        gap -= PENALTY * least if odd else 0.0
    for bit in range(len(bits)):
        gap += costs[bit] * bits[bit] - min(reduced[bit], 0)
    return gap


@kernel
def facets(indptr: Array, values: Array) -> tuple[Array, Array]:
    """Return the signs of each check's inequality, and which of those the values at its slots break."""
    signs, broken = np.empty(len(values)), np.zeros(len(indptr) - 1, np.bool_)
    for check in range(len(broken)):
        broken[check] = violated_facet(values, signs, indptr[check], indptr[check + 1]) > 1e-7
    return signs, broken
