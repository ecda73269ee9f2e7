"""k-means and k-median."""

from functools import partial
from pathlib import Path

import cvxpy
import kmedoids
import numpy as np
from scipy import optimize, sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from benchmarks.harness import THREADS, Rows, benchmark, beside, known, once, timed, times
from planted.clustering import kmeans, kmedian
from planted.io.or_library import read_medians


def _sdp_by_scs(points: np.ndarray, k: int) -> None:
    matrix = cvxpy.Variable((len(points),) * 2, PSD=True)
    cost = cvxpy.sum(cvxpy.multiply(cdist(points, points, "sqeuclidean") / points.var() / len(points), matrix))
    rules = [cvxpy.sum(matrix, axis=1) == 1, cvxpy.trace(matrix) == k, matrix >= 0]
    cvxpy.Problem(cvxpy.Minimize(cost), rules).solve(cvxpy.SCS, time_limit_secs=25)


@benchmark
def k_means(data: Path) -> Rows:
    cases = [
        (
            Path(row["file"]).stem,
            np.loadtxt(data / row["file"], delimiter=",", skiprows=1),
            int(row["k"]),
            float(row["value"]),
        )
        for row in known(data, "kmeans")
    ]
    kmeans(cases[0][1], 3, prove=True, gap=1e-2)
    runs = [(kmeans(points, k, workers=THREADS), value) for _, points, k, value in cases]
    close = sum(run.value <= 1.001 * value for run, value in runs)
    yield {
        "Task": "Within 0.1% of the known value, slowest",
        "Outcome": f"{close} of {len(runs)}",
        "Seconds": max(run.seconds for run, _ in runs),
    }
    ours = theirs = reached = 0
    for _, points, k, _ in (hard := [case for case in cases if case[2] >= 10]):
        peer, fitted = timed(partial(KMeans(k, n_init=10, random_state=0).fit, points))
        seconds, run = timed(partial(kmeans, points, k, time_limit=peer / 4, workers=THREADS))
        ours, theirs, reached = ours + seconds, theirs + peer, reached + (run.value <= fitted.inertia_ * (1 + 1e-9))
    yield {"Task": "Reach its cost under a time limit, k ≥ 10", "Outcome": f"{reached} of {len(hard)}"} | beside(
        ours, "`KMeans(n_init=10)`", theirs
    )
    clouds = {"blobs": make_blobs(1_000_000, 16, centers=50, cluster_std=3, random_state=0)[0]}
    clouds["no clusters"] = np.random.default_rng(0).standard_normal((1_000_000, 16))
    for name, points in clouds.items():
        (seconds, run), (peer, fitted) = (
            once(partial(kmeans, points, 50, workers=THREADS)),
            once(partial(KMeans(50, random_state=0).fit, points)),
        )
        yield {
            "Task": f"A million points, k = 50, {name}",
            "Outcome": f"{run.value / fitted.inertia_:.4f} of its cost",
        } | beside(seconds, "`KMeans`", peer)
    wanted = {"iris": 5, "wine": 10, "seeds": 10, "ecoli": 10, "ruspini": 10}
    proofs = [
        kmeans(points, k, prove=True, gap=1e-4, time_limit=20)
        for name, points, k, _ in cases
        if k <= wanted.get(name, 0)
    ]
    done = sum(run.certificate.gap <= 1e-4 for run in proofs)
    yield {
        "Task": "Prove to 1e-4, slowest",
        "Outcome": f"{done} of {len(proofs)}",
        "Seconds": max(run.seconds for run in proofs),
    }
    points = make_blobs(300, 4, centers=5, cluster_std=3, random_state=0)[0]
    seconds, run = timed(partial(kmeans, points, 5, method="sdp"))
    yield {"Task": "The SDP of 300 points", "Outcome": f"gap {run.certificate.gap:.1%}"} | beside(
        seconds, "SCS", once(partial(_sdp_by_scs, points, 5))[0]
    )


def _median_mip(distances: np.ndarray, k: int) -> None:
    size = len(distances)
    each, ones = sparse.eye_array(size), np.ones((1, size))
    rows = sparse.block_array(
        [[sparse.kron(each, ones), None], [sparse.eye_array(size**2), -sparse.kron(ones.T, each)], [None, ones]]
    )
    high = np.concatenate([ones[0], np.zeros(size**2), [k]])
    rules = optimize.LinearConstraint(rows, np.where(high, high, -np.inf), high)
    binary = np.arange(size**2 + size) >= size**2
    optimize.milp(
        np.append(distances, 0 * ones), constraints=rules, integrality=binary, bounds=(0, 1), options={"time_limit": 5}
    )


@benchmark
def k_median(data: Path) -> Rows:
    for row in known(data, "kmedian"):
        distances, k = read_medians((data / row["file"]).read_bytes())
        solve = partial(kmedian, distances, k, "precomputed", workers=THREADS)
        (seconds, proved), peer = (
            timed(partial(solve, prove=True), warm=True),
            once(partial(_median_mip, distances, k))[0],
        )
        (quick, default), (theirs, swapped) = (
            once(solve),
            timed(partial(kmedoids.fasterpam, distances, k, random_state=0)),
        )
        yield {
            "Instance": Path(row["file"]).stem,
            "Optimum": int(row["value"]),
            "Default": f"{default.value:,.0f} ({quick:.3f} s)",
            "FasterPAM": f"{swapped.loss:,.0f} ({theirs:.3f} s)",
            "Proved": proved.certificate.optimal and proved.value == float(row["value"]),
            "Seconds": seconds,
            "HiGHS": peer,
            "Faster by": times(peer, seconds),
        }
