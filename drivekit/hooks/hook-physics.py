"""What every frozen game needs: kernels, presets, Panda3D's own files, and its `data` folder."""

import logging
from pathlib import Path
from typing import Any

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

from physics import InputError, build_kernels

PLUGINS = (
    *("pandagl", "p3headlessgl", "p3openal_audio"),
    *("pandaegg", "p3ptloader", "p3assimp", "p3ffmpeg"),
)
"""The libraries that Panda3D loads by name: displays, sound, and formats of models and media."""

hiddenimports = ["physics.api"]
datas = collect_data_files("presets")
datas += collect_data_files("panda3d", includes=["etc", "models"])
binaries = collect_dynamic_libs("panda3d", search_patterns=[f"lib{name}.*" for name in PLUGINS])


def hook(api: Any) -> None:
    data = Path(api.analysis.inputs[0][1]).parent / "data"
    if data.is_dir():
        api.add_datas([(str(data), "data")])
    kernels = Path(CONF["workpath"]) / "kernels"
    try:
        build_kernels(kernels)
    except InputError as error:
        logging.getLogger("PyInstaller").warning("%s The game compiles at its first start.", error)
    else:
        api.add_datas([(str(kernels), "physics/kernels")])
