"""Signals in the laboratory."""

from typing import Any

import numpy as np

from planted.core.experiment import Experiment
from planted.signals import models, theory
from planted.signals.alignment import align
from planted.signals.decoding import decode
from planted.signals.methods import ALIGN_METHODS, DECODE_METHODS, SPARSE_METHODS
from planted.signals.pursuit import sparse


def _sparse_score(sample: models.Measured, signal: Any) -> dict[str, float]:
    error = float(np.linalg.norm(signal - sample.truth) / (np.linalg.norm(sample.truth) or 1))
    return {"recovered": error < 1e-4, "relative_error": error}


def _margin(_: str, given: dict[str, Any]) -> dict[str, float]:
    return {
        "margin": given["measurements"] / given["length"] - theory.donoho_tanner(given["nonzeros"] / given["length"])
    }


EXPERIMENTS = [
    Experiment(
        models={"sparse-signal": models.sparse_signal},
        solver=sparse,
        methods=SPARSE_METHODS,
        inputs=lambda sample: (sample.matrix, sample.measurements),
        answer="signal",
        score=_sparse_score,
        files=lambda sample: (np.column_stack([sample.matrix, sample.measurements]), {"value": sample.truth}),
        theory=_margin,
    ),
    Experiment(
        models={"ldpc": models.ldpc},
        solver=decode,
        methods=DECODE_METHODS,
        inputs=lambda sample: (sample.matrix, sample.measurements),
        answer="bits",
        score=lambda sample, bits: {"frame_errors": (bits != sample.truth).any(axis=1).mean()},
        files=lambda sample: ({"checks": sample.matrix.toarray(), "llrs": sample.measurements}, sample.truth),
    ),
    Experiment(
        models={"shifted-copies": models.shifted_copies},
        solver=align,
        methods=ALIGN_METHODS,
        inputs=lambda sample: (sample.copies,),
        answer="signal",
        score=lambda sample, signal: {"relative_error": sample.error(signal)},
        files=lambda sample: (sample.copies, {"value": sample.signal}),
    ),
]
