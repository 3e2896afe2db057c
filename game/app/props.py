"""Runs the level's moving props at each tick, and draws all props between ticks."""

from drivekit.level.level import Level
from game.app.part import Part
from physics import Simulation


class Props(Part):
    def __init__(self, simulation: Simulation, level: Level) -> None:
        self._simulation, self._level = simulation, level
        for prop in level.props:
            twin = simulation.visuals.follow(prop.body)
            twin.reparent_to(level.root)
            prop.drawn.reparent_to(twin)
            prop.drawn.clear_transform()
        simulation.before_tick.add(self._move)

    def put_back(self) -> None:
        self._level.reset_props()
        for prop in self._level.props:
            prop.drawn.clear_transform()

    def destroy(self) -> None:
        self._simulation.before_tick.remove(self._move)

    def _move(self) -> None:
        self._level.move(self._simulation.time + self._simulation.dt)
