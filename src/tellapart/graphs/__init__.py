"""The `GraphSet` value, its labels, targets and splits, and generators of hard graphs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["generators"])
