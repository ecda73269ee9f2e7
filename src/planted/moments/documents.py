"""Topic models: one topic a document, and latent Dirichlet allocation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, Seed, numbers
from planted.core.errors import InputError, positive_number, whole_number
from planted.core.limits import check_memory
from planted.core.result import Result
from planted.core.run import Run
from planted.core.words import counted, printable
from planted.moments import words
from planted.moments.allocation import blocks_of, expect, expect_all
from planted.moments.methods import METHODS
from planted.numerics import em

# Starts are found on this many documents.
SAMPLE = 30_000
# EM ends when a round gains under this much log-likelihood a token.
GAIN, MOST_ROUNDS = 2e-4, 100
SMOOTHING = 0.01


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Topics(Result):
    """Attributes:
    topics: A row for each topic, heaviest first, with its chance of each word.
    weights: Each topic's share of the documents.
    labels, confidence: Each document's main topic, and its share. An empty document has −1 and 0.
    vocabulary: The words, if they were given.
    log_likelihood: Of the words in their order. For LDA, its variational lower bound.
    concentration: For LDA, the total of the Dirichlet prior on a document's topics. Otherwise 0.
    """

    topics: Array
    weights: Array
    labels: Array
    confidence: Array
    vocabulary: Array | None
    log_likelihood: float
    concentration: float

    def shares(self, counts: Any) -> Array:
        """Return each document's share of each topic."""
        if (matrix := as_counts(counts)).shape[1] != self.topics.shape[1]:
            raise InputError(f"counts must have {self.topics.shape[1]:,} columns, not {matrix.shape[1]:,}.")
        return np.vstack([expect(block, *self._model)[1] for block in blocks_of(matrix)])

    def score(self, counts: Any) -> float:
        """Return the log-likelihood of some documents."""
        return sum(expect(block, *self._model)[0] for block in blocks_of(as_counts(counts)))

    @property
    def _model(self) -> tuple[Array, Array, float]:
        prior = np.full(len(self.weights), 1 / len(self.weights)) if self.concentration else self.weights
        return prior, self.topics.T, self.concentration

    def top_words(self, count: int = 8) -> list[list[str]]:
        """Return the words that most set each topic apart from the rest."""
        telling = (
            self.topics * np.log(self.topics / (self.weights @ self.topics)) if len(self.weights) > 1 else self.topics
        )
        names = np.arange(self.topics.shape[1]) if self.vocabulary is None else self.vocabulary
        return [[*map(str, names[np.argsort(-row, kind="stable")[:count]])] for row in telling]

    def summary(self) -> str:
        lines = [f"{counted(len(self.labels), 'document')} fall into {counted(len(self.weights), 'topic')}."]
        lines += [
            f"{at:>3} {weight:>4.0%}  {printable(' '.join(top))}"
            for at, (weight, top) in enumerate(zip(self.weights, self.top_words(), strict=True))
        ]
        return "\n".join([*lines, self.stop.advice]).strip()


