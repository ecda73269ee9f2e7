"""The entry point: from a 0/1 matrix to its dense blocks, with evidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.cliques import all_ones
from planted.cliques.binary import Binary
from planted.cliques.evidence import BlockEvidence
from planted.cliques.methods import BICLIQUE_METHODS
from planted.core.arrays import Array, Seed
from planted.core.errors import InputError, whole_number
from planted.core.result import Certificate, Result
from planted.core.run import Run
from planted.core.words import counted, listed
from planted.graph.graph import Graph
from planted.graph.labelled import Labelled
from planted.numerics.branching import checked_gap


@dataclass(frozen=True, eq=False, kw_only=True)
class Found:
    """Attributes:
    rows, columns: Positions in the matrix.
    value: The block's ones less its zeros. For a block of all ones, that is its area.
    noise_inside, noise_outside: The share of zeros in the block, and of ones outside it.
    """

    rows: Array
    columns: Array
    value: int
    noise_inside: float
    noise_outside: float
    evidence: BlockEvidence


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Biclique(Found, Result):
    """The first block. `blocks` lists it and any later ones, each found without the ones of those before it."""

    blocks: list[Found]
    row_names: Array
    column_names: Array
    threshold: float | None

    def table(self) -> dict[str, Array]:
        """Return a row for each row and column of each block."""
        sides = ("row", "rows", self.row_names), ("column", "columns", self.column_names)
        parts = [
            (at, side, name)
            for at, block in enumerate(self.blocks)
            for side, field, names in sides
            for name in names[getattr(block, field)]
        ]
        return {
            title: np.array([part[at] for part in parts], object if at else int)
            for at, title in enumerate(("block", "side", "name"))
        }

    def summary(self) -> str:
        lines = []
        for block in self.blocks:
            size = f"{counted(len(block.rows), 'row')} by {counted(len(block.columns), 'column')}"
            lines.append(
                f"Found a block of {size}: {1 - block.noise_inside:.0%} ones, and {block.noise_outside:.2%} outside."
            )
            lines.append(
                f"Rows: {listed(self.row_names[block.rows])}. Columns: {listed(self.column_names[block.columns])}."
            )
            lines.append(block.evidence.sentence())
        if self.certificate:
            lines.insert(3, self.certificate.sentence("block of its kind", "more"))
        return "\n".join([*lines, self.stop.advice]).strip()

    __repr__ = Result.__repr__


def biclique(
    matrix: Any,
    exact: bool = False,
    *,
    top: int = 1,
    threshold: float | None = None,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Biclique:
    """Find a dense block of rows and columns, and say whether noise could have made it.

    Args:
        matrix: A 0/1 array or SciPy matrix, a data frame of pairs, or a bipartite `Graph`.
        exact: Find the largest block of all ones, with a certificate. By default, noise may flip entries both ways.
        top: Find up to this many blocks.
        threshold: Count values of this or more as 1, and the rest as 0.
        prove: With `exact`, branch until the relative `gap` is reached.
    """
    chosen, top = BICLIQUE_METHODS.find(method), whole_number("top", top, least=1)
    if exact and chosen.name not in ("auto", "nuclear"):
        raise InputError(f"exact works with the auto and nuclear methods, not with {chosen.name}.")
    if prove and not (exact or chosen.name == "nuclear"):
        raise InputError("only a block of all ones can be proved the largest. Pass exact too.")
    solve = all_ones.largest if exact and chosen.name == "auto" else BICLIQUE_METHODS.load(chosen)
    with Run(rng, workers, time_limit) as run:
        given = as_matrix(matrix)
        ordered, down, across = given.by_name()
        data, blocks, certificate = Binary.of(ordered, threshold), list[Found](), None
        while len(blocks) < top and data.matrix.nnz and not (blocks and run.out_of_time()):
            block, bound = solve(data, prove and not blocks, checked_gap(gap), run)
            ones, area = data.ones_in(block), len(block[0]) * len(block[1])
            if bound is not None and not blocks:
                certificate = Certificate.of(2 * ones - area, bound, whole=True)
            found = Found(
                rows=np.sort(down[block[0]]),
                columns=np.sort(across[block[1]]),
                value=2 * ones - area,
                noise_inside=1 - ones / area,
                noise_outside=(data.matrix.nnz - ones) / max(len(down) * len(across) - area, 1),
                evidence=BlockEvidence.of(float(np.exp(min(-data.surprise(block), 0)))),
            )
            blocks.append(found)
            data = data.without(block) if len(blocks) < top else data
        names: dict[str, Any] = {"row_names": given.rows, "column_names": given.columns, "threshold": threshold}
        return Biclique(
            **vars(blocks[0]), **names, blocks=blocks, certificate=certificate, **run.report(chosen.name, given.notices)
        )


def as_matrix(matrix: Any) -> Labelled:
    if not isinstance(matrix, Graph):
        return Labelled.of(matrix)
    if matrix.sides is None:
        raise InputError("a Graph must be bipartite. Read it with bipartite=True.")
    rows, columns = (np.flatnonzero(matrix.sides == side) for side in (0, 1))
    return Labelled(
        sparse.coo_array(matrix.adjacency[rows][:, columns] != 0), matrix.nodes[rows], matrix.nodes[columns]
    )
