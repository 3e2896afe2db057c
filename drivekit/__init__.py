"""The parts of a driving game: input, cameras, drawn vehicles, effects, sound and levels.

Each name loads on first use, so a game pays only for the parts that it has. A server can load a
level without SDL or Dear ImGui.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "Cameras": "cameras",
    "Dents": "dents",
    "Effects": "effects",
    "Sparks": "effects.sparks",
    "Trackside": "trackside",
    "Dial": "hud.dial",
    "Screen": "hud.screen",
    "Calibration": "input.calibration",
    "Inputs": "input.inputs",
    "Player": "input.player",
    "Area": "level.level",
    "Circuit": "level.circuit",
    "Level": "level.level",
    "load_level": "level.loader",
    "park": "parking",
    "RaceBoard": "hud.race_board",
    "Ghost": "racing.ghost",
    "Opponent": "racing.opponent",
    "Entrant": "racing.entrant",
    "Race": "racing.race",
    "Stage": "render.stage",
    "open_window": "render.window",
    "RutView": "ruts",
    "Sound": "sound",
    "VehicleView": "vehicle_view",
    "VehicleViews": "vehicle_view",
}

if TYPE_CHECKING:  # tools that freeze a game follow these imports too
    from drivekit.cameras import Cameras as Cameras
    from drivekit.dents import Dents as Dents
    from drivekit.effects import Effects as Effects
    from drivekit.effects.sparks import Sparks as Sparks
    from drivekit.hud.dial import Dial as Dial
    from drivekit.hud.race_board import RaceBoard as RaceBoard
    from drivekit.hud.screen import Screen as Screen
    from drivekit.input.calibration import Calibration as Calibration
    from drivekit.input.inputs import Inputs as Inputs
    from drivekit.input.player import Player as Player
    from drivekit.level.circuit import Circuit as Circuit
    from drivekit.level.level import Area as Area
    from drivekit.level.level import Level as Level
    from drivekit.level.loader import load_level as load_level
    from drivekit.parking import park as park
    from drivekit.racing.entrant import Entrant as Entrant
    from drivekit.racing.ghost import Ghost as Ghost
    from drivekit.racing.opponent import Opponent as Opponent
    from drivekit.racing.race import Race as Race
    from drivekit.render.stage import Stage as Stage
    from drivekit.render.window import open_window as open_window
    from drivekit.ruts import RutView as RutView
    from drivekit.sound import Sound as Sound
    from drivekit.trackside import Trackside as Trackside
    from drivekit.vehicle_view import VehicleView as VehicleView
    from drivekit.vehicle_view import VehicleViews as VehicleViews
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'drivekit' has no attribute '{name}'")
        globals()[name] = value = getattr(import_module(f"drivekit.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_MODULES})
