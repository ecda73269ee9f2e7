"""The entry point: from a graph to its largest clique, with evidence and a bound."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.cliques.evidence import BlockEvidence, clique_p_value
from planted.cliques.exact import Search
from planted.cliques.methods import METHODS
from planted.cliques.ordering import Ordered
from planted.core.arrays import Array, Seed
from planted.core.errors import InputError
from planted.core.result import Certificate, Result, Stop
from planted.core.run import Run
from planted.core.words import listed
from planted.graph.conversion import as_graph
from planted.numerics.branching import Incumbent, checked_gap

# A proof stops after this many operations on words, which is some hours.
MOST_WORK = 1e13


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Clique(Result):
    """Attributes:
    nodes: The names of all the graph's nodes.
    members: The positions in `nodes` of a set in which every two are joined.
    value: Their number.
    """

    nodes: Array
    members: Array
    value: int
    evidence: BlockEvidence
    certificate: Certificate

    def columns(self) -> dict[str, Array]:
        return {"node": self.nodes, "member": np.isin(np.arange(len(self.nodes)), self.members).astype(np.int8)}

    def summary(self) -> str:
        found = f"Found a clique of {self.value:,} among {len(self.nodes):,} nodes: {listed(self.nodes[self.members])}."
        return "\n".join(
            [found, self.evidence.sentence(), self.certificate.sentence("clique", "more"), self.stop.advice]
        ).strip()


def clique(
    graph: Any,
    *,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Clique:
    """Find a largest set of nodes in which every two are joined. Weights and directions are ignored.

    `prove` goes on with an exact search, until the relative `gap` is reached.
    """
    chosen = METHODS.find(method)
    with Run(rng, workers, time_limit) as run:
        graph = as_graph(graph)
        if graph.first_negative:
            raise InputError(f"{graph.first_negative}: the weight is negative. To count every edge, pass --unweighted.")
        if not graph.n_edges:
            raise InputError("the graph has no edges between different nodes.")
        ordered = Ordered.of(graph.adjacency, graph.name_order)
        # Peeling ends in a clique.
        first = np.arange(np.append(np.diff(ordered.indptr) == np.arange(ordered.size), False).argmin())
        first = first if chosen.name == "auto" else first[:1]
        best = Incumbent(-len(first), first, checked_gap(gap), whole=True)
        search = Search(ordered, best, run)
        bound = np.floor(METHODS.load(chosen)(ordered, best, search, run))
        if prove and -bound < best.cutoff:
            search.advance(MOST_WORK)
            if -search.bound < best.cutoff:
                run.reached(Stop.NODE_LIMIT)
        size = len(best.solution)
        return Clique(
            nodes=graph.nodes,
            members=np.sort(ordered.nodes[best.solution]),
            value=size,
            evidence=BlockEvidence.of(clique_p_value(ordered.degrees, best.solution)),
            certificate=Certificate.of(size, min(bound, search.bound), whole=True),
            **run.report(chosen.name, graph.notices),
        )
