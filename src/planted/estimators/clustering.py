"""k-means and k-median as scikit-learn clusterers."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from planted.clustering.lloyd import nearest
from planted.clustering.means import kmeans
from planted.clustering.medians import distances, kmedian
from planted.clustering.points import TooFewPoints, as_points, as_weights
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.estimators.parameters import seed_of, workers_of


class _Centres(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    def _points(self, X: Any, *, reset: bool = False) -> Array:
        if not reset:
            check_is_fitted(self)
        return as_points(validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset))

    def _solve(self, solver: Any, points: Array, *arguments: Any, **options: Any) -> Any:
        options |= {"prove": self.prove, "rng": seed_of(self.random_state), "workers": workers_of(self.n_jobs)}
        try:
            result = solver(points, self.n_clusters, *arguments, **options)
        except TooFewPoints as error:
            if self.n_clusters > len(points):
                raise InputError(f"n_samples={len(points)} should be >= n_clusters={self.n_clusters}.") from None
            # scikit-learn's own estimators warn, and go on with fewer.
            warnings.warn(str(error), ConvergenceWarning, stacklevel=3)
            result = solver(
                points, error.distinct, *arguments, **options | {"init": None} if "init" in options else options
            )
        self.result_, self.labels_, self.inertia_ = result, result.labels.astype(np.int32), result.value
        self.certificate_, self._n_features_out, self.n_iter_ = result.certificate, result.k, 1
        return result

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.transformer_tags.preserves_dtype = True, ["float64", "float32"]
        return tags


class KMeans(_Centres):
    """A replacement for `sklearn.cluster.KMeans`, by `planted.clustering.kmeans`.

    Args:
        n_clusters: None chooses it.
        init: An array of centres to run Lloyd's iteration from. Anything else gets the default search.
        n_init, max_iter, tol, verbose, copy_x, algorithm: Accepted, and ignored: the search sets its own effort.
        prove: Tighten `certificate_` until it proves the answer.

    Attributes:
        cluster_centers_, labels_, inertia_: As in scikit-learn. `n_iter_` is 1.
        certificate_, result_: The bound, and the whole result.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        init: Any = "k-means++",
        n_init: Any = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = 0,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        prove: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.init, self.n_init, self.max_iter, self.tol = n_clusters, init, n_init, max_iter, tol
        self.verbose, self.random_state, self.copy_x, self.algorithm = verbose, random_state, copy_x, algorithm
        self.prove, self.n_jobs = prove, n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        init = None if isinstance(self.init, str) or callable(self.init) else self.init
        self.cluster_centers_ = self._solve(
            kmeans, self._points(X, reset=True), weights=sample_weight, init=init
        ).centers
        return self

    def predict(self, X: Any) -> Array:
        return nearest(self._points(X), self.cluster_centers_)

    def transform(self, X: Any) -> Array:
        """Return the distance from each point to each centre."""
        points = self._points(X)
        return distances(points, self.cluster_centers_, "euclidean").astype(points.dtype)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the sum of squares."""
        squares = self.transform(X).min(axis=1).astype(np.float64) ** 2
        return -float(as_weights(sample_weight, len(squares)) @ squares)


class KMedoids(_Centres):
    """A replacement for the `KMedoids` of scikit-learn-extra and of kmedoids, by `planted.clustering.kmedian`.

    Args:
        metric: One of SciPy's, a function, or "precomputed".
        method, init, max_iter: Accepted, and ignored.

    Attributes:
        medoid_indices_, labels_, inertia_, certificate_, result_: From the result.
        cluster_centers_: The medoids, or None if the distances were precomputed.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Any = "euclidean",
        method: str = "fasterpam",
        init: Any = "random",
        max_iter: int = 300,
        random_state: Any = 0,
        prove: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.metric, self.method, self.init, self.max_iter = n_clusters, metric, method, init, max_iter
        self.random_state, self.prove, self.n_jobs = random_state, prove, n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        points = self._points(X, reset=True)
        if self.metric == "precomputed":
            check_non_negative(points, "KMedoids.fit")
        self.medoid_indices_ = self._solve(kmedian, points, self.metric, weights=sample_weight).medoids
        self.cluster_centers_ = None if self.metric == "precomputed" else points[self.medoid_indices_]
        return self

    def transform(self, X: Any) -> Array:
        """Return the distance from each point to each medoid."""
        points = self._points(X)
        if self.cluster_centers_ is None:
            return points[:, self.medoid_indices_]
        return distances(points, self.cluster_centers_, self.metric).astype(points.dtype)

    def predict(self, X: Any) -> Array:
        return self.transform(X).argmin(axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
