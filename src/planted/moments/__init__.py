"""Topic, mixture, multi-view and hidden Markov models: a start from the method of moments, and then EM."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
