"""What a graph neural network can and cannot tell apart in your data, and the cheapest fix.

The public names are listed in ``__init__.pyi`` and load on first use, so importing the package
loads neither Numba nor PyTorch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
