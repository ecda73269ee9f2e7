"""Find the structure hidden in noisy data, and say whether to believe it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
