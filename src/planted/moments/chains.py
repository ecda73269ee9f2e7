"""Hidden Markov models, with discrete or Gaussian emissions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.clustering.lloyd import nearest
from planted.clustering.points import as_points
from planted.core.arrays import Array, Seed, spans
from planted.core.errors import InputError, whole_number
from planted.core.limits import check_memory
from planted.core.result import Result
from planted.core.run import Run
from planted.core.words import counted, figure
from planted.moments.forward_backward import expectations, likeliest_states
from planted.moments.gaussians import Gaussians, checked_form, cluster_centres, log_densities
from planted.moments.methods import METHODS
from planted.moments.third import view_means
from planted.numerics import em

GAIN, MOST_ROUNDS = 0.05, 300
SAMPLE, MOST_FEATURES = 200_000, 200


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class HiddenChain(Result):
    """States are numbered by how often they are visited.

    Attributes:
        start, transitions: The chance of each first state, and of moving from each row's state to each column's.
        emissions: A row for each state: its chance of each of the `symbols`, or its Gaussian mean.
        covariances: For Gaussian emissions, each state's variances or matrix.
        states: The likeliest path of each sequence.
    """

    start: Array
    transitions: Array
    emissions: Array
    symbols: Array | None
    covariances: Array | None
    states: list[Array]
    log_likelihood: float

    def decode(self, sequence: Any) -> Array:
        """Return the likeliest states of another sequence."""
        if self.symbols is None:
            assert self.covariances is not None
            if (values := as_points(sequence)).shape[1] != self.emissions.shape[1]:
                raise InputError(f"each step must have {self.emissions.shape[1]:,} values, not {values.shape[1]:,}.")
            logs, rows = log_densities(self.emissions, self.covariances, values), np.arange(len(values))
        else:
            codes = {symbol: at for at, symbol in enumerate(self.symbols.tolist())}
            # A symbol that was never seen says nothing about the state.
            rows, logs = (
                np.array([codes.get(each, len(codes)) for each in sequence]),
                np.log(np.vstack([self.emissions.T + 1e-300, np.ones(len(self.start))])),
            )
        return likeliest_states(np.log(self.start), np.log(self.transitions), logs, rows) if len(rows) else rows

    def summary(self) -> str:
        data = f"{sum(map(len, self.states)):,} steps in {counted(len(self.states), 'sequence')}"
        model = (
            f"{counted(len(self.start), 'state')} with {'Gaussian' if self.symbols is None else 'discrete'} emissions"
        )
        found = f"{data} are fitted by {model}. The log-likelihood is {figure(self.log_likelihood)}."
        return f"{found}\n{self.stop.advice}".strip()


@dataclass(frozen=True, eq=False)
class _Chain:
    """`codes` has each step's symbol. With Gaussian emissions that is the nearest of some centres, for the start."""

    codes: Array
    bounds: Array
    gaussians: Gaussians | None
    k: int

    def logs(self, emissions: em.Parameters) -> tuple[Array, Array]:
        if self.gaussians is None:
            return np.log(_rows(emissions[0]).T.copy()), self.codes
        return log_densities(emissions[0], emissions[1], self.gaussians.values), np.arange(len(self.codes))

    def emissions(self, visits: Array) -> em.Parameters:
        return (
            self.gaussians.fitted(*self.gaussians.sums(self.gaussians.values, visits))
            if self.gaussians
            else (_rows(visits.T),)
        )

    def step(self, parameters: em.Parameters) -> tuple[float, em.Parameters]:
        logs, rows = self.logs(parameters[2:])
        top = logs.max(axis=1, keepdims=True)
        chances, visits = np.exp((logs - top).clip(-100)), np.zeros_like(logs)
        value, starts, moves = expectations(
            _rows(parameters[0]), _rows(parameters[1]), chances, rows, self.bounds, visits
        )
        return value + float(visits.sum(axis=1) @ top[:, 0]), (_rows(starts), _rows(moves), *self.emissions(visits))

    def from_symbols(self, chances: Array, stay: float = 0.0) -> em.Parameters:
        """Make a start from each state's chance of each symbol."""
        usual = np.bincount(self.codes, minlength=chances.shape[1]) / len(self.codes)
        chances, even = 0.97 * _rows(chances.clip(0)) + 0.03 * usual, np.full(self.k, 1 / self.k)
        emissions = self.emissions(_rows(chances.T**2)[self.codes]) if self.gaussians else (chances,)
        return even, (1 - stay) * even + stay * np.eye(self.k), *emissions


