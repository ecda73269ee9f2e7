"""Matrix completion, mixtures and topics as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    DensityMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from planted.completion.completing import complete
from planted.core.arrays import Array
from planted.core.run import Run
from planted.estimators.parameters import seed_of, workers_of
from planted.moments.documents import topics
from planted.moments.mixtures import mixture
from planted.numerics.row_solves import solve_rows


class LowRankImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fill in NaN by a low-rank fit of the standardised columns. New rows are regressed on the fitted components.

    A row or a column without observations stays NaN.
    """

    def __init__(self, rank: int | None = None, *, random_state: Any = 0, n_jobs: int | None = None) -> None:
        self.rank, self.random_state, self.n_jobs = rank, random_state, n_jobs

    def _values(self, X: Any, *, reset: bool) -> Array:
        return validate_data(
            self, X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan", reset=reset, copy=not reset
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        given = np.ma.masked_invalid(self._values(X, reset=True).astype(np.float64))
        # Scaling alone keeps the rank as it is, which centring would not.
        self.scale_ = np.ma.filled(given.std(axis=0), 0)
        self.scale_ = np.where(
            self.scale_ > 0, self.scale_, np.ma.filled(abs(given).max(axis=0), 0) + (self.scale_ == 0)
        )
        scaled = given.filled(np.nan) / self.scale_
        self.result_ = complete(scaled, self.rank, rng=seed_of(self.random_state), workers=workers_of(self.n_jobs))
        left, self.components_ = self.result_.factors[0], self.result_.factors[1].T
        noise = np.nanmean((scaled - left @ self.components_) ** 2)
        noise = max(noise, self.result_.evidence.error**2 if self.result_.evidence else 0) + 1e-14
        left = left[~np.isnan(left[:, 0])]
        self.mean_ = left.mean(axis=0)
        spread = np.atleast_2d(np.cov(left.T, ddof=0)) + 1e-9 * np.mean(left**2) * np.eye(len(self.mean_))
        self.ridge_ = noise * np.linalg.inv(spread)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        values = self._values(X, reset=False)
        gaps = np.isnan(values)
        seen = ~gaps & ~np.isnan(self.components_[0])
        rows = np.flatnonzero(gaps.any(axis=1) & seen.any(axis=1))
        targets = sparse.csr_array(
            ((values / self.scale_)[rows][seen[rows]], np.nonzero(seen[rows])), shape=(len(rows), values.shape[1])
        )
        with Run(workers=workers_of(self.n_jobs)) as run:
            places = solve_rows(targets, self.components_.T, self.ridge_, run, centre=self.mean_)
        values[rows] = np.where(gaps[rows], places @ self.components_ * self.scale_, values[rows])
        return values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.transformer_tags.preserves_dtype = True, ["float64", "float32"]
        return tags


class GaussianMixture(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """`planted.moments.mixture`, with the methods of scikit-learn's namesake. None chooses the number."""

    def __init__(
        self,
        n_components: int | None = 1,
        *,
        covariance_type: str = "full",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components, self.covariance_type = n_components, covariance_type
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        points, options = (
            validate_data(self, X, ensure_min_samples=2),
            {"rng": seed_of(self.random_state), "workers": workers_of(self.n_jobs)},
        )
        self.result_ = result = mixture(points, self.n_components, covariance=self.covariance_type, **options)  # type: ignore[arg-type]
        self.weights_, self.means_, self.covariances_ = result.weights, result.means, result.covariances
        self.converged_, self.lower_bound_ = result.stop == "converged", result.log_likelihood / len(points)
        return self

    def _posterior(self, X: Any) -> tuple[Array, Array]:
        check_is_fitted(self)
        return self.result_.posterior(validate_data(self, X, reset=False))

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        return self.fit(X).result_.labels

    def predict(self, X: Any) -> Array:
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> Array:
        return self._posterior(X)[1]

    def score_samples(self, X: Any) -> Array:
        return self._posterior(X)[0]

    def score(self, X: Any, y: Any = None) -> float:
        return float(self.score_samples(X).mean())


class Topics(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`planted.moments.topics` on word counts. `transform` gives documents' shares, and `components_` the topics."""

    def __init__(
        self,
        n_components: int = 10,
        *,
        model: str = "single",
        concentration: float = 1.0,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components, self.model, self.concentration = n_components, model, concentration
        self.random_state, self.n_jobs = random_state, n_jobs

    def _counts(self, X: Any, *, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self)
        check_non_negative(counts := validate_data(self, X, accept_sparse="csr", reset=reset), "Topics")
        return counts

    def fit(self, X: Any, y: Any = None) -> Self:
        counts = self._counts(X, reset=True)
        self.result_ = topics(
            counts,
            self.n_components,
            model=self.model,
            concentration=self.concentration,
            rng=seed_of(self.random_state),
            workers=workers_of(self.n_jobs),
        )
        self.components_, self.labels_, self._n_features_out = (
            self.result_.topics,
            self.result_.labels,
            self.n_components,
        )
        return self

    def transform(self, X: Any) -> Array:
        counts = self._counts(X)
        return self.result_.shares(counts)

    def predict(self, X: Any) -> Array:
        return self.transform(X).argmax(axis=1)

    def score(self, X: Any, y: Any = None) -> float:
        counts = self._counts(X)
        return self.result_.score(counts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
