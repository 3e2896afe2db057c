"""`Visuals`: poses what is drawn, once a frame, between the last two ticks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.bullet import BulletBodyNode
from panda3d.core import NodePath, PTA_LMatrix4f

from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_flag
from physics.group import WheelControllerGroup, node_of
from physics.scene.containers import NAMES, Container
from physics.scene.twin import Twin
from physics.scene.wheel_poses import WheelMotion, container_matrices

if TYPE_CHECKING:
    from physics.scene.gizmos import Gizmos
    from physics.simulation import Simulation


class Visuals:
    """A simulation's drawn nodes. They start under `root`, and may be parented anywhere."""

    def __init__(self, simulation: Simulation) -> None:
        self.share = 1.0
        """How far into the last tick the picture is, from 0 to 1."""
        self.gizmos: Gizmos | None = None
        self._simulation = simulation
        self._root: NodePath[Any] = NodePath("visuals")
        self._bodies: dict[BulletBodyNode, Twin] = {}
        self._followed: dict[BulletBodyNode, NodePath[Any]] = {}  # the user's own paths
        self._groups: dict[WheelControllerGroup, Twin] = {}
        self._frozen: set[WheelControllerGroup] = set()
        self._containers: _Containers | None = None
        self._ticks = simulation.tick_count
        self._has_keyframe = self._was_stepped = False

    @property
    def root(self) -> NodePath[Any]:
        return NodePath(self._root)

    @property
    def lag(self) -> float:
        """The seconds by which the picture trails the last tick."""
        return (1 - self.share) * self._simulation.dt

    def follow(self, body: NodePath[Any]) -> NodePath[Any]:
        """A node that moves smoothly with any Bullet body, and has its scale."""
        node = node_of(body) if isinstance(body, NodePath) else None
        if not isinstance(node, BulletBodyNode):
            raise InputError(f"Only a NodePath of a Bullet body can be followed, not {body!r}.")
        if node not in self._bodies:
            self._bodies[node] = Twin(body, keeps_scale=True)
            self._bodies[node].node.reparent_to(self._root)
        self._followed[node] = body
        return self._bodies[node].node

    def forget(self, body: NodePath[Any]) -> None:
        """Stops following a body, and takes its node out of the scene. `remove_node` does too."""
        check_kind("The argument of forget", body, NodePath)
        if not body.is_empty() and body.node() in self._bodies:
            self._drop(body.node())

    def add(self, group: WheelControllerGroup) -> None:
        """Poses a group from now on, with the containers that its wheels have at the next frame."""
        self._containers = None
        if group not in self._groups:
            twin = self._groups[group] = group.twin
            if not twin.node.has_parent():
                twin.node.reparent_to(self._root)
            twin.snap()

    def remove(self, group: WheelControllerGroup) -> None:
        if twin := self._groups.pop(group, None):
            twin.node.detach_node()
            self._frozen.discard(group)
            self._containers = None

    def freeze_wheels(self, group: WheelControllerGroup, is_frozen: bool = True) -> None:
        """Leaves a group's wheel containers as they are, to save time while nobody sees them."""
        check_kind("The argument of freeze_wheels", group, WheelControllerGroup)
        is_frozen = checked_flag("is_frozen", is_frozen)
        if group in self._groups and is_frozen != (group in self._frozen):
            self._frozen ^= {group}
            self._containers = None

    def keyframe(self) -> None:
        """Notes where everything is before the last tick of a frame."""
        for twin in (*self._bodies.values(), *self._groups.values()):
            twin.keyframe()
        self._moving_containers().keyframe()
        self._has_keyframe, self._was_stepped = True, False

    def pose(self, share: float) -> None:
        """Shows the moment `share` of the way through the last tick."""
        ticks, dt = self._simulation.tick_count, self._simulation.dt
        is_new_tick, self._has_keyframe = self._has_keyframe, False
        if ticks != self._ticks and not is_new_tick:
            self._was_stepped = True  # by a bare `tick`, which leaves no keyframe to start from
        self._ticks, self.share = ticks, 1.0 if self._was_stepped else share
        for node in [node for node, path in self._followed.items() if path.is_empty()]:
            self._drop(node)
        for twin in (*self._bodies.values(), *self._groups.values()):
            twin.pose(self.share, dt, is_new_tick)
        self._moving_containers().pose(self.share, dt)

    def _drop(self, node: BulletBodyNode) -> None:
        del self._followed[node]
        self._bodies.pop(node).node.detach_node()

    def _moving_containers(self) -> _Containers:
        if self._containers is None:
            moving = (group for group in self._groups if group not in self._frozen)
            self._containers = _Containers(moving)
        return self._containers


class _Containers:
    """The containers of some groups' wheels, posed as one batch."""

    def __init__(self, groups: Iterable[WheelControllerGroup]) -> None:
        drawn = {
            group.twin: [wheel for wheel in group.wheels if wheel.has_visual] for group in groups
        }
        self._motion = WheelMotion(drawn)
        self._containers: list[tuple[Container, NodePath[Any]]] = []  # each with its chassis
        wheels = ((wheel, twin.node) for twin, own in drawn.items() for wheel in own)
        places = []
        for number, (wheel, chassis) in enumerate(wheels):
            for kind, container in wheel.visual.containers.items():
                self._containers.append((container, chassis))
                places.append(len(NAMES) * number + kind)
        self._places = np.array(places, dtype=np.intp)
        # Filling Panda3D's own array of matrices costs a tenth of making each from 16 numbers.
        self._matrices = PTA_LMatrix4f.empty_array(len(places))

    def keyframe(self) -> None:
        if self._containers:
            self._motion.keyframe()

    def pose(self, share: float, dt: float) -> None:
        if not self._containers:
            return
        matrices = container_matrices(self._motion.frame(share, dt))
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