def _rows(counts: Array) -> Array:
    counts = counts + 1e-12
    return counts / counts.sum(axis=-1, keepdims=True)


def hmm(
    sequences: Any,
    k: int,
    *,
    emission: str | None = None,
    covariance: str = "diagonal",
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> HiddenChain:
    """Fit a hidden Markov model of k states, and decode its states.

    Args:
        sequences: A list of sequences, or one flat sequence. A step is a symbol, a number, or a row of numbers.
        emission: "discrete" or "gaussian". By default, text and single whole numbers are discrete.
        covariance: For Gaussian emissions: "spherical", "diagonal" or "full".
    """
    chosen, form, (steps, bounds) = METHODS.find(method), checked_form(covariance), _joined(sequences)
    if emission not in (None, "discrete", "gaussian") or (emission == "discrete" and steps.ndim > 1):
        raise InputError('emission must be "gaussian" or, where each step is a single symbol, "discrete".')
    if len(steps) < 3 * whole_number("k", k, least=1) or np.diff(bounds).max() < 2:
        raise InputError(
            f"{counted(len(steps), 'step')} are too few for {counted(k, 'state')}, or no sequence has two."
        )
    check_memory(60 * k * (len(steps) + k * k), "a chain this long")
    with Run(rng, workers, time_limit) as run:
        symbols = gaussians = None
        if emission == "discrete" or (emission is None and steps.ndim == 1 and steps.dtype.kind != "f"):
            symbols, codes = np.unique(steps, return_inverse=True)
            if len(symbols) < 2:
                raise InputError("the data is constant, so there is nothing to fit.")
        else:
            gaussians = Gaussians.of(as_points(steps), form)
            count = min(3 * k, len(np.unique(gaussians.values[:: len(steps) // 4000 + 1], axis=0)))
            codes = nearest(gaussians.values, cluster_centres(gaussians.values, count, run)).astype(np.int64)
        chain = _Chain(codes, bounds, gaussians, k)
        starts = {
            "moments": lambda: chain.from_symbols(_by_moments(chain, run)),
            "clusters": lambda: _by_clusters(chain, run),
            "random": lambda: chain.from_symbols(run.rng.dirichlet(np.ones(codes.max() + 1), k)),
        }
        found = METHODS.load(chosen)(starts)
        # States that emit alike are barely told apart by three steps, so such chains gain from more starts.
        found += [starts[name]() for name in ("moments", "random", "random") if chosen.name == "auto"]
        start = em.best_of(chain.step, found, run, gain=20 * GAIN, rounds=8)
        value, found = em.climb(chain.step, start, run, gain=GAIN + 1e-6 * len(codes), most_rounds=MOST_ROUNDS)
        path = _paths(chain, found)
        order = np.argsort(-np.bincount(path, minlength=k), kind="stable")
        emissions = gaussians.restored(found[2][order], found[3][order]) if gaussians else (found[2][order], None)
        return HiddenChain(
            start=found[0][order],
            transitions=found[1][np.ix_(order, order)],
            emissions=emissions[0],
            symbols=symbols,
            covariances=emissions[1],
            states=np.split(np.argsort(order)[path], bounds[1:-1]),
            log_likelihood=value - (steps.size * np.log(gaussians.unit) if gaussians else 0),
            **run.report(chosen.name),
        )


def _paths(chain: _Chain, parameters: em.Parameters) -> Array:
    (logs, rows), moves = chain.logs(parameters[2:]), [np.log(each) for each in parameters[:2]]
    return np.concatenate(
        [
            likeliest_states(moves[0], moves[1], logs, own) if len(own) else own
            for own in np.split(rows, chain.bounds[1:-1])
        ]
    )


def _joined(sequences: Any) -> tuple[Array, Array]:
    """Return all the steps, and where each sequence starts."""
    try:
        flat = isinstance(sequences, str) or (
            np.ndim(sequences[0]) == 0 and len(str(sequences[0])) * isinstance(sequences[0], str) < 20
        )
        column = (
            isinstance(sequences, np.ndarray)
            and sequences.ndim == 2
            and sequences.shape[1] * 50 < len(sequences)
            and (sequences.dtype.kind == "f" or sequences.shape[1] == 1)
        )
        parts = [
            np.array(list(each) if isinstance(each, str) else each)
            for each in ([sequences] if flat or column else sequences)
        ]
        steps = np.concatenate([part for part in parts if len(part)])
    except (TypeError, ValueError, LookupError):
        raise InputError(
            "sequences must be a list of sequences whose steps have the same shape, and not all empty."
        ) from None
    steps = steps.astype(str) if steps.dtype == object else steps
    return steps[:, 0] if steps.shape[1:] == (1,) else steps, spans([*map(len, parts)])


def _windows(chain: _Chain, reach: int) -> Array:
    """Return runs of symbols that lie within a sequence, with `reach` on each side of the middle."""
    owners = np.repeat(np.arange(len(chain.bounds) - 1), np.diff(chain.bounds))
    firsts = np.flatnonzero(owners[: max(len(owners) - 2 * reach, 0)] == owners[2 * reach :])
    return chain.codes[firsts[:: len(firsts) // SAMPLE + 1, None] + np.arange(2 * reach + 1)]


def _by_moments(chain: _Chain, run: Run) -> Array:
    """The past, the present and the future are three views of the present state.

    With more states than symbols, the past and the future are runs of several symbols.
    """
    size = int(chain.codes.max()) + 1
    reach = next(count for count in range(1, 20) if max(size, 2) ** count >= chain.k)
    if not len(windows := _windows(chain, reach)):
        return run.rng.dirichlet(np.ones(size), chain.k)
    sides = [
        np.ravel_multi_index(part.T, (size,) * part.shape[1]) for part in np.split(windows, [reach, reach + 1], axis=1)
    ]
    # The commonest values of each view keep their own feature, and the rest share the last.
    ranks = [
        np.minimum(np.argsort(np.argsort(-np.bincount(side), kind="stable")), max(MOST_FEATURES, chain.k))
        for side in sides
    ]
    width = max(int(rank.max()) for rank in ranks) + 1
    kinds, counts = np.unique(
        np.ravel_multi_index([rank[side] for rank, side in zip(ranks, sides, strict=True)], (width,) * 3),
        return_counts=True,
    )
    views = [np.eye(width)[part] for part in np.unravel_index(kinds, (width,) * 3)]
    scales = [np.sqrt(counts @ view / counts.sum()) + 1e-6 for view in views]
    past, present, future = (view / scale for view, scale in zip(views, scales, strict=True))
    means = view_means(past, present, future, counts * 1.0, chain.k, run) * scales[1]
    shared = np.append(ranks[1], np.full(size - len(ranks[1]), width - 1))
    return means[:, shared] / np.bincount(shared, minlength=width)[shared]


def _by_clusters(chain: _Chain, run: Run) -> em.Parameters:
    """Cluster the values or, for symbols, their counts in short runs."""
    if chain.gaussians:
        values = chain.gaussians.values
        labels = nearest(values, cluster_centres(values, chain.k, run))
        return *chain.from_symbols(np.ones((chain.k, chain.codes.max() + 1)))[:2], *chain.emissions(
            np.eye(chain.k)[labels] + 1e-3
        )
    size, runs = int(chain.codes.max()) + 1, _windows(chain, 3)
    runs = runs[run.rng.permutation(len(runs))[: min(4000, 4_000_000 // size)]]
    counts = np.zeros((len(runs), size))
    np.add.at(counts, (np.arange(len(runs))[:, None], runs), 1)
    if len(np.unique(counts, axis=0)) < chain.k:
        return chain.from_symbols(run.rng.dirichlet(np.ones(size), chain.k))
    return chain.from_symbols(cluster_centres(counts, chain.k, run), stay=0.7)
