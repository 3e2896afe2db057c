"""The folders of compiled kernels: the user's cache, and those that a game ships."""

import logging
import os
import re
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from physics.core.errors import InputError
from physics.core.files import write_atomically

SHIPPED_FOLDERS = [Path(__file__).parents[1] / "kernels"]
"""Where kernels for any processor are looked for. The PyInstaller hook fills the first."""

IN_USE: dict[str, bytes] = {}
"""The machine code that this process has loaded or compiled, by the name that it ships under."""

MAX_IDLE = 30 * 24 * 3600  # s for which the cache keeps an entry that no program uses
_ENTRY_NAME = re.compile(r"\w+-[0-9a-f]{24}|[0-9a-f]{16}")  # the second is from release 0.1.0


def cache_folder() -> Path:
    """The user's cache folder. `CONTACT_PATCH_CACHE` moves it."""
    moved = os.environ.get("CONTACT_PATCH_CACHE")
    return Path(moved or platformdirs.user_cache_dir("contact-patch", appauthor=False))


def use_entry(name: str, key: str) -> Path:
    """The folder for an entry's machine code. Its time of modification records this use.

    The cache grows only when an entry is missing, so that is when idle ones are deleted.
    """
    path = cache_folder() / "kernels" / f"{name}-{key}"
    try:
        os.utime(path)
    except FileNotFoundError:
        _prune(path.parent)
    except OSError:  # `store` reports a cache that cannot be written, if it comes to that
        pass
    return path


def _prune(folder: Path) -> None:
    oldest = time.time() - MAX_IDLE
    for path in folder.glob("*"):
        with suppress(OSError):  # another process may be pruning too
            if _ENTRY_NAME.fullmatch(path.name) and path.stat().st_mtime < oldest:
                shutil.rmtree(path)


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
