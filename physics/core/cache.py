"""The folder for what can be made again, such as compiled kernels."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The user's cache folder. `CONTACT_PATCH_CACHE` moves it."""
    cache = os.environ.get("CONTACT_PATCH_CACHE")
    return Path(cache or platformdirs.user_cache_dir("contact-patch", appauthor=False))
