"""Cliques and bicliques in the laboratory."""

from typing import Any

import numpy as np

from planted.cliques import models
from planted.cliques.bicliques import biclique
from planted.cliques.maximum import clique
from planted.cliques.methods import BICLIQUE_METHODS, METHODS
from planted.core.arrays import Array
from planted.core.experiment import Content, Experiment
from planted.graph.graph import edge_columns


def _score(truth: Array, found: Array) -> dict[str, float]:
    shared = len(np.intersect1d(truth, found))
    return {
        "recovered": float(shared == len(truth) == len(found)),
        "jaccard": shared / max(len(np.union1d(truth, found)), 1),
    }


def _block_score(sample: models.PlantedBlock, found: Any) -> dict[str, float]:
    """A user's method may return the rows and the columns as a pair."""
    rows, columns = found if isinstance(found, tuple) else (found.rows, found.columns)
    return _score(np.append(sample.rows, -1 - sample.columns), np.append(rows, -1 - np.asarray(columns)))


def _block_files(sample: models.PlantedBlock) -> tuple[Content, Content]:
    entries, sides = sample.matrix.tocoo(), np.repeat(["row", "column"], [len(sample.rows), len(sample.columns)])
    return {"row": entries.row, "column": entries.col}, {"side": sides, "name": np.append(sample.rows, sample.columns)}


EXPERIMENTS = [
    Experiment(
        models={"planted-clique": models.planted_clique},
        solver=clique,
        methods=METHODS,
        inputs=lambda sample: (sample.graph,),
        answer="members",
        score=lambda sample, members: _score(sample.truth, members),
        files=lambda sample: (edge_columns(sample.graph), {"node": sample.truth}),
        adversaries={"decoy": models.add_decoy},
    ),
    Experiment(
        models={"planted-biclique": models.planted_biclique},
        solver=biclique,
        methods=BICLIQUE_METHODS,
        inputs=lambda sample: (sample.matrix,),
        answer="",
        score=_block_score,
        files=_block_files,
    ),
]
