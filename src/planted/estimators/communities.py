"""Community detection as a scikit-learn clusterer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.validation import check_non_negative, validate_data

from planted.communities.recovery import recover
from planted.core.errors import InputError, whole_number
from planted.estimators.parameters import seed_of, workers_of

AFFINITIES = ("nearest_neighbors", "precomputed", "precomputed_nearest_neighbors")


class Communities(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster points by the communities of their neighbour graph, or cluster the nodes of a given graph.

    A neighbour graph is never random: even one blob of points gives regions that stand out from a random graph.
    So on points, `evidence_` says nothing about whether the clusters are well separated.

    Args:
        n_clusters: The number of clusters. None chooses it.
        affinity: "nearest_neighbors" for points, "precomputed" for an adjacency matrix, or
            "precomputed_nearest_neighbors" for the sparse distances of a `KNeighborsTransformer`.
        n_neighbors, metric: The neighbour graph of points.
        level, min_size, resolution, method: As for `planted.communities.recover`.

    Attributes:
        labels_: Each sample's cluster, or −1 for a node without edges.
        n_clusters_, confidence_, evidence_: From the result.
        result_: The whole result.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 15,
        metric: str = "euclidean",
        level: int = 0,
        min_size: int = 1,
        resolution: float | None = None,
        method: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.level = level
        self.min_size = min_size
        self.resolution = resolution
        self.method = method
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters of `X`. `y` is ignored."""
        self.result_ = result = recover(
            self._graph(X),
            self.n_clusters,
            level=self.level,
            min_size=self.min_size,
            resolution=self.resolution,
            method=self.method,
            rng=seed_of(self.random_state),
            workers=workers_of(self.n_jobs),
        )
        self.labels_, self.n_clusters_ = result.labels.astype(np.int64), result.k
        self.confidence_, self.evidence_ = result.confidence, result.evidence
        return self

    def _graph(self, X: Any) -> Any:
        if self.affinity not in AFFINITIES:
            raise InputError(f"affinity must be one of {', '.join(AFFINITIES)}, not {self.affinity!r}.")
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_min_samples=2)
        if self.affinity == "nearest_neighbors":
            count = min(whole_number("n_neighbors", self.n_neighbors, least=1), X.shape[0] - 1)
            return kneighbors_graph(X, count, metric=self.metric, n_jobs=self.n_jobs or -1)
        check_non_negative(X, "Communities.fit")
        if self.affinity == "precomputed":
            return X
        if isinstance(X, np.ndarray):
            raise InputError("precomputed_nearest_neighbors takes a sparse matrix, whose entries are the neighbours.")
        neighbours = X.copy()
        neighbours.data[:] = 1  # A stored distance of 0 is a neighbour too.
        return neighbours

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity != "nearest_neighbors"
        return tags
