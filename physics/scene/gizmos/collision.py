"""Bullet's collision shapes, as wireframes that are built once and then follow their bodies.

Bullet's own debug drawing makes every line of every shape anew in each frame, which a level of
any size cannot afford. These come from the copy of the shapes that the wheels are cast against.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    Geom,
    GeomLines,
    GeomNode,
    GeomVertexData,
    GeomVertexFormat,
    LMatrix4f,
    LODNode,
    NodePath,
)

from physics.ground.layout import Ground
from physics.scene.gizmos import legend
from physics.scene.gizmos.wireframes import wireframe
from physics.simulation import Simulation
from physics.visuals.arrays import Floats
from physics.visuals.interpolated import InterpolatedNode

REACH = 60.0  # m from the camera, beyond which a shape is left out
LIFT = 0.015  # m; lines take no depth offset, and would flicker in the ground that they lie on
STATIC_OPACITY = 0.7
SHAPE_FIELDS = ("is_movable", "triangle_count", "radius", "scale", "position", "rotation")


class _Drawing(NamedTuple):
    key: bytes  # a key that changes when the body's shapes do
    node: NodePath
    interpolated: InterpolatedNode | None  # of a body that is movable


class CollisionShapes:
    def __init__(self, simulation: Simulation, parent: NodePath) -> None:
        self._simulation = simulation
        self.root = parent.attach_new_node("collision shapes")
        self._static, self._movable = (self.root.attach_new_node(n) for n in ("static", "movable"))
        self._static.set_color(*legend.STATIC_SHAPE.color, STATIC_OPACITY)
        self._static.set_z(LIFT)
        self._movable.set_color(*legend.MOVABLE_SHAPE.color, 1)
        self._movable.set_depth_test(False)
        self._drawings: dict[int, _Drawing] = {}  # by the body's index in the ground
        self._moving: list[tuple[NodePath, InterpolatedNode]] = []
        self._generation, self._has_keyframe = -1, False

    def keyframe(self) -> None:
        for _, interpolated in self._moving:
            interpolated.keyframe()
        self._has_keyframe = True

    def update(self) -> None:
        simulation, ground = self._simulation, self._simulation.runtime.mirror.ground
        if ground.status["generation"][0] != self._generation:
            self._generation = ground.status["generation"][0]
            self._rebuild(ground)
        for node, interpolated in self._moving:
            simulation.visuals.pose_node(interpolated, self._has_keyframe)
            node.set_transform(interpolated.node.get_transform())
        self._has_keyframe = False

    def _rebuild(self, ground: Ground) -> None:
        """Makes the wireframes of the bodies whose shapes are new, and places the static ones."""
        former, self._drawings = self._drawings, {}
        for body, colliders, key in _colliders_by_body(ground):
            if body in former and former[body].key == key:
                self._drawings[body] = former.pop(body)
            else:
                self._drawings[body] = self._draw(body, ground.colliders[colliders], key)
        for drawing in former.values():
            drawing.node.remove_node()
        self._moving = [
            (node, interpolated)
            for _, node, interpolated in self._drawings.values()
            if interpolated
        ]
        matrices = np.tile(np.eye(4), (len(ground.bodies), 1, 1))
        matrices[:, :3, :3] = ground.bodies["rotation"]
        matrices[:, 3, :3] = ground.bodies["position"]
        for body, drawing in self._drawings.items():
            drawing.node.set_mat(LMatrix4f(*matrices[body].ravel().tolist()))

    def _draw(self, body: int, colliders: NDArray[Any], key: bytes) -> _Drawing:
        interpolated, geometry = None, self._simulation.runtime.mirror.ground.geometry
        if colliders["is_movable"][0]:
            bullet_node = self._simulation.runtime.mirror.node(body)
            interpolated = InterpolatedNode(NodePath.any_path(bullet_node), keeps_scale=False)
        node = (self._movable if interpolated else self._static).attach_new_node("body")
        for collider in colliders:
            for lines in filter(len, wireframe(collider, geometry)):
                _attach_lines(
                    node, lines.reshape(-1, 3) @ collider["rotation"] + collider["position"]
                )
        return _Drawing(key, node, interpolated)


def _colliders_by_body(ground: Ground) -> Iterator[tuple[int, list[int], bytes]]:
    """Each body's index, its colliders' indices, and a key that identifies its shapes."""
    owners = ground.colliders["body"]
    shapes = (ground.colliders[name] for name in SHAPE_FIELDS)
    columns = (shape.reshape(len(shape), math.prod(shape.shape[1:])) for shape in shapes)
    key = np.column_stack([ground.bodies["serial"][owners], *columns])
    by_body: dict[int, list[int]] = {}
    for index in np.flatnonzero(ground.colliders["is_present"]).tolist():
        by_body.setdefault(int(owners[index]), []).append(index)
    return ((body, indices, key[indices].tobytes()) for body, indices in by_body.items())


def _attach_lines(parent: NodePath, ends: Floats) -> None:
    vertices = GeomVertexData("lines", GeomVertexFormat.get_v3(), Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.ascontiguousarray(ends, np.float32))
    lines = GeomLines(Geom.UH_static)
    lines.add_next_vertices(len(ends))
    geom = Geom(vertices)
    geom.add_primitive(lines)
    node = GeomNode("lines")
    node.add_geom(geom)
    low, high = ends.min(axis=0), ends.max(axis=0)
    nearby = LODNode("nearby")
    nearby.set_center(tuple((low + high) / 2))
    nearby.add_switch(REACH + float(np.linalg.norm(high - low)) / 2, 0)
    parent.attach_new_node(nearby).attach_new_node(node)
