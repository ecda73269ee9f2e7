"""Reading a large edge list with text names."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import planted
from benchmarks.harness import Rows, apart, benchmark, timed, times, with_peak

NODES, EDGES = 1_000_000, 5_000_000


def _with_pandas(path: Path) -> sparse.csr_array:
    """Do the same job: read the names as text, number them, and build the symmetric matrix."""
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    codes, names = pd.factorize(pd.concat([frame.source, frame.target]))
    half = sparse.csr_array((np.ones(len(frame)), tuple(codes.reshape(2, -1))), shape=(len(names),) * 2)
    return half.maximum(half.T)


READERS = {
    "`planted.read_graph`": lambda path: planted.read_graph(path),
    "pandas, to the same matrix": _with_pandas,
    "pandas, `read_csv` alone": pd.read_csv,
}


def _measured(name: str, small: Path, large: Path) -> tuple[float, int]:
    READERS[name](small)
    peak = with_peak(partial(READERS[name], large))[1]
    return timed(partial(READERS[name], large))[0], peak


@benchmark
def reading() -> Rows:
    names = np.array([f"user_{number}" for number in range(NODES)], object)
    frame = pd.DataFrame(names[np.random.default_rng(0).integers(NODES, size=(EDGES, 2))], columns=["source", "target"])
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        frame[:1000].to_csv(small, index=False)
        frame.to_csv(large, index=False)
        measured = {name: apart(_measured, name, small, large) for name in READERS}
    ours = next(iter(measured.values()))[0]
    for name, (seconds, peak) in measured.items():
        yield {"Reader": name, "Seconds": seconds, "Ratio": times(seconds, ours), "Peak bytes an edge": peak // EDGES}
