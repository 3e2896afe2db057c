"""Builds the kernels for any processor of this platform, so that players wait for no compile.

Numba chooses its processor once for a process, so the build runs this module in one of its own.
"""

import os
import subprocess
import sys
from pathlib import Path

import numba

from physics.core.cache import IN_USE, SHIPPED_FOLDERS
from physics.core.errors import InputError
from physics.core.files import check_writable, with_home, write_atomically
from physics.core.kernel import TESTED_SERIES, USES_FAST_COMPILER
from physics.warmup import warm_up

ANY_PROCESSOR = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


def build_kernels(folder: str | os.PathLike[str]) -> None:
    """Writes the kernels to `folder`, in place of this platform's older ones."""
    path = _folder(folder)
    if not USES_FAST_COMPILER:
        series = "{}.{}".format(*TESTED_SERIES[-1])
        raise InputError(
            f"Kernels can be shipped only with Numba {series}, and without "
            f"CONTACT_PATCH_PUBLIC_NUMBA. This is Numba {numba.__version__}."
        )
    check_writable(path / "kernel")
    # Debugging settings are part of a kernel's key, and players will have none.
    environment = {name: text for name, text in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= ANY_PROCESSOR | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-P", "-m", __name__, path], env=environment, check=True)


def use_kernels(folder: str | os.PathLike[str]) -> None:
    """Loads kernels from `folder` from now on. Any that are missing or outdated are compiled."""
    path = _folder(folder)
    if not path.is_dir():
        raise InputError(f"{path} is not a folder. `physics.build_kernels` makes it.")
    SHIPPED_FOLDERS.append(path)


def _folder(folder: object) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"folder must be a path, not {folder!r}.")
    return with_home(Path(folder)).absolute()


def _export(folder: Path) -> None:
    warm_up(batches=True)
    for name, code in IN_USE.items():
        for older in folder.glob("*" + "".join(Path(name).suffixes)):
            if older.name not in IN_USE:
                older.unlink()
        write_atomically(folder / name, code, replace=True)


if __name__ == "__main__":
    _export(Path(sys.argv[1]))
