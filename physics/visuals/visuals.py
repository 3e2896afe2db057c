"""`Visuals`: poses what is drawn, once a frame, between the last two ticks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from panda3d.bullet import BulletBodyNode
from panda3d.core import NodePath, PTA_LMatrix4f, TransformState

from physics.bullet.clock import Clock
from physics.bullet.nodes import node_of
from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_flag
from physics.solver.chassis import ChassisFields
from physics.visuals.containers import NAMES, BodyVisual, Container
from physics.visuals.interpolated import InterpolatedNode
from physics.visuals.wheel_poses import WheelMotion, container_matrices


class Visuals:
    """A simulation's drawn nodes. They start under `root`, and may be parented anywhere."""

    on_show_gizmos: ClassVar[Callable[[Any, Any], None] | None] = None
    """Takes a simulation and a wheel. `physics.api` sets it, as gizmos are built on this layer."""

    def __init__(self, simulation: Any, clock: Clock) -> None:
        self.alpha = 1.0
        """How far into the last tick the picture is, from 0 to 1."""
        self.gizmos: Any = None
        self.past_poses: dict[BulletBodyNode, TransformState] = {}
        """While a `Playback` shows a moment, bodies are drawn at these."""
        self._simulation, self._clock = simulation, clock
        self._root: NodePath[Any] = NodePath("visuals")
        self._bodies: dict[BulletBodyNode, InterpolatedNode] = {}
        self._followed: dict[BulletBodyNode, NodePath[Any]] = {}  # the user's own paths
        self._groups: dict[object, BodyVisual] = {}
        self._frozen: set[object] = set()
        self._containers: _Containers | None = None
        self._ticks = clock.ticks
        self._has_keyframe = self._was_stepped = False

    @property
    def root(self) -> NodePath[Any]:
        return NodePath(self._root)

    @property
    def lag(self) -> float:
        """The seconds by which the picture trails the last tick."""
        return (1 - self.alpha) * self._clock.dt

    def follow(self, body: NodePath[Any]) -> NodePath[Any]:
        """A node that moves smoothly with any Bullet body, and has its scale."""
        node = node_of(body) if isinstance(body, NodePath) else None
        if not isinstance(node, BulletBodyNode):
            raise InputError(f"Only a NodePath of a Bullet body can be followed, not {body!r}.")
        if node not in self._bodies:
            self._bodies[node] = InterpolatedNode(body, keeps_scale=True)
            self._bodies[node].node.reparent_to(self._root)
        self._followed[node] = body
        return self._bodies[node].node

    def forget(self, body: NodePath[Any]) -> None:
        """Stops following a body, and takes its node out of the scene. `remove_node` does too."""
        check_kind("The argument of forget", body, NodePath)
        if not body.is_empty() and body.node() in self._bodies:
            self._drop(body.node())

    def add(self, group: object, body: BodyVisual) -> None:
        """Poses a group from now on, with the containers that its wheels have at each frame."""
        self._groups[group], body.on_change, self._containers = body, self._forget_containers, None
        if not body.interpolated.node.has_parent():
            body.interpolated.node.reparent_to(self._root)
        body.interpolated.snap()

    def remove(self, group: object) -> None:
        if body := self._groups.pop(group, None):
            body.interpolated.node.detach_node()
            self._frozen.discard(group)
            body.on_change = self._containers = None

    def show_gizmos_of(self, wheel: object) -> None:
        if Visuals.on_show_gizmos:
            Visuals.on_show_gizmos(self._simulation, wheel)

    def freeze_wheels(self, group: ChassisFields, is_frozen: bool = True) -> None:
        """Leaves a group's wheel containers as they are, to save time while nobody sees them."""
        if not isinstance(group, ChassisFields):
            raise InputError(f"freeze_wheels takes a WheelControllerGroup, not {group!r}.")
        is_frozen = checked_flag("is_frozen", is_frozen)
        if group in self._groups and is_frozen != (group in self._frozen):
            self._frozen ^= {group}
            self._containers = None

    def body_poses(self) -> dict[BulletBodyNode, TransformState]:
        """Of the bodies that it follows, at the last tick."""
        return {each.body_node: each.body_pose() for each in self._bodies.values()}

    @contextmanager
    def showing(self, poses: dict[BulletBodyNode, TransformState]) -> Iterator[None]:
        former, self.past_poses = self.past_poses, poses
        try:
            yield
        finally:
            self.past_poses = former

    def keyframe(self) -> None:
        """Stores every pose before the last tick of a frame, to interpolate from."""
        for interpolated in self._interpolated():
            interpolated.keyframe()
        self._moving_containers().keyframe()
        self._has_keyframe, self._was_stepped = True, False

    def pose(self, alpha: float) -> None:
        """Shows the moment `alpha` of the way through the last tick."""
        ticks, dt = self._clock.ticks, self._clock.dt
        is_new_tick, self._has_keyframe = self._has_keyframe, False
        if ticks != self._ticks and not is_new_tick:
            self._was_stepped = True  # by a bare `tick`, which leaves no keyframe to start from
        self._ticks, self.alpha = ticks, 1.0 if self._was_stepped or self.past_poses else alpha
        for node in [node for node, path in self._followed.items() if path.is_empty()]:
            self._drop(node)
        for interpolated in self._interpolated():
            self.pose_node(interpolated, is_new_tick)
        self._moving_containers().pose(self.alpha, dt)

    def pose_node(self, interpolated: InterpolatedNode, is_new_tick: bool) -> None:
        if self.past_poses and (past := self.past_poses.get(interpolated.body_node)):
            interpolated.show(past)
        else:
            interpolated.pose(self.alpha, self._clock.dt, is_new_tick)

    def _interpolated(self) -> list[InterpolatedNode]:
        return [*self._bodies.values(), *(body.interpolated for body in self._groups.values())]

    def _forget_containers(self) -> None:
        self._containers = None

    def _drop(self, node: BulletBodyNode) -> None:
        del self._followed[node]
        self._bodies.pop(node).node.detach_node()

    def _moving_containers(self) -> _Containers:
        if self._containers is None:
            moving = (body for group, body in self._groups.items() if group not in self._frozen)
            self._containers = _Containers(moving)
        return self._containers


class _Containers:
    """The containers of some groups' wheels, posed as one batch."""

    def __init__(self, bodies: Iterable[BodyVisual]) -> None:
        drawn = {body.interpolated: list(body.wheels) for body in bodies}
        self._motion = WheelMotion(
            {interpolated: [w.wheel for w in own] for interpolated, own in drawn.items()}
        )
        self._containers: list[tuple[Container, NodePath[Any]]] = []  # each with its chassis
        wheels = (
            (wheel, interpolated.node) for interpolated, own in drawn.items() for wheel in own
        )
        indices = []
        for number, (wheel, chassis) in enumerate(wheels):
            for kind, container in wheel.containers.items():
                self._containers.append((container, chassis))
                indices.append(len(NAMES) * number + kind)
        self._indices = np.array(indices, dtype=np.intp)
        # Filling Panda3D's own array of matrices costs a tenth of making each from 16 numbers.
        self._matrices = PTA_LMatrix4f.empty_array(len(indices))

    def keyframe(self) -> None:
        if self._containers:
            self._motion.keyframe()

    def pose(self, alpha: float, dt: float) -> None:
        if not self._containers:
            return
        matrices = container_matrices(self._motion.frame(alpha, dt))
        np.asarray(self._matrices)[:] = matrices[self._indices]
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
