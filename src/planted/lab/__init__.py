"""The laboratory: sample any model, attack it, and sweep methods across its threshold."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
