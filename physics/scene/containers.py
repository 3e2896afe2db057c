"""The nodes that a wheel's meshes are parented under, and fitting a wheel to its mesh."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from panda3d.core import LMatrix4, LPoint3, LVector3, NodePath

from physics.core.errors import InputError
from physics.core.records import RemovedError
from physics.core.vectors import Vec3
from physics.scene.twin import WORLD
from physics.scene.wheel_poses import NON_ROTATING, ROTATING, SUSPENSION

if TYPE_CHECKING:
    from physics.controller import WheelController
    from physics.group import WheelControllerGroup

NAMES = {SUSPENSION: "Suspension", NON_ROTATING: "NonRotating", ROTATING: "Rotating"}


@dataclass
class Container:
    node: NodePath[Any]  # users get copies of this path, which their `remove_node` empties
    rest: LMatrix4 | None = None  # the turn, scale and offset from the hub that it was found with


class WheelVisual:
    """A wheel's containers. Each is made when first asked for, at the hub, with the axle along X.

    They may be parented anywhere, under each other too.
    """

    def __init__(self, wheel: WheelController) -> None:
        self.wheel = wheel
        self.containers: dict[int, Container] = {}
        self._group: WheelControllerGroup | None = None
        self._home: NodePath[Any] | None = None  # the user's node for this wheel
        self._fitted: tuple[LPoint3, Vec3] | None = None  # a hub, and the position that gave it
        self.join(wheel.group)

    @property
    def rotating(self) -> NodePath[Any]:
        """For rim and tire: travels, steers, leans and spins."""
        return NodePath(self._container(ROTATING).node)

    @property
    def non_rotating(self) -> NodePath[Any]:
        """For a caliper or a fender: does all that but spin."""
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

    def fit(self, mesh: NodePath[Any] | None, sets_size: bool) -> None:
        """Moves the wheel to where `mesh` rests. With none, to what is in `rotating`."""
        if self._group is None:
            raise InputError("Register the wheel first: its resting place depends on its load.")
        mesh = self.rotating if mesh is None else _checked_node(mesh)
        bounds = mesh.get_tight_bounds(self._chassis_frame(mesh) or NodePath("origin"))
        if bounds is None:
            raise InputError(f"'{mesh.name}' holds no geometry to fit the wheel to.")
        low, high = bounds
        center, size = LPoint3((low + high) / 2), high - low
        if sets_size:
            self.wheel.wheel.update(radius=max(size.y, size.z) / 2, width=size.x)
        self._rest_at(center)
        for other in self._group.wheels:  # their loads have changed, and so has their sag
            if other.has_visual:
                other.visual._keep_fitted_hub()
        self._carry(mesh, center)
        self._announce()

    def join(self, group: WheelControllerGroup | None) -> None:
        """Follows the wheel into a group. Out of one, it is not drawn."""
        self._announce()
        for container in self.containers.values():
            node = container.node
            node.show() if group else node.hide()
            if self._group and node.get_parent() == self._group.visual:
                node.detach_node()
            if group and not node.has_parent():
                node.reparent_to(group.visual)
        self._group = group
        self._announce()

    def _carry(self, mesh: NodePath[Any], hub: LPoint3) -> None:
        """Makes the containers move `mesh` and what they were found with, from where each is."""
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

    def _rest_at(self, center: LPoint3) -> None:
        self.wheel.place_hub(tuple(center))
        self._fitted = center, self.wheel.position

    def _keep_fitted_hub(self) -> None:
        """A position that the user has set since the fit is left alone."""
        if self._fitted and self._fitted[1] == self.wheel.position:
            self._rest_at(self._fitted[0])

    def _container(self, kind: int) -> Container:
        if kind not in self.containers:
            node = NodePath(NAMES[kind])
            self.containers[kind] = Container(node)
            if parent := self._home or (self._group.visual if self._group else None):
                node.reparent_to(parent)
            if self._group:
                with suppress(RemovedError):  # it is posed once its group is added again
                    to_hub = LMatrix4.translate_mat(self.wheel.wheel_local_position)
                    node.set_mat(self._chassis_frame(node), to_hub)
            self._announce()
        return self.containers[kind]

    def _chassis_frame(self, node: NodePath[Any]) -> NodePath[Any]:
        """A model that is in no scene yet is taken to be built around the chassis's origin."""
        if self._group is None:
            return WORLD
        visual, chassis = self._group.visual, self._group.chassis
        if visual.is_ancestor_of(node):
            return visual
        return chassis if chassis.is_same_graph(node) else WORLD

    def _announce(self) -> None:
        if self._group and self._group.simulation:
            self._group.simulation.visuals.add(self._group)


def _checked_node(node: NodePath[Any]) -> NodePath[Any]:
    if not isinstance(node, NodePath) or node.is_empty():
        raise InputError(f"Expected a NodePath that is not empty, not {node!r}. Did a find fail?")
    return node
