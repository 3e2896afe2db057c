"""The folders of compiled kernels: the user's cache, and those that a game ships."""

import logging
import os
from functools import cache
from pathlib import Path

import platformdirs

from physics.core.errors import InputError
from physics.core.files import write_atomically

SHIPPED_FOLDERS = [Path(__file__).parents[1] / "kernels"]
"""Where kernels for any processor are looked for. The PyInstaller hook fills the first."""

IN_USE: dict[str, bytes] = {}
"""The machine code that this process has loaded or compiled, by the name that it ships under."""


def cache_folder() -> Path:
    """The user's cache folder. `CONTACT_PATCH_CACHE` moves it."""
    moved = os.environ.get("CONTACT_PATCH_CACHE")
    return Path(moved or platformdirs.user_cache_dir("contact-patch", appauthor=False))


def store(path: Path, data: bytes) -> bool:
    """Tries to write a file of the kernel cache. A read-only or full disk only costs a compile."""
    try:
        write_atomically(path, data, replace=True)
    except InputError:
        _warn_once(cache_folder())
        return False
    return True


@cache
def _warn_once(folder: Path) -> None:
    advice = "Set CONTACT_PATCH_CACHE to a folder that can be written, or each start compiles."
    logging.getLogger("physics").warning("The kernels cannot be kept in %s. %s", folder, advice)
