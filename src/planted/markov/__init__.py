"""The most likely assignment of a Markov or Bayesian network, with a proof."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
