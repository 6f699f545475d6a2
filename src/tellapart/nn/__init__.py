"""The papers' layers and networks, for PyTorch Geometric. They need the ``torch`` extra.

The public names are listed in ``__init__.pyi`` and load on first use.
"""

import lazy_loader

from tellapart.runtime.errors import import_extra

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:
        import_extra("torch_geometric", "torch")
    return _load(name)
