"""CP decomposition that finds the true factors, and says when they are unique."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
