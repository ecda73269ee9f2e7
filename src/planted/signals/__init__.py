"""Sparse signals from few measurements, codewords from noisy bits, and a signal from shifted copies."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
