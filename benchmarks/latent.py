"""Tensors, and latent-variable models."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.mixture import GaussianMixture

from benchmarks.harness import THREADS, Rows, benchmark, beside, known, once, timed
from planted import moments
from planted.tensors import decompose, models, similarity

RUNS, PEER_SECONDS = 20, 3


def _until(attempt: Callable[[int], bool]) -> tuple[float, bool]:
    """Restart a peer until it succeeds or its time is up. Return the time, and whether it did."""
    total = 0.0
    for seed in range(100):
        seconds, done = once(partial(attempt, seed))
        if (total := total + seconds) > PEER_SECONDS or done:
            break
    return total, done


def _tensorly(tensor: np.ndarray, rank: int, goal: float, seed: int) -> bool:
    from tensorly import cp_to_tensor
    from tensorly.decomposition import parafac

    seen, values = ~np.isnan(tensor), np.nan_to_num(tensor)
    options = {
        "mask": None if seen.all() else seen,
        "init": "random",
        "random_state": seed,
        "tol": 1e-8,
        "linesearch": seen.all(),
    }
    fitted = parafac(
        values, rank, 300, callback=lambda _, error: error <= goal and seen.all(), return_errors=True, **options
    )[0]
    return np.linalg.norm((cp_to_tensor(fitted) - values)[seen]) <= goal * np.linalg.norm(values)


def _pyttb(tensor: np.ndarray, rank: int, goal: float, seed: int) -> bool:
    import pyttb

    np.random.seed(seed)  # noqa: NPY002  # It takes no generator.
    return 1 - pyttb.cp_als(pyttb.tensor(tensor), rank, stoptol=1e-6, maxiters=300, printitn=0)[2]["fit"] <= goal


def _against_tensor_peers(seconds: float, tensor: np.ndarray, rank: int, goal: float) -> dict[str, Any]:
    peers = {"TensorLy": _tensorly} | ({} if np.isnan(tensor).any() else {"pyttb": _pyttb})
    with contextlib.redirect_stdout(io.StringIO()):
        runs = [(*_until(partial(peer, tensor, rank, goal)), name) for name, peer in peers.items()]
    peer, done, name = min(runs, key=lambda run: (not run[1], run[0]))
    return beside(seconds, name + ", which failed" * (not done), peer)


@benchmark
def tensors(data: Path) -> Rows:
    from tensorly import datasets

    decompose(models.cp_tensor(10, rank=2, missing=0.2).tensor, 2)
    cases = {"plain": {}, "collinear": {"collinearity": 0.9}, "20 dB": {"noise": 0.1}, "30% missing": {"missing": 0.3}}
    for name, options in cases.items():
        samples = (models.cp_tensor(100, rank=20, rng=seed, **options) for seed in range(RUNS))
        runs = [(similarity(each.factors, (found := decompose(each.tensor, 20)).factors), found) for each in samples]
        row = {"Tensor": f"100³, rank 20, {name}", "Outcome": f"{sum(score > 0.99 for score, _ in runs)} of {RUNS}"}
        first, seconds = models.cp_tensor(100, rank=20, **options).tensor, np.median([run.seconds for _, run in runs])
        yield row | _against_tensor_peers(seconds, first, 20, max(1.001 * runs[0][1].error, 1e-5))
    runs = [decompose(models.cp_tensor(100, rank=20, noise=0.1, rng=seed).tensor) for seed in range(RUNS)]
    right = f"{sum(run.rank == 20 for run in runs)} of {RUNS}"
    yield {"Tensor": "Its rank, chosen at 20 dB", "Outcome": right, "Seconds": np.median([run.seconds for run in runs])}
    for row in known(data, "tensors"):
        name = row["file"].rpartition("load_")[2]
        loaded = {"tensor": np.load(data / name)} if name.endswith(".npy") else getattr(datasets, f"load_{name}")()
        tensor = np.where(loaded.get("missing_values_position", False), np.nan, loaded["tensor"])
        seconds, result = timed(partial(decompose, tensor, int(row["k"])))
        outcome = {"Tensor": Path(name).stem, "Outcome": f"error {result.error:.4f}; best known {row['value']}"}
        yield outcome | _against_tensor_peers(seconds, tensor, int(row["k"]), 1.001 * float(row["value"]))


def _tomotopy(counts: sparse.csr_array, k: int, seed: int = 0, sweeps: int = 1000) -> Any:
    import tomotopy

    model = tomotopy.LDAModel(k=k, seed=seed)
    for row in np.split(
        np.repeat(counts.indices, counts.data.astype(int)), np.cumsum(counts.sum(axis=1), dtype=int)[:-1]
    ):
        model.add_doc([*map(str, row)] or ["-1"])
    model.train(sweeps, workers=THREADS)
    return model


def _mixture_case(seed: int) -> tuple[Callable[[], Any], float, Callable[[int], float]]:
    sample = moments.models.gaussians(20_000, k=20, dimensions=30, separation=8, rng=seed)
    model = GaussianMixture(20, covariance_type="spherical")
    model.weights_, model.means_, model.precisions_cholesky_ = (
        sample.parameters["weights"],
        sample.parameters["means"],
        np.ones(20),
    )

    def peer(seed: int) -> float:
        return (
            GaussianMixture(20, covariance_type="spherical", random_state=seed).fit(sample.data).score(sample.data)
            * 20_000
        )

    return partial(moments.mixture, sample.data, 20, covariance="spherical"), model.score(sample.data) * 20_000, peer


def _chain_case(seed: int) -> tuple[Callable[[], Any], float, Callable[[int], float]]:
    from hmmlearn.hmm import CategoricalHMM

    sample = moments.models.hidden_chain(500, k=5, sequences=60, symbols=15, rng=seed)
    model, steps = CategoricalHMM(5, implementation="scaling"), (np.concatenate(sample.data)[:, None], [500] * 60)
    model.startprob_, model.transmat_, model.emissionprob_ = sample.parameters.values()

    def peer(seed: int) -> float:
        return CategoricalHMM(5, n_iter=500, implementation="scaling", random_state=seed).fit(*steps).score(*steps)

    return partial(moments.hmm, sample.data, 5), model.score(*steps), peer


def _topic_case(seed: int) -> tuple[Callable[[], Any], float, Callable[[int], float]]:
    sample = moments.models.corpus(5000, k=20, rng=seed)

    def likelihood(weights: np.ndarray, table: np.ndarray) -> float:
        return special.logsumexp(sample.data @ np.log(table.T + 1e-300) + np.log(weights), axis=1).sum()

    def peer(seed: int) -> float:
        flags = np.eye(20)[[np.argmax(each.get_topic_dist()) for each in _tomotopy(sample.data, 20, seed, 200).docs]]
        table = flags.T @ sample.data + 0.01
        return likelihood(flags.mean(axis=0) + 1e-9, table / table.sum(axis=1, keepdims=True))

    return partial(moments.topics, sample.data, 20), likelihood(*sample.parameters.values()), peer


@benchmark
def latent_models(data: Path) -> Rows:
    cases = (
        ("Mixture", "scikit-learn", _mixture_case),
        ("HMM", "hmmlearn", _chain_case),
        ("Topics", "tomotopy", _topic_case),
    )
    for name, library, make in cases:
        cases = [make(seed) for seed in range(RUNS)]
        cases[0][0]()
        runs = [(solve(workers=THREADS), truth) for solve, truth, _ in cases]
        peers = [_until(lambda seed, case=case: case[2](seed) >= case[1]) for case in cases[:3]]
        reached = sum(run.log_likelihood >= truth for run, truth in runs)
        outcome = f"{reached} of {RUNS}; peer {sum(done for _, done in peers)} of 3"
        yield {"Task": name, "Outcome": outcome} | beside(
            np.mean([run.seconds for run, _ in runs[:3]]), library, np.mean([each for each, _ in peers])
        )
    texts = pd.read_csv(data / "text" / "banking77-train.csv")
    counts = sparse.csr_array(CountVectorizer(min_df=2).fit_transform(texts.text))
    (seconds, result), (peer, model) = once(partial(moments.topics, counts, 77)), once(partial(_tomotopy, counts, 77))
    others = (
        [np.argmax(each.get_topic_dist()) for each in model.docs],
        NMF(77, random_state=0).fit_transform(TfidfTransformer().fit_transform(counts)).argmax(axis=1),
    )
    scores = "NMI {:.2f}; tomotopy {:.2f}; NMF {:.2f}".format(
        *(nmi(texts.category, each) for each in (result.labels, *others))
    )
    yield {"Task": "Banking77", "Outcome": scores} | beside(seconds, "tomotopy", peer)
    sample = moments.models.corpus(1_000_000, k=20, words=5000, length=15)
    seconds, result = once(partial(moments.topics, sample.data, 20))
    yield {"Task": "A million documents", "Outcome": f"NMI {nmi(sample.truth, result.labels):.2f}", "Seconds": seconds}
