"""MacKay's alist files of parity checks."""

import numpy as np
from scipy import sparse

from planted.core.errors import InputError
from planted.io.sources import PathLike, blaming
from planted.io.tokens import Tokens


def read_alist(path: PathLike) -> sparse.csr_array:
    """Return the check matrix, with a column for each bit. Lists may be padded with zeros, or not."""
    with blaming(path):
        tokens = Tokens(path)
        sizes = tokens.wholes(4, "the heading")[:2]
        degrees = [tokens.wholes(size, "the list of degrees") for size in sizes]
        members = np.array([each for each in tokens.wholes(tokens.left, "the lists of members") if each], np.int64) - 1
        if not min(sizes) or not len(members) == 2 * sum(degrees[0]) == 2 * sum(degrees[1]):
            raise InputError(
                f"its degrees add up to {sum(degrees[0]):,} and {sum(degrees[1]):,}, for {len(members):,} members."
            )
        halves = np.split(members, 2)
        if halves[0].max(initial=0) >= sizes[1] or halves[1].max(initial=0) >= sizes[0]:
            raise InputError(f"it lists a member beyond its {sizes[0]:,} bits and {sizes[1]:,} checks.")
        by_bit, by_check = (
            sparse.csr_array((np.ones(len(half), np.int8), (np.repeat(np.arange(len(own)), own), half)), shape=shape)
            for half, own, shape in zip(halves, degrees, (sizes, sizes[::-1]), strict=True)
        )
        if (by_check != by_bit.T).nnz or by_check.nnz < len(halves[1]):
            raise InputError("its lists by bit and by check disagree, or repeat a member.")
        return by_check if sizes[0] >= sizes[1] else by_bit  # Some tools list the checks first.
