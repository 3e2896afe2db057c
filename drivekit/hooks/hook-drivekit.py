"""The kit's shaders and fonts."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("drivekit", includes=["render/shaders"])
datas += collect_data_files("imgui_bundle", includes=["assets/fonts/Roboto"])