def as_counts(counts: Any) -> sparse.csr_array:
    if sparse.issparse(counts) and counts.ndim == 2:
        numbers("counts", counts.tocsr().data, empty=True)
    else:
        counts = numbers("counts", counts, 2)
    matrix = sparse.csr_array(counts, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if matrix.data.min(initial=0) < 0:
        raise InputError("counts must not be negative.")
    return matrix


def topics(
    counts: Any,
    k: int,
    *,
    model: str = "single",
    concentration: float = 1.0,
    vocabulary: Any = None,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Topics:
    """Find k topics in a matrix with a row for each document, and a column for each word.

    Args:
        model: "single" gives each document one topic, which suits short texts. "lda" gives it a mixture.
        concentration: For LDA, the total of the Dirichlet prior. Higher mixes more topics into a document.
        vocabulary: The words, for the summary.
    """
    chosen, matrix = METHODS.find(method), as_counts(counts)
    if str(model).lower() not in ("single", "lda"):
        raise InputError(f'model must be "single" or "lda", not {model!r}.')
    mixing = positive_number("concentration", concentration) if model.lower() == "lda" else 0.0
    if vocabulary is not None and len(vocabulary) != matrix.shape[1]:
        raise InputError(f"vocabulary has {len(vocabulary):,} words, and counts has {matrix.shape[1]:,} columns.")
    used = np.flatnonzero(np.diff(matrix.indptr))
    if len(used) < whole_number("k", k, least=1):
        raise InputError(
            f"k is {k:,}, and only {counted(len(used), 'document')} of the {matrix.shape[0]:,} have any words."
        )
    check_memory(150 * k * matrix.shape[1] + 40 * matrix.nnz, "this many topics and words")
    used = used[np.argsort((matrix @ np.random.default_rng(0).random(matrix.shape[1]))[used], kind="stable")]
    with Run(rng, workers, time_limit) as run:
        if empty := matrix.shape[0] - len(used):
            run.notices.append(f"Gave the label -1 to {counted(empty, 'empty document')}.")
        blocks = blocks_of(matrix[used])
        few = matrix[used[np.sort(run.rng.permutation(len(used))[: max(SAMPLE, 100 * k)])]]
        start = _start(few, k, mixing, METHODS.load(chosen), chosen.name == "auto", run)
        weights, table = em.climb(
            _stepper(blocks, mixing, run), start, run, gain=GAIN * matrix.sum(), most_rounds=MOST_ROUNDS
        )[1]
        order = np.argsort(-weights, kind="stable")
        weights, table = weights[order], table[:, order]

        def label(block: sparse.csr_array) -> tuple[float, Array, Array]:
            value, shares, _ = expect(block, np.full(k, 1 / k) if mixing else weights, table, mixing)
            return value, shares.argmax(axis=1), shares.max(axis=1)

        values, best, surest = zip(*run.map(label, blocks), strict=True)
        labels, confidence = np.full(matrix.shape[0], -1), np.zeros(matrix.shape[0])
        labels[used], confidence[used] = np.concatenate(best), np.concatenate(surest)
        return Topics(
            topics=table.T,
            weights=weights,
            labels=labels,
            confidence=confidence,
            vocabulary=None if vocabulary is None else np.asarray(vocabulary),
            log_likelihood=float(sum(values)),
            concentration=mixing,
            **run.report(chosen.name),
        )


def _fitted(sizes: Array, totals: Array) -> em.Parameters:
    return (sizes + SMOOTHING) / (sizes + SMOOTHING).sum(), (totals + SMOOTHING) / (totals + SMOOTHING).sum(axis=0)


def _stepper(blocks: list[sparse.csr_array], mixing: float, run: Run) -> em.Step:
    def step(parameters: em.Parameters) -> tuple[float, em.Parameters]:
        weights, table = (each / each.sum(axis=0) for each in parameters)
        value, sizes, totals = expect_all(
            blocks, np.full(len(weights), 1 / len(weights)) if mixing else weights, table, mixing, run
        )
        return value + SMOOTHING * np.log(table).sum(), _fitted(sizes, totals)

    return step


def _start(few: sparse.csr_array, k: int, mixing: float, choose: Any, sampling: bool, run: Run) -> em.Parameters:
    usual, blocks = (few.sum(axis=0) + SMOOTHING) / few.sum(), blocks_of(few)

    def from_topics(rows: Array) -> em.Parameters:
        return np.full(k, 1 / k), 0.9 * (rows / (rows.sum(axis=1, keepdims=True) + 1e-300)).T + 0.1 * usual[:, None]

    def from_labels(labels: Array) -> em.Parameters:
        return _fitted(np.bincount(labels, minlength=k), (few.T @ sparse.eye_array(k, format="csr")[labels]).toarray())

    starts = {
        "moments": lambda: from_topics(words.by_moments(few, k, mixing, run)),
        "clusters": lambda: from_topics(from_labels(words.by_clusters(few, k, run))[1].T),
        "random": lambda: from_topics(usual * run.rng.exponential(size=(k, few.shape[1]))),
    }
    start = em.best_of(_stepper(blocks, mixing, run), choose(starts), run, gain=10 * GAIN * few.sum(), rounds=2)
    if mixing or not sampling:
        return start
    labels = np.concatenate([expect(block, start[0], start[1], 0)[1].argmax(axis=1) for block in blocks])
    return from_labels(words.reassigned(few, labels, k, np.full(few.shape[1], 0.05), run))
