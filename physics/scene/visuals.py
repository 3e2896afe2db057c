"""`Visuals`: poses what is drawn, once a frame, between the last two ticks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.bullet import BulletBodyNode
from panda3d.core import NodePath, PTA_LMatrix4f

from physics.scene.arrays import Floats
from physics.scene.containers import Container
from physics.scene.twin import Twin
from physics.scene.wheel_poses import between, container_matrices, read_keyframe
from presets.errors import InputError

if TYPE_CHECKING:
    from physics.controller import WheelController
    from physics.group import WheelControllerGroup
    from physics.simulation import Simulation


class Visuals:
    """A simulation's drawn nodes. They start under `root`, and may be parented anywhere."""

    def __init__(self, simulation: Simulation) -> None:
        self.root: NodePath[Any] = NodePath("visuals")
        self.lag = 0.0
        """The seconds by which the picture trails the last tick."""
        self._simulation = simulation
        self._bodies: dict[BulletBodyNode, Twin] = {}
        self._groups: dict[WheelControllerGroup, Twin] = {}
        self._frozen: set[WheelControllerGroup] = set()
        self._wheels: _Wheels | None = None
        self._ticks = simulation.tick_count
        self._has_keyframe = self._was_stepped = False

    def follow(self, body: NodePath[Any]) -> NodePath[Any]:
        """A node that moves smoothly with any Bullet body, and has its scale."""
        node = body.node() if isinstance(body, NodePath) and not body.is_empty() else None
        if not isinstance(node, BulletBodyNode):
            raise InputError(f"Only a NodePath of a Bullet body can be followed, not {body!r}.")
        if node not in self._bodies:
            self._bodies[node] = Twin(body, keeps_scale=True)
            self._bodies[node].node.reparent_to(self.root)
        return self._bodies[node].node

    def forget(self, body: NodePath[Any]) -> None:
        """Stops following a body, and takes its node out of the scene."""
        if twin := self._bodies.pop(body.node(), None):
            twin.node.detach_node()

    def add(self, group: WheelControllerGroup) -> None:
        """Poses a group from now on, with the containers that its wheels have at the next frame."""
        self._wheels = None
        if group not in self._groups:
            twin = self._groups[group] = group._drawn()
            if not twin.node.has_parent():
                twin.node.reparent_to(self.root)
            twin.snap()

    def remove(self, group: WheelControllerGroup) -> None:
        if twin := self._groups.pop(group, None):
            twin.node.detach_node()
            self._frozen.discard(group)
            self._wheels = None

    def freeze_wheels(self, group: WheelControllerGroup, is_frozen: bool = True) -> None:
        """Leaves a group's wheel containers as they are, to save time while nobody sees them."""
        if group in self._groups and is_frozen != (group in self._frozen):
            self._frozen ^= {group}
            self._wheels = None

    def keyframe(self) -> None:
        """Notes where everything is before the last tick of a frame."""
        for twin in (*self._bodies.values(), *self._groups.values()):
            twin.keyframe()
        self._drawn_wheels().keyframe()
        self._has_keyframe, self._was_stepped = True, False

    def pose(self, share: float) -> None:
        """Shows the moment `share` of the way through the last tick."""
        simulation, is_new_tick = self._simulation, self._has_keyframe
        if simulation.tick_count != self._ticks and not is_new_tick:
            self._was_stepped = True  # by a bare `tick`, which leaves no keyframe to start from
        self._ticks, self._has_keyframe, dt = simulation.tick_count, False, simulation.dt
        if self._was_stepped:
            share = 1.0
        self.lag = (1 - share) * dt
        for twin in self._bodies.values():
            twin.pose(share, dt, is_new_tick)
        jumped = [twin for twin in self._groups.values() if twin.pose(share, dt, is_new_tick)]
        self._drawn_wheels().pose(share, dt, jumped)

    def _drawn_wheels(self) -> _Wheels:
        if self._wheels is None:
            self._wheels = _Wheels(self._groups, self._frozen)
        return self._wheels


class _Wheels:
    """The wheels that have containers, as one batch."""

    def __init__(
        self, groups: dict[WheelControllerGroup, Twin], frozen: set[WheelControllerGroup]
    ) -> None:
        self._wheels: list[WheelController] = []
        self._spans: dict[Twin, slice] = {}
        self._containers: list[tuple[Container, NodePath[Any]]] = []
        places = []
        for group, twin in groups.items():
            first = len(self._wheels)
            for wheel in () if group in frozen else group.wheels:
                if wheel._visual:
                    for kind, container in wheel._visual.containers.items():
                        self._containers.append((container, twin.node))
                        places.append(3 * len(self._wheels) + kind)
                    self._wheels.append(wheel)
            self._spans[twin] = slice(first, len(self._wheels))
        self._places = np.array(places, dtype=np.intp)
        # Filling Panda3D's own array of matrices costs a tenth of making each from 16 numbers.
        self._matrices = PTA_LMatrix4f.empty_array(len(places))
        self._before: Floats | None = None

    def keyframe(self) -> None:
        if self._containers:
            self._before = read_keyframe(self._wheels)

    def pose(self, share: float, dt: float, jumped: list[Twin]) -> None:
        if not self._containers:
            return
        after = read_keyframe(self._wheels)
        if self._before is None:
            self._before = after
        for twin in jumped:
            self._before[self._spans[twin]] = after[self._spans[twin]]
        matrices = container_matrices(between(self._before, after, share, dt))
        np.asarray(self._matrices)[:] = matrices[self._places]
        nested = []
        for (container, chassis), posed in zip(self._containers, self._matrices, strict=True):
            node = container.node
            matrix = posed if container.rest is None else container.rest * posed
            if node.get_parent() == chassis:
                node.set_mat(matrix)
            else:
                nested.append((node, chassis, matrix))
        # Moving a container moves those under it, so the outer ones go first.
        for node, chassis, matrix in sorted(nested, key=lambda entry: entry[0].get_num_nodes()):
            node.set_mat(chassis, matrix)
