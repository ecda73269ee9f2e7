"""Completion, sparse signals, decoding and alignment."""

from functools import partial
from itertools import combinations
from pathlib import Path

import cvxpy
import numpy as np
import pandas as pd
from scipy import optimize, sparse

import planted
from benchmarks.harness import THREADS, Rows, benchmark, beside, known, once, timed, with_peak
from planted import signals
from planted.completion import complete, models


def _nuclear_by_scs(entries: sparse.coo_array) -> None:
    matrix = cvxpy.Variable(entries.shape)
    cvxpy.Problem(cvxpy.Minimize(cvxpy.normNuc(matrix)), [matrix[entries.coords] == entries.data]).solve(cvxpy.SCS)


def _surprise(train: pd.DataFrame, test: pd.DataFrame) -> list[np.ndarray]:
    """Return the predictions of tuned SVD, and of offsets alone."""
    import surprise
    from surprise.model_selection import GridSearchCV

    data = surprise.Dataset.load_from_df(train, surprise.Reader(rating_scale=(0.5, 5)))
    grid = {"n_epochs": [20, 50], "lr_all": [0.005, 0.01], "reg_all": [0.02, 0.1], "random_state": [0]}
    (search := GridSearchCV(surprise.SVD, grid, measures=["rmse"], cv=3, refit=True, n_jobs=THREADS)).fit(data)
    offsets = surprise.BaselineOnly(verbose=False).fit(data.build_full_trainset())
    return [np.array([each.predict(*pair).est for pair in test.iloc[:, :2].to_numpy()]) for each in (search, offsets)]


@benchmark
def completion(data: Path) -> Rows:
    complete(models.low_rank(50, 50, rank=2).matrix)
    for name, condition, rank in ("rank unknown", 1, None), ("condition 100", 100, 10):
        sample = models.low_rank(1000, 1000, rank=10, oversampling=2, condition=condition)
        seconds, result = once(partial(complete, sample.matrix, rank))
        yield {
            "Task": f"1000², rank 10, {name}",
            "Outcome": f"error {sample.error(result.factors):.0e}",
            "Seconds": seconds,
        }
    entries = models.low_rank(200, 200, rank=5, oversampling=5).matrix
    seconds, result = timed(partial(complete, entries, method="nuclear"), warm=True)
    yield {"Task": "Nuclear norm, 200²", "Outcome": f"gap {result.certificate.gap:.0e}"} | beside(
        seconds, "SCS", once(partial(_nuclear_by_scs, entries))[0]
    )
    ratings = pd.read_csv(data / "ratings" / "ratings.csv").iloc[:, :3]
    test = ratings.drop((train := ratings.sample(frac=0.8, random_state=0)).index)
    (seconds, result), (peer, theirs) = once(partial(complete, train)), once(partial(_surprise, train, test))
    ours = result.predict_named(test.iloc[:, 0], test.iloc[:, 1])
    errors = [np.sqrt(np.mean((each - test.iloc[:, 2])[~np.isnan(ours)] ** 2)) for each in (ours, *theirs)]
    yield {"Task": "Ratings", "Outcome": "RMSE {:.3f}; SVD {:.3f}; offsets {:.3f}".format(*errors)} | beside(
        seconds, "Surprise, tuned", peer
    )
    entries = models.low_rank(100_000, 20_000, rank=5, oversampling=16.7, noise=0.7).matrix
    seconds, peak, result = with_peak(partial(complete, entries))
    yield {
        "Task": "Ten million entries",
        "Outcome": f"rank {result.rank}, {peak // entries.nnz} bytes each",
        "Seconds": seconds,
    }


def _whole_lp(checks: sparse.csr_array, frames: np.ndarray) -> list[float]:
    members = np.split(checks.indices, checks.indptr[1:-1])
    odd = [(own, chosen) for own in members for size in range(1, len(own) + 1, 2) for chosen in combinations(own, size)]
    rows = sparse.csr_array([np.bincount(own, 2.0 * np.isin(own, chosen) - 1, checks.shape[1]) for own, chosen in odd])
    limits = [len(chosen) - 1 for _, chosen in odd]
    return [once(partial(optimize.linprog, frame, rows, limits, bounds=(0, 1))) for frame in frames]


