"""What the `drive` command asks for, and the scene that is built for it.

The importers are imported only for a file that needs them, which keeps a plain start quick.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from drivekit.level.level import CIRCUIT_AREA, Level
from game.app.app import App, Scene
from game.app.driving import NO_CIRCUIT
from game.app.last_vehicle import FIRST, LastVehicle, last_vehicle
from game.console.outputs import Output
from game.console.terminal import tell
from game.interface.loading import Progress
from game.launch.main_loop import show
from game.level.proving_ground import build_proving_ground
from game.level.waypoints import add_circuit
from models.importing import is_model
from physics import Blueprint, InputError, Simulation, Vehicle, warm_up


@dataclass(frozen=True)
class LaunchOptions:
    vehicle: str | None = None  # in a window, the one that was driven last
    level: Path | None = None
    level_scale: float | None = None
    level_height: float | None = None
    area: str | None = None
    gizmos: bool = False
    autopilot: bool = False
    level_surfaces: Path | None = None
    level_colors: dict[str, str] | None = None

    def run(self, offscreen: bool, seconds: float | None, screenshot: Output | None) -> None:
        is_resumed = self.vehicle is None and not offscreen
        blueprint = last_vehicle() if is_resumed else self.blueprint()  # before a window opens

        def prepare(app: App) -> None:
            self.prepare(app)
            if not offscreen:
                app.add(LastVehicle(app.garage))

        show(partial(self.scene, blueprint), offscreen, seconds, screenshot, prepare)

    def blueprint(self) -> Blueprint:
        vehicle = FIRST if self.vehicle is None else self.vehicle
        if not is_model(vehicle):
            return Blueprint.load(vehicle)
        from models.importing.preset_file import preset_for_model

        return Blueprint.load(preset_for_model(Path(vehicle), tell))

    def scene(self, blueprint: Blueprint, progress: Progress) -> Scene:
        simulation = Simulation()
        level = self._level(simulation, progress)
        if self.autopilot and level.circuit is None:
            raise InputError(NO_CIRCUIT)
        name = self.area or (CIRCUIT_AREA if self.autopilot else None)
        start = level.area(name) if name else level.areas[0]
        progress("Starting the physics", 0.7)
        level.move(0.0)
        vehicle = Vehicle.spawn(simulation, blueprint, start.position, start.heading)
        warm_up()
        return Scene(simulation, level, vehicle)

    def prepare(self, app: App) -> None:
        app.shows_gizmos = self.gizmos
        app.driving.set_autopilot(self.autopilot)

    def _level(self, simulation: Simulation, progress: Progress) -> Level:
        if self.level is None:
            progress("Building the proving ground", 0.2)
            return build_proving_ground(simulation.world)
        from drivekit.level.loader import load_level

        level = load_level(
            self.level,
            simulation.world,
            progress,
            tell,
            self.level_scale,
            self.level_height,
            surface_map=self.level_surfaces,
            colors=self.level_colors,
        )
        add_circuit(level, tell)
        return level
