"""A sparse symmetric matrix with some directions projected out, and its threaded products."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel, unsigned
from planted.core.run import Run
from planted.numerics import lanes
from planted.numerics.chunks import Chunk, row_chunks

LOOK_AHEAD = 24
# Vectors this small stay in the last cache, where prefetching costs more than it saves.
CACHED_VALUES = 1 << 22


@dataclass(frozen=True, eq=False)
class Operator:
    """The matrix P A P, where A is in CSR form with float32 values.

    Each row belongs to a class, and P removes one direction from each class: its part of `removed`, which has length
    1 or 0. The matrix may be block diagonal, with `copies` blocks of one size, so that many are solved at once.
    """

    indptr: Array
    indices: Array
    values: Array
    removed: Array
    classes: Array  # uint32
    copies: int = 1

    @classmethod
    def plain(cls, indptr: Array, indices: Array, values: Array) -> "Operator":
        """Make the matrix with nothing projected out."""
        size = len(indptr) - 1
        return cls(indptr, indices, values.astype(np.float32), np.zeros(size, np.float32), np.zeros(size, np.uint32))

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def _chunks(self) -> list[Chunk]:
        return row_chunks(self.indptr)

    @cached_property
    def _n_classes(self) -> int:
        return int(self.classes.max()) + 1

    def multiply(
        self, vectors: Array, out: Array, run: Run, *, scale: float = 1, shift: float = 0, keep: float = 0
    ) -> None:
        """Set `out` to P (scale · (A − shift) · vectors + keep · out), for vectors that P leaves alone."""
        width = lanes.width(vectors.shape[1])
        factors = np.array([scale, -scale * shift, keep], np.float32)

        def multiply(rows: Chunk) -> Array:
            overlaps = np.zeros((self._n_classes, len(width)), np.float32)
            matrix = self.indptr, self.indices, self.values, self.removed, self.classes
            _multiply(*matrix, vectors, out, factors, overlaps, *rows, width)
            return overlaps

        overlaps = np.sum(run.map(multiply, self._chunks), axis=0)
        halves = [(0, self.size // 2), (self.size // 2, self.size)] if out.size > 1 << 19 else [(0, self.size)]
        run.map(lambda rows: _project(self.removed, self.classes, overlaps, out, *rows, width), halves)

    def dense(self) -> Array:
        """Return the whole matrix, in float64."""
        matrix = sparse.csr_array((self.values, self.indices.view(np.int32), self.indptr), shape=(self.size,) * 2)
        removed = self.removed.astype(np.float64)
        projection = np.eye(self.size) - np.outer(removed, removed) * (self.classes[:, None] == self.classes)
        return projection @ (matrix @ projection)

    def random_vectors(self, count: int, rng: np.random.Generator) -> Array:
        """Draw a start for an iteration, padded to a lane width with more random vectors."""
        width = lanes.width(count)
        vectors = lanes.zeros(self.size, width)
        rng.random(dtype=np.float32, out=vectors)
        vectors -= 0.5
        overlaps = np.zeros((self._n_classes, len(width)), np.float32)
        _measure(self.removed, self.classes, vectors, overlaps, 0, self.size, width)
        _project(self.removed, self.classes, overlaps, vectors, 0, self.size, width)
        return vectors


@kernel
def _multiply(
    indptr: Array,
    indices: Array,
    values: Array,
    removed: Array,
    classes: Array,
    vectors: Array,
    out: Array,
    factors: Array,
    overlaps: Array,
    first: int,
    last: int,
    width: lanes.Width,
) -> None:
    final = unsigned(len(indices) - 1)
    uncached = vectors.size > CACHED_VALUES
    scale, own, keep = factors[0], factors[1], factors[2]
    for row in range(unsigned(first), unsigned(last)):
        product = lanes.full(0, width)
        for slot in range(unsigned(indptr[row]), unsigned(indptr[row + unsigned(1)])):
            if uncached:
                lanes.prefetch(vectors, indices[min(slot + unsigned(LOOK_AHEAD), final)])
            product += lanes.load(vectors, indices[slot], width) * values[slot]
        rest = lanes.load(vectors, row, width) * own + lanes.load(out, row, width) * keep
        lanes.store(out, row, product * scale + rest)
    _measure(removed, classes, out, overlaps, first, last, width)


@kernel
def _measure(
    removed: Array, classes: Array, vectors: Array, overlaps: Array, first: int, last: int, width: lanes.Width
) -> None:
    """Add each class's overlap with its removed direction, keeping a run of one class in a register."""
    current, total = classes[0], lanes.full(0, width)
    for row in range(unsigned(first), unsigned(last)):
        if classes[row] != current:
            lanes.store(overlaps, current, lanes.load(overlaps, current, width) + total)
            current, total = classes[row], lanes.full(0, width)
        total += lanes.load(vectors, row, width) * removed[row]
    lanes.store(overlaps, current, lanes.load(overlaps, current, width) + total)


@kernel
def _project(
    removed: Array, classes: Array, overlaps: Array, vectors: Array, first: int, last: int, width: lanes.Width
) -> None:
    for row in range(unsigned(first), unsigned(last)):
        along = lanes.load(overlaps, classes[row], width) * removed[row]
        lanes.store(vectors, row, lanes.load(vectors, row, width) - along)