def _ldpc(checks: sparse.csr_array, frames: np.ndarray) -> None:
    from ldpc import BpDecoder

    options = {"max_iter": 100, "bp_method": "product_sum", "input_vector_type": "received_vector"}
    decoder = BpDecoder(sparse.csr_matrix(checks, dtype=np.uint8), error_rate=0.1, **options)
    for frame in frames:
        decoder.update_channel_probs(1 / (1 + np.exp(np.abs(frame))))
        decoder.decode((frame < 0).astype(np.uint8))


def _alignment_by_scs(copies: np.ndarray) -> None:
    count, length = copies.shape
    rolled = np.array([np.roll(copy, -shift) for copy in copies for shift in range(length)])
    matrix, own = cvxpy.Variable((count * length,) * 2, PSD=True), np.kron(np.eye(count), np.ones(length))
    rules = [matrix >= 0, own @ matrix @ own.T == 1, matrix[own.T @ own > np.eye(count * length)] == 0]
    cvxpy.Problem(cvxpy.Maximize(cvxpy.sum(cvxpy.multiply(rolled @ rolled.T, matrix))), rules).solve(
        cvxpy.SCS, time_limit_secs=10
    )


@benchmark
def signal_recovery(data: Path) -> Rows:
    import spgl1

    for length, count, nonzeros in (1000, 300, 50), (4000, 1000, 150):
        sample = signals.models.sparse_signal(length, measurements=count, nonzeros=nonzeros)
        seconds, result = timed(partial(signals.sparse, sample.matrix, sample.measurements), warm=True)
        row = {"Task": f"Basis pursuit, {count} × {length}", "Outcome": result.certificate.optimal}
        yield row | beside(
            seconds,
            "SPGL1, to 1e-7",
            timed(partial(spgl1.spg_bp, sample.matrix, sample.measurements, opt_tol=1e-7, bp_tol=1e-8))[0],
        )
        if length == 1000:
            both = np.hstack([sample.matrix, -sample.matrix])
            yield row | beside(
                seconds,
                "HiGHS",
                once(partial(optimize.linprog, np.ones(2 * length), A_eq=both, b_eq=sample.measurements))[0],
            )
    checks = planted.read_alist(data / "codes" / "WIMAX_288_576.alist")
    frames = signals.models.awgn(np.zeros((2000, 576)), 0.5, 2)
    peer = once(partial(_ldpc, checks, frames))[0]
    for method in "auto", "bp":
        seconds, result = timed(partial(signals.decode, checks, frames, method=method, workers=THREADS), warm=True)
        yield {
            "Task": f"2,000 WiMAX frames at 2 dB, `{method}`",
            "Outcome": f"{result.certified.mean():.0%} certified",
        } | beside(seconds, "`ldpc`", peer)
    (seconds, result), solved = (
        timed(partial(signals.decode, checks, frames[:12], method="lp"), warm=True),
        _whole_lp(checks, frames[:12]),
    )
    same = np.allclose(result.bound, [found.fun for _, found in solved], atol=1e-5)
    yield {"Task": "The LP optimum of 12 of them", "Outcome": same} | beside(
        seconds, "HiGHS", sum(each for each, _ in solved)
    )
    copies = signals.models.shifted_copies(12, length=12, noise=0.7).copies
    seconds, result = timed(partial(signals.align, copies, method="sdp"))
    yield {"Task": "The SDP of 12 copies of 12", "Outcome": result.certificate.optimal} | beside(
        seconds, "SCS", once(partial(_alignment_by_scs, copies))[0]
    )
    sample = signals.models.shifted_copies(100_000, length=64, noise=2)
    seconds, result = once(partial(signals.align, sample.copies))
    yield {
        "Task": "100,000 copies of 64, noise 2",
        "Outcome": f"error {sample.error(result.signal):.3f}",
        "Seconds": seconds,
    }


@benchmark
def frame_errors(data: Path) -> Rows:
    for row in known(data, "codes"):
        if "sum-product" in row["quantity"] and 0.01 < float(row["value"]) < 0.4:
            checks, snr = planted.read_alist(data / row["file"]), float(row["quantity"].split("Eb/N0 ")[1].split()[0])
            frames = signals.models.awgn(np.zeros((3000, checks.shape[1])), 0.5, snr)
            rates = {
                f"`{name}`": signals.decode(checks, frames, method=name).bits.any(axis=1).mean()
                for name in ("bp", "auto")
            }
            yield {"Code": Path(row["file"]).stem, "Eb/N0": str(snr), "Published": float(row["value"]), **rates}
