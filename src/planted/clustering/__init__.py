"""k-means and k-median that find the best clustering, and bound how much better any could be."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
