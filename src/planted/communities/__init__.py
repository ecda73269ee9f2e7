"""Community detection: the real groups in a graph, with "no groups" as a possible answer."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
