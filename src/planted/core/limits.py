"""The sizes past which input is refused. docs/input.md lists them."""

import os

from planted.core.errors import InputError

MOST_NODES = 100_000_000
MOST_EDGES = 1_000_000_000
BYTES_PER_NODE = 100
BYTES_PER_EDGE = 100


def memory_limit() -> int:
    """Return the bytes that this process could ever use: the machine's memory, or a cap on its address space."""
    if os.name != "posix":
        return 1 << 40
    import resource

    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return physical if cap == resource.RLIM_INFINITY else min(physical, cap)


def check_memory(needed: float, job: str) -> None:
    """Refuse a job that cannot fit in memory, before it starts."""
    if needed > (limit := memory_limit()):
        raise InputError(f"{job} needs about {needed / 1e9:,.1f} GB of memory, and there are {limit / 1e9:,.1f} GB.")


def check_graph_size(n_nodes: int, n_edges: int = 0) -> None:
    """Refuse a graph past the limits, before anything is allocated for it."""
    for count, most, things in (n_nodes, MOST_NODES, "nodes"), (n_edges, MOST_EDGES, "edges"):
        if count > most:
            raise InputError(f"the graph has {count:,} {things}, above the limit of {most:,}.")
    needed = n_nodes * BYTES_PER_NODE + n_edges * BYTES_PER_EDGE
    check_memory(needed, f"a graph of {n_nodes:,} nodes and {n_edges:,} edges")
