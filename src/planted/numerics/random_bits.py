"""Random numbers inside kernels, from a state that the caller seeds."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import inlined, signed, unsigned


def seeded(rng: np.random.Generator) -> Array:
    return rng.integers(1 << 63, size=1, dtype=np.uint64)


@inlined
def uniform(state: Array) -> float:
    """Return a number above 0 and below 1, by SplitMix64."""
    state[0] += unsigned(0x9E3779B97F4A7C15)
    bits = (state[0] ^ state[0] >> unsigned(30)) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> unsigned(27)) * unsigned(0x94D049BB133111EB)
    return (signed(bits >> unsigned(12)) + 0.5) * 2.0**-52


@inlined
def below(state: Array, count: int) -> int:
    return signed(uniform(state) * count)
