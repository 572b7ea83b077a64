"""How kernels are compiled and cached."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

from pathsieve.messages import logger

Function = TypeVar("Function", bound=Callable[..., Any])

_settings: Any = numba.config
_njit: Any = numba.njit
_digests: dict[str, str] = {}


def _cache_folder(function: Callable[..., Any]) -> str:
    """numba checks only a kernel's own file, so a change to a kernel that it calls would leave it stale."""
    source = Path(function.__code__.co_filename)
    if function.__module__ not in _digests:
        imported = {getattr(value, "__module__", "") for value in function.__globals__.values()}
        callees = "".join(_digests[module] for module in sorted(imported & _digests.keys()))
        _digests[function.__module__] = hashlib.sha256(source.read_bytes() + callees.encode()).hexdigest()
    root = Path(_settings.CACHE_DIR or source.parent / "__pycache__")
    return str(root / f"kernels-{_digests[function.__module__][:16]}")


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, started: Any) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.has_spoken = True
            message = "Compiling for this machine. This takes some seconds, and only the first time."
            logger.info(message, extra={"is_urgent": True})

    def on_end(self, ended: Any) -> None:
        """Nothing to say."""


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache on disk wherever a folder is writable."""
    # Sums may be reordered so that they vectorise; infinities and NaNs keep their meaning.
    compiled = _njit(
        function,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz"},
        no_cfunc_wrapper=True,
    )
    users_folder, _settings.CACHE_DIR = _settings.CACHE_DIR, _cache_folder(function)
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    _settings.CACHE_DIR = users_folder
    return compiled
