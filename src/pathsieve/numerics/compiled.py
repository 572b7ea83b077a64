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


def _cache_folder() -> str:
    # numba checks only a kernel's own file, so a change to a kernel that it calls would leave it stale.
    here = Path(__file__).parent
    sources = (path.read_bytes() for path in sorted(here.glob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"@kernel" in source)).hexdigest()
    return str(Path(_settings.CACHE_DIR or here / "__pycache__") / f"kernels-{digest[:16]}")


_CACHE_FOLDER = _cache_folder()


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, started: Any) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.has_spoken = True
            logger.info("Compiling for this machine. This takes some seconds, and only the first time.")

    def on_end(self, ended: Any) -> None:
        """Nothing to say."""


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache on disk wherever a folder is writable."""
    # Sums may be reordered so that they vectorise; infinities and NaNs keep their meaning.
    compiled: Any = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz"},
        no_cfunc_wrapper=True,
    )
    users_folder, _settings.CACHE_DIR = _settings.CACHE_DIR, _CACHE_FOLDER
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    _settings.CACHE_DIR = users_folder
    return compiled
