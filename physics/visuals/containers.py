"""The nodes that a wheel's meshes are parented under."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from panda3d.core import LMatrix4, LPoint3, LVector3, NodePath

from physics.core.errors import InputError
from physics.visuals.interpolated import WORLD, InterpolatedNode
from physics.visuals.wheel_poses import NON_ROTATING, ROTATING, SUSPENSION
from physics.wheel.record import WheelRecord

NAMES = {SUSPENSION: "Suspension", NON_ROTATING: "NonRotating", ROTATING: "Rotating"}


@dataclass
class Container:
    node: NodePath[Any]  # users get copies of this path, which their `remove_node` empties
    rest: LMatrix4 | None = None  # its transform from the hub when it was adopted


class BodyVisual:
    """What is drawn of a chassis: its own node, and the containers of its wheels."""

    def __init__(self, chassis: NodePath[Any]) -> None:
        self.chassis, self.interpolated = chassis, InterpolatedNode(chassis, keeps_scale=False)
        self.wheels: dict[WheelVisual, None] = {}
        self.on_change: Callable[[], None] | None = None  # called when containers come or go


class WheelVisual:
    """A wheel's containers. Each is made when first asked for, at the hub, with the axle along X.

    They may be parented anywhere, under each other too.
    """

    def __init__(self, wheel: WheelRecord) -> None:
        self.wheel = wheel
        self.containers: dict[int, Container] = {}
        self._body: BodyVisual | None = None
        self._home: NodePath[Any] | None = None  # the user's node for this wheel

    @property
    def rotating(self) -> NodePath[Any]:
        """For rim and tire: travels, steers, leans and spins."""
        return NodePath(self._container(ROTATING).node)

    @property
    def non_rotating(self) -> NodePath[Any]:
        """For a caliper or a fender: travels, steers and leans."""
        return NodePath(self._container(NON_ROTATING).node)

    @property
    def suspension(self) -> NodePath[Any]:
        """For a strut: only travels."""
        return NodePath(self._container(SUSPENSION).node)

    def find_or_spawn(self, node: NodePath[Any] | None) -> None:
        """Takes the containers that are under `node`, by name, and makes the others there."""
        if node is not None:
            self._home = NodePath(_checked_node(node))
            for kind, name in NAMES.items():
                found, known = node.find(f"**/{name}"), self.containers.get(kind)
                if not found.is_empty() and not (known and known.node == found):
                    rest = LMatrix4(found.get_mat(self._chassis_frame(found)))
                    rest.set_row(3, LVector3(0))
                    self.containers[kind] = Container(found, rest)
            self._announce()
        for kind in (NON_ROTATING, ROTATING):
            self._container(kind)

    def measure(self, mesh: NodePath[Any]) -> tuple[LPoint3, LVector3]:
        """The center and the size of a mesh, in the chassis frame."""
        bounds = _checked_node(mesh).get_tight_bounds(
            self._chassis_frame(mesh) or NodePath("origin")
        )
        if bounds is None:
            raise InputError(f"'{mesh.name}' holds no geometry to fit the wheel to.")
        low, high = bounds
        return LPoint3((low + high) / 2), high - low

    def join(self, body: BodyVisual | None) -> None:
        """Moves the containers to the wheel's new chassis. With no chassis, they are hidden."""
        self._announce()
        for container in self.containers.values():
            node = container.node
            node.show() if body else node.hide()
            if self._body and node.get_parent() == self._body.interpolated.node:
                node.detach_node()
            if body and not node.has_parent():
                node.reparent_to(body.interpolated.node)
        if self._body:
            del self._body.wheels[self]
        if body:
            body.wheels[self] = None
        self._body = body
        self._announce()

    def carry(self, mesh: NodePath[Any], hub: LPoint3) -> None:
        """Puts `mesh` and the adopted nodes under the containers' control, keeping their poses."""
        rotating, to_hub = self._container(ROTATING), LMatrix4.translate_mat(-hub)
        for container in self.containers.values():
            if container.rest is not None or container.node == mesh:
                node = container.node
                container.rest = node.get_mat(self._chassis_frame(node)) * to_hub
        if mesh != rotating.node:
            undo_rest = LMatrix4()
            undo_rest.invert_from(rotating.rest or LMatrix4.ident_mat())
            placed = mesh.get_mat(self._chassis_frame(mesh)) * to_hub * undo_rest
            mesh.reparent_to(rotating.node)
            mesh.set_mat(placed)
        self._announce()

    def _container(self, kind: int) -> Container:
        if kind not in self.containers:
            node = NodePath(NAMES[kind])
            self.containers[kind] = Container(node)
            if parent := self._home or (self._body.interpolated.node if self._body else None):
                node.reparent_to(parent)
            if self._body:
                to_hub = LMatrix4.translate_mat(self.wheel.wheel_local_position)
                node.set_mat(self._chassis_frame(node), to_hub)
            self._announce()
        return self.containers[kind]

    def _chassis_frame(self, node: NodePath[Any]) -> NodePath[Any]:
        """A model that is in no scene yet is taken to be built around the chassis's origin."""
        if self._body is None:
            return WORLD
        visual, chassis = self._body.interpolated.node, self._body.chassis
        if visual.is_ancestor_of(node):
            return visual
        return chassis if chassis.is_same_graph(node) else WORLD

    def _announce(self) -> None:
        if self._body and self._body.on_change:
            self._body.on_change()


def _checked_node(node: NodePath[Any]) -> NodePath[Any]:
    if not isinstance(node, NodePath) or node.is_empty():
        raise InputError(f"Expected a NodePath that is not empty, not {node!r}. Did a find fail?")
    return node
