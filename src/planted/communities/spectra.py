"""The spectra of a graph's operators, beside the bulk that noise would fill."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from planted.communities.nonbacktracking import leading_pairs
from planted.communities.preparation import prepare
from planted.communities.problem import Problem
from planted.core.arrays import Array, Seed
from planted.core.errors import InputError, whole_number
from planted.core.limits import check_memory
from planted.core.methods import Method, MethodTable
from planted.core.progress import announce
from planted.core.result import Result
from planted.core.run import Run
from planted.core.words import counted
from planted.graph.conversion import as_graph
from planted.graph.graph import Graph
from planted.numerics.lanes import MOST_LANES

OPERATORS = MethodTable(
    "planted.communities",
    Method("nonbacktracking", "spectra:_nonbacktracking", "The non-backtracking matrix, through Ihara–Bass."),
    Method("adjacency", "spectra:_adjacency", "The adjacency matrix A."),
    Method("laplacian", "spectra:_laplacian", "The Laplacian D − A."),
    Method("normalized-laplacian", "spectra:_normalized", "The Laplacian, scaled on each side by the root of D."),
    Method("bethe-hessian", "spectra:_bethe_hessian", "The Bethe Hessian (r² − 1)I − rA + D."),
    what="operator",
)
# Each takes a few seconds. The non-backtracking matrix is twice the size, and is not symmetric.
MOST_COMPLETE, MOST_COMPLETE_NONBACKTRACKING = 3000, 1000
# The edge of a finite bulk is ragged, so an outlier must pass it by this part of its radius.
MARGIN = 0.03
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Expansion:
    """A regular graph's adjacency spectrum, against the best that a large graph can do.

    Attributes:
        second: The largest size of an eigenvalue, apart from the degree and, in a bipartite graph, its negative.
        bound: 2√(d − 1). By Friedman's theorem, `second` tends to this in a large random regular graph.
        alon_boppana: Nilli's form of that bound for this graph's diameter: the second eigenvalue is at least this.
        ramanujan: Whether `second` is at most `bound`. None where the two are too close to tell.
    """

    degree: int
    second: float
    bound: float
    alon_boppana: float | None
    ramanujan: bool | None


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Spectrum(Result):
    """Attributes:
    operator: Its name.
    eigenvalues: In falling order of value or, where they are complex, of size.
    complete: Whether these are all of them. Otherwise they are the outermost.
    bulk_center, bulk_radius: The interval or disc that a random graph of these degrees would fill. The Bethe
        Hessian's bulk is all positive numbers: it has no centre, and its radius is the r at which it is taken.
    outliers: The real eigenvalues clearly outside the bulk.
    regular: For an unweighted regular graph, its expansion.
    """

    operator: str
    eigenvalues: Array
    complete: bool
    bulk_center: float | None
    bulk_radius: float
    outliers: Array
    regular: Expansion | None

    def columns(self) -> dict[str, Array]:
        return {"real": self.eigenvalues.real, "imaginary": self.eigenvalues.imag}

    def summary(self) -> str:
        count, centre, radius = counted(len(self.eigenvalues), "eigenvalue"), self.bulk_center, self.bulk_radius
        if centre is None:
            bulk = f"At r = {radius:.4g}, noise gives positive values."
        elif self.operator == "nonbacktracking":
            bulk = f"Noise fills a disc of radius {radius:.4g}."
        else:
            bulk = f"Noise fills {centre - radius:.4g} to {centre + radius:.4g}."
        listed = ", ".join(f"{value:.4g}" for value in self.outliers[:8]) + " and more" * (len(self.outliers) > 8)
        lines = [
            f"The {self.operator} matrix: {'all' if self.complete else 'the outermost'} {count}. {bulk}",
            f"{counted(len(self.outliers), 'real one')} outside it: {listed}." if listed else "No real one is outside.",
        ]
        if regular := self.regular:
            verdict = {True: "is", False: "is not", None: "is within rounding of being"}[regular.ramanujan]
            lines.append(
                f"This {regular.degree}-regular graph {verdict} Ramanujan: its second eigenvalue has size "
                f"{regular.second:.5g}, against 2√(d − 1) = {regular.bound:.5g}, the limit for random ones (Friedman)."
            )
            if regular.alon_boppana is not None:
                lines.append(f"At its diameter, no graph has under {regular.alon_boppana:.4g} (Alon–Boppana).")
        return "\n".join(lines)


def spectrum(
    graph: Any,
    operator: str = "nonbacktracking",
    *,
    count: int = 6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Spectrum:
    """Return the eigenvalues of one of a graph's operators.

    Args:
        graph: As for `recover`.
        operator: A name in `OPERATORS`. The non-backtracking matrix and the Bethe Hessian ignore weights. The former
            has 2n eigenvalues here, and its others are all ±1.
        method: "dense" computes them all, and "iterative" the outermost. The default is dense up to 3,000 nodes, or
            1,000 for the non-backtracking matrix.
        count: How many to compute at each end. The non-backtracking matrix gives its outliers, up to 30.
    """
    chosen, converted = OPERATORS.find(operator), as_graph(graph)
    count, n_nodes = whole_number("count", count, least=1), converted.n_nodes
    if not converted.n_edges:
        raise InputError("the graph has no edges between different nodes.")
    walks = chosen.name == "nonbacktracking"
    most = {"auto": MOST_COMPLETE_NONBACKTRACKING if walks else MOST_COMPLETE, "dense": n_nodes, "iterative": 0}
    if method not in most:
        raise InputError(f"method must be one of {', '.join(most)}, not {method!r}.")
    if complete := n_nodes <= max(most[method], 2 * count + 2):
        check_memory((96 if walks else 24) * n_nodes**2, f"the whole spectrum of {n_nodes:,} nodes")
    with Run(rng, workers, time_limit) as run:
        announce("computing eigenvalues")
        values, centre, radius = OPERATORS.load(chosen)(converted, None if complete else count, run)
        real = values.real[np.abs(values.imag) < 1e-6 * radius]
        outside = real < -1e-9 * radius if centre is None else np.abs(real - centre) > (1 + MARGIN) * radius
        return Spectrum(
            operator=chosen.name,
            eigenvalues=values,
            complete=complete,
            bulk_center=centre,
            bulk_radius=radius,
            outliers=real[outside],
            regular=_expansion(converted.adjacency, run),
            **run.report("dense" if complete else "iterative", converted.notices),
        )


Values = tuple[Array, float | None, float]


def _ends(matrix: sparse.sparray, count: int | None, run: Run) -> Array:
    if count is None:
        return linalg.eigvalsh(matrix.toarray())[::-1]
    # ARPACK's tolerance is relative to each eigenvalue, so none may be near 0.
    shift, start = 2 * abs(matrix).sum(axis=1).max(), run.rng.standard_normal(matrix.shape[0])
    shifted = matrix + shift * sparse.eye_array(matrix.shape[0])
    basis = min(max(40, 4 * count + 1), len(start))
    values = eigsh(shifted, 2 * count, which="BE", v0=start, ncv=basis, tol=TOLERANCE, return_eigenvectors=False)
    return np.sort(values)[::-1] - shift


def _noise_radius(matrix: sparse.csr_array) -> float:
    """Wigner's radius, or Kesten and McKay's for a regular graph."""
    degrees = np.diff(matrix.indptr)
    lost = 1 - 1 / degrees[0] if np.ptp(degrees) == 0 and degrees[0] > 1 else 1.0
    return float(2 * np.sqrt(lost * (matrix.data @ matrix.data) / len(degrees)))


def _adjacency(graph: Graph, count: int | None, run: Run) -> Values:
    return _ends(graph.adjacency, count, run), 0.0, _noise_radius(graph.adjacency)


def _laplacian(graph: Graph, count: int | None, run: Run) -> Values:
    strengths = graph.adjacency.sum(axis=1)
    radius = np.hypot(_noise_radius(graph.adjacency), 2 * strengths.std())
    return _ends(sparse.diags_array(strengths) - graph.adjacency, count, run), float(strengths.mean()), float(radius)


def _normalized(graph: Graph, count: int | None, run: Run) -> Values:
    strengths = abs(graph.adjacency).sum(axis=1)
    scale = sparse.diags_array(np.where(strengths > 0, strengths, np.inf) ** -0.5)
    scaled = sparse.csr_array(scale @ graph.adjacency @ scale)
    return _ends(sparse.diags_array((strengths > 0) * 1.0) - scaled, count, run), 1.0, min(_noise_radius(scaled), 1.0)


def _links(graph: Graph, run: Run) -> tuple[sparse.csr_array, Array]:
    if (graph.adjacency.data != 1).any():
        run.notices.append("This operator ignores the weights.")
    return (graph.adjacency != 0).astype(np.float64), np.diff(graph.adjacency.indptr).astype(np.float64)


def _bethe_hessian(graph: Graph, count: int | None, run: Run) -> Values:
    links, degrees = _links(graph, run)
    radius = float(np.sqrt(max(degrees @ degrees / degrees.sum() - 1, 1)))
    return _ends(sparse.diags_array(radius**2 - 1 + degrees) - radius * links, count, run), None, radius


def _nonbacktracking(graph: Graph, count: int | None, run: Run) -> Values:
    links, degrees = _links(graph, run)
    if count is None:
        identity = sparse.eye_array(graph.n_nodes)
        matrix = sparse.block_array([[links, sparse.diags_array(1 - degrees)], [identity, None]])
        values = linalg.eigvals(matrix.toarray(), overwrite_a=True)
    else:
        problem = Problem(prepare(Graph(np.arange(graph.n_nodes), links), run).network, run)
        # The Bethe Hessian counts the outliers. Eigenvalues in the bulk would never converge.
        wanted = 1 + (len(problem.spectrum.outliers()) if problem.spectrum.radius > 1 else 0)
        values = leading_pairs(problem.network, min(wanted, MOST_LANES - 2), run, tolerance=2e-3).values + 0j
    values = values[np.lexsort([-values.imag, -values.real, -np.abs(values).round(9)])]
    return values, 0.0, float(np.sqrt(max(np.abs(values).max(), 1)))


def _expansion(adjacency: sparse.csr_array, run: Run) -> Expansion | None:
    from scipy.sparse import csgraph

    degrees = np.diff(adjacency.indptr)
    if np.ptp(degrees) or degrees[0] < 2 or (adjacency.data != 1).any():
        return None
    degree, small = int(degrees[0]), len(degrees) <= MOST_COMPLETE
    distances = csgraph.shortest_path(adjacency, unweighted=True, indices=0)
    bound, connected = 2 * (degree - 1) ** 0.5, np.isfinite(distances).all()
    if not connected:
        return Expansion(degree, float(degree), bound, None, degree <= bound)
    bipartite = (np.repeat(distances, degrees) != distances[adjacency.indices]).all()
    second = float(np.abs(_ends(adjacency, None if small else 2, run)[1 : -1 if bipartite else None]).max())
    # Iteration finds each eigenvalue from inside, to within its tolerance.
    unsure = not small and bound - 3 * degree * TOLERANCE < second <= bound + 1e-9
    # Two edges lie at least this far apart, and the bound needs 2·reach + 2.
    reach = (int(distances.max()) - 2) // 2 - 1
    least = bound - (bound - 1) / (reach + 1) if reach >= 0 else None
    return Expansion(degree, second, bound, least, None if unsure else second <= bound + 1e-9)
