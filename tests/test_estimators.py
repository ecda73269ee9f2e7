import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy
from graphs import partition
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from planted import InputError
from planted.estimators import Communities, annotate


@parametrize_with_checks([Communities()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "steps",
    [[Communities()], [KNeighborsTransformer(n_neighbors=15), Communities(affinity="precomputed_nearest_neighbors")]],
)
def test_pipelines_cluster_the_digits(steps):
    points, digits = load_digits(return_X_y=True)
    assert adjusted_mutual_info_score(digits, make_pipeline(PCA(30, random_state=0), *steps).fit_predict(points)) > 0.82


def test_a_precomputed_graph():
    graph, truth = partition([50] * 4, 0.4, 0.02)
    fitted = Communities(affinity="precomputed").fit(graph)
    assert (fitted.n_clusters_, fitted.evidence_.significant) == (4, True)
    assert adjusted_mutual_info_score(truth, fitted.labels_) == 1


def test_annotate_does_what_scanpys_leiden_does(tmp_path):
    points, kinds = make_blobs(400, 20, centers=4, random_state=0)
    cells = anndata.AnnData(points, obs=pd.DataFrame(index=[f"cell{at}" for at in range(400)]))
    with pytest.raises(InputError, match=r"scanpy\.pp\.neighbors"):
        annotate(cells)
    scanpy.pp.neighbors(cells, use_rep="X", method="gauss")
    assert "planted" in annotate(cells, copy=True).obs
    assert "planted" not in cells.obs
    assert annotate(cells) is None
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2, directed=False)
    assert list(cells.obs["planted"].cat.categories) == list(cells.obs["leiden"].cat.categories) == list("0123")
    assert adjusted_mutual_info_score(kinds, cells.obs["planted"]) == 1
    annotate(cells, 2, restrict_to=("planted", ["0"]))
    assert set(cells.obs["planted_R"]) == {"0,0", "0,1", "1", "2", "3"}
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(tmp_path / "cells.h5ad")
    assert np.bool_(anndata.read_h5ad(tmp_path / "cells.h5ad").uns["planted"]["evidence"]["significant"])
