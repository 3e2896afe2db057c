"""Vehicle physics on Bullet geometry. Needs no window.

The public names are listed in `physics.api`. They load on first use, so that a command which only
lists presets can import `physics.core` without waiting for Numba and Panda3D.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # tools that freeze a game follow this import too
    from physics.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name not in (*__dir__(), "__all__"):
            raise AttributeError(f"module 'physics' has no attribute '{name}'")
        globals()[name] = value = getattr(import_module("physics.api"), name)
        return value

    def __dir__() -> list[str]:
        return [*globals(), *import_module("physics.api").__all__]
