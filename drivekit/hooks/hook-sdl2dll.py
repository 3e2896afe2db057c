"""SDL, for gamepads, without its libraries for images, fonts and sound."""

from PyInstaller.utils.hooks import collect_dynamic_libs

binaries = collect_dynamic_libs("sdl2dll", search_patterns=["libSDL2-2*", "SDL2.dll", "SDL2"])
excludedimports = ["pip"]  # which it asks for a version, to word a warning
