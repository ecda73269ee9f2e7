"""Dense blocks: a clique in a graph, or a biclique in a 0/1 matrix."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
