"""Scenery that is prepared on any thread, and then attached without stalling a tick."""

from collections.abc import Iterable
from typing import Any

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath

from physics.core.errors import InputError
from physics.simulation import Simulation

Body = BulletRigidBodyNode | NodePath


class Scenery:
    """Bodies that join and leave a simulation's world together, such as one tile of a map.

    `bodies` is a rigid body, a `NodePath` that has some at or under it, or a list of either.
    Making a `Scenery` does the slow work of reading their shapes, and may be done on any thread
    while the simulation runs. Call `attach` and `remove` on the thread that ticks.
    """

    def __init__(self, simulation: Simulation, bodies: Body | Iterable[Body]) -> None:
        if not isinstance(simulation, Simulation):
            raise InputError(f"Scenery is made for a Simulation, not for {simulation!r}.")
        self._simulation = simulation
        self._nodes = tuple(dict.fromkeys(_rigid_bodies(bodies)))
        self._staged = simulation.runtime.mirror.stage(self._nodes)
        self._is_attached = False

    @property
    def bodies(self) -> tuple[BulletRigidBodyNode, ...]:
        return self._nodes

    @property
    def is_attached(self) -> bool:
        return self._is_attached

    def attach(self) -> None:
        """Adds the bodies to the world. From a substep callback, it waits for the tick's end."""
        self._simulation.between_ticks(self._attach)

    def remove(self) -> None:
        """Takes the bodies out of the world. They stay prepared, and can be attached again."""
        self._simulation.between_ticks(self._remove)

    def _attach(self) -> None:
        if not self._is_attached:
            self._simulation.runtime.mirror.attach(self._staged)
            self._is_attached = True

    def _remove(self) -> None:
        if self._is_attached:
            for node in self._nodes:
                self._simulation.world.remove(node)
            self._is_attached = False


def _rigid_bodies(source: Any) -> list[BulletRigidBodyNode]:
    if isinstance(source, BulletRigidBodyNode):
        return [source]
    if isinstance(source, NodePath) and not source.is_empty():
        paths = [source, *source.find_all_matches("**/+BulletRigidBodyNode")]
        return [path.node() for path in paths if isinstance(path.node(), BulletRigidBodyNode)]
    if isinstance(source, Iterable) and not isinstance(source, str):
        return [node for item in source for node in _rigid_bodies(item)]
    raise InputError(f"Scenery takes rigid bodies or NodePaths that hold them, not {source!r}.")
