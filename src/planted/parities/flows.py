"""Two labels by a minimum cut, where every frustrated cycle passes through one node, as with an image's prior."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from planted.core.arrays import Array
from planted.parities.signed import Signed

# SciPy's flows are 32-bit whole numbers, and a reverse edge can hold twice its capacity.
HEAVIEST = 2**29


def solve(graph: Signed) -> tuple[Array, float] | None:
    """Return spins and a bound, if the graph without its busiest node has no frustration."""
    hub = int(np.diff(graph.slots[0]).argmax())
    spoke = (graph.first == hub) | (graph.second == hub)
    gauge = graph.follow(np.flatnonzero(~spoke))[1]
    if (graph.disagreeing(gauge) & ~spoke).any():
        return None
    # The hub splits in two: its copy, the sink, takes the edges that want the opposite spin.
    sink, against, sizes = graph.n_nodes, graph.disagreeing(gauge), np.abs(graph.weights)
    first, second = (np.where(against & (ends == hub), sink, ends) for ends in (graph.first, graph.second))
    sizes = np.minimum(sizes, 2 * sizes[against].sum())  # No best cut has a heavier edge.
    scale = 2.0 ** np.floor(np.log2(HEAVIEST / sizes.max()))
    half = sparse.csr_array(
        ((sizes * scale).astype(np.int32), (first.astype(np.int32), second.astype(np.int32))), shape=(sink + 1,) * 2
    )
    capacities = half + half.T
    flow = csgraph.maximum_flow(capacities, hub, sink).flow
    spins = -gauge
    spins[csgraph.breadth_first_order(capacities > flow, hub, return_predecessors=False)] *= -1
    return spins, float(flow[[hub]].sum(dtype=np.int64)) / scale
