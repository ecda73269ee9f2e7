"""Broadcasting on trees: guess the root's label from noisy copies at the leaves."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
