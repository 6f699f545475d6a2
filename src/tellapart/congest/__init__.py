"""RL-CONGEST: message passing under a budget of depth, width, precision and local work.

`run` executes any node program, `simulate_wl` a protocol for the WL step, and `plan` says what
each protocol needs without running it. The public names are listed in ``__init__.pyi``.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
