"""Communities of the cells in an AnnData object."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from planted.communities.recovery import recover
from planted.core.errors import InputError
from planted.estimators.parameters import seed_of, workers_of
from planted.graph.conversion import as_graph


def annotate(
    adata: Any,
    n_clusters: int | None = None,
    *,
    resolution: float | None = None,
    restrict_to: tuple[str, Iterable[str]] | None = None,
    key_added: str = "planted",
    adjacency: Any = None,
    use_weights: bool = True,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    copy: bool = False,
    random_state: Any = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Any:
    """Cluster cells by their neighbour graph, with the arguments and outputs of `scanpy.tl.leiden`.

    Sets `obs[key_added]` to the groups "0", "1", ... as categories, largest first. Also sets
    `obs[key_added + "_confidence"]`, and `uns[key_added]` with the parameters and the evidence. A cell without
    neighbours gets no category. `options` go to `planted.communities.recover`.

    Returns:
        A copy of `adata` if `copy` is true. Otherwise None, and `adata` is changed.
    """
    matrix = sparse.csr_array(_neighbours(adata, neighbors_key, obsp) if adjacency is None else adjacency)
    if matrix.shape != (adata.n_obs, adata.n_obs):
        raise InputError(f"the graph has shape {matrix.shape}, and there are {adata.n_obs:,} cells.")
    chosen, prefix = np.arange(adata.n_obs), ""
    groups = np.full(adata.n_obs, None, object)
    if restrict_to is not None:
        column, categories = restrict_to[0], list(restrict_to[1])
        if column not in adata.obs or not set(categories) <= set(adata.obs[column]):
            raise InputError(f"restrict_to must be a column of adata.obs and some of its values, not {restrict_to!r}.")
        chosen, prefix = np.flatnonzero(adata.obs[column].isin(categories)), "-".join(map(str, categories)) + ","
        matrix, groups = matrix[chosen][:, chosen], adata.obs[column].astype(str).to_numpy(object, copy=True)
        key_added += "_R" * (key_added == "planted")
    options |= {"resolution": resolution, "rng": seed_of(random_state), "workers": workers_of(n_jobs)}
    result = recover(as_graph(matrix, unweighted=not use_weights), n_clusters, **options)
    names = [f"{prefix}{group}" for group in range(result.k)]
    groups[chosen] = np.array([*names, None], object)[result.labels]
    confidence = np.full(adata.n_obs, np.nan)
    confidence[chosen] = result.confidence

    adata = adata.copy() if copy else adata
    others = sorted(set(groups) - {None, *names}, key=lambda name: (len(name), name))
    adata.obs[key_added] = pd.Categorical(groups, categories=[*others, *names])
    adata.obs[f"{key_added}_confidence"] = confidence
    adata.uns.pop(f"{key_added}_colors", None)  # Those of an earlier run may be too few.
    parameters = {"n_clusters": n_clusters, "resolution": resolution, "random_state": random_state}
    adata.uns[key_added] = {
        "params": {name: value for name, value in parameters.items() if isinstance(value, int | float)},
        "evidence": vars(result.evidence).copy(),
    }
    return adata if copy else None


def _neighbours(adata: Any, neighbors_key: str | None, obsp: str | None) -> Any:
    if neighbors_key is not None and obsp is not None:
        raise InputError("neighbors_key and obsp both choose the graph. Give only one.")
    if neighbors_key is not None and neighbors_key not in adata.uns:
        raise InputError(f"adata.uns has no {neighbors_key!r}. Run scanpy.pp.neighbors with that key_added.")
    key = obsp or adata.uns.get(neighbors_key or "neighbors", {}).get("connectivities_key", "connectivities")
    if key not in adata.obsp:
        raise InputError(f"adata.obsp has no {key!r}. Run scanpy.pp.neighbors first, or pass adjacency.")
    return adata.obsp[key]
