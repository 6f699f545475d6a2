"""Closed walks, spectra, distances, resistance and substructure counts.

Each feature comes as numbers for model input, as exact keys for colors, and with an estimate of
its cost. The public names are listed in ``__init__.pyi`` and load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
