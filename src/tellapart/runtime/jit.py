"""The one way that this project compiles code.

Kernels release the GIL, are serial and use no fast-math. They live in modules whose names end in
``kernels``, and take code and constants only from other such modules.
"""

import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, event, runtime

from tellapart.runtime.progress import announce_compilation

Kernel = Callable[..., Any]

_SOURCE_ROOT = Path(__file__).parents[2]
_KERNEL_IMPORT = re.compile(rb"^from (tellapart[\w.]*kernels) import", re.MULTILINE)
_CONFIG_LOCK = threading.Lock()


def kernel(function: Kernel) -> Kernel:
    """Compile a function that works only in the arrays that it is given.

    It runs without reference counting, so it cannot allocate or return arrays. In exchange it
    compiles faster, and calls between kernels cost no atomic operations.
    """
    return _compile(function, _nrt=False)


def allocating_kernel(function: Kernel) -> Kernel:
    """Compile a function that creates or returns arrays, or calls BLAS."""
    return _compile(function, _nrt=True)


def helper(function: Kernel) -> Kernel:
    """Compile a function that only kernels call, to be inlined into them."""
    compiled: Kernel = numba.njit(
        function,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )
    return compiled


def _compile(function: Kernel, **options: bool) -> Kernel:
    compiled = numba.njit(
        function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    if not numba.config.DISABLE_JIT:
        with _CONFIG_LOCK:
            # Numba reads the cache folder from its global settings when caching is enabled.
            setting = numba.config.CACHE_DIR
            root = Path(setting) if setting else platformdirs.user_cache_path("tellapart")
            numba.config.CACHE_DIR = str(root / _source_key(function.__module__))
            try:
                compiled._cache = _LightCache(function)
            except RuntimeError:
                pass  # No folder is writable: compile in every process.
            finally:
                numba.config.CACHE_DIR = setting
    result: Kernel = compiled
    return result


class _LightCache(caching.FunctionCache):  # type: ignore[misc]
    """Loads machine code without importing Numba's compiler, a third of a short command's time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        runtime.rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _source_key(module: str) -> str:
    """Hash a kernel module and those it imports: Numba alone misses a changed callee."""
    source = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py").read_bytes()
    imported = [_source_key(name.decode()) for name in _KERNEL_IMPORT.findall(source)]
    everything = Path(__file__).read_bytes() + source + "".join(imported).encode()
    return hashlib.blake2b(everything, digest_size=8).hexdigest()


class _CompilationListener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if str(started.data["dispatcher"].py_func.__module__).startswith("tellapart."):
            announce_compilation()

    def on_end(self, ended: Any) -> None:
        """Numba requires this hook."""


event.register("numba:compile", _CompilationListener())
