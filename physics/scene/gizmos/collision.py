"""Bullet's collision shapes, as wireframes that are built once and then follow their bodies.

Bullet's own debug drawing makes every line of every shape anew in each frame, which a level of
any size cannot afford. These come from the copy of the shapes that the wheels are cast against.
"""

from typing import Any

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
from physics.scene.arrays import Floats, crosses
from physics.scene.gizmos import legend
from physics.scene.gizmos.poses import Pose
from physics.scene.gizmos.wireframes import wireframe
from physics.simulation import Simulation

REACH = 60.0  # m from the camera, beyond which a shape is left out
LIFT = 0.015  # m; lines take no depth offset, and would flicker in the ground that they lie on
STATIC_OPACITY = 0.7
SHAPE_FIELDS = ("is_movable", "triangle_count", "radius", "scale", "position", "rotation")


class CollisionShapes:
    def __init__(self, simulation: Simulation, parent: NodePath) -> None:
        self._simulation = simulation
        self.root = parent.attach_new_node("collision shapes")
        self._static, self._movable = (self.root.attach_new_node(n) for n in ("static", "movable"))
        self._static.set_color(*legend.STATIC_SHAPE.color, STATIC_OPACITY)
        self._static.set_z(LIFT)
        self._movable.set_color(*legend.MOVABLE_SHAPE.color, 1)
        self._movable.set_depth_test(False)
        self._bodies: dict[int, tuple[bytes, NodePath]] = {}
        self._matrices: Floats = np.zeros((0, 4, 4), np.float32)
        self._edition = -1

    def update(self, pose: Pose) -> None:
        ground = self._simulation.ground_rows()
        matrices = self._body_matrices(ground, pose)
        if ground.status["edition"][0] != self._edition or len(matrices) != len(self._matrices):
            self._edition = ground.status["edition"][0]
            self._rebuild(ground)
            moved = list(self._bodies)
        else:
            moved = np.flatnonzero((matrices != self._matrices).any(axis=(1, 2))).tolist()
        self._matrices = matrices
        for body, numbers in zip(moved, matrices[moved].reshape(-1, 16).tolist(), strict=True):
            if body in self._bodies:
                self._bodies[body][1].set_mat(LMatrix4f(*numbers))

    def _body_matrices(self, ground: Ground, pose: Pose) -> Floats:
        """The ground has each body as it was at the start of the last tick."""
        bodies, elapsed = ground.bodies, self._simulation.dt - self._simulation.visuals.lag
        matrices = np.zeros((len(bodies), 4, 4), np.float32)
        turn = bodies["angular_velocity"][:, None] * elapsed
        matrices[:, :3, :3] = bodies["rotation"] + crosses(turn, bodies["rotation"])
        matrices[:, 3, :3] = bodies["position"] + bodies["velocity"] * elapsed
        matrices[:, 3, 3] = 1.0
        groups = self._simulation.group_rows()
        present = np.flatnonzero(groups["team"])
        chassis = groups["body"][present]
        matrices[chassis, :3, :3] = pose.rotation[present]
        matrices[chassis, 3, :3] = pose.center[present]
        return matrices

    def _rebuild(self, ground: Ground) -> None:
        """Makes the wireframes of the bodies whose shapes are new."""
        pieces = ground.pieces[ground.pieces["is_present"]]
        serials = ground.bodies["serial"][pieces["body"]]
        columns = [
            pieces[name].reshape(len(pieces), -1 if len(pieces) else 1) for name in SHAPE_FIELDS
        ]
        traits = np.column_stack([serials, *columns])
        by_body: dict[int, list[int]] = {}
        for place, body in enumerate(pieces["body"].tolist()):
            by_body.setdefault(body, []).append(place)
        former, self._bodies = self._bodies, {}
        for body, places in by_body.items():
            key = traits[places].tobytes()
            if body in former and former[body][0] == key:
                self._bodies[body] = former.pop(body)
            else:
                self._bodies[body] = key, self._build(pieces[places], ground)
        for _, node in former.values():
            node.remove_node()

    def _build(self, pieces: NDArray[Any], ground: Ground) -> NodePath:
        body = (self._movable if pieces["is_movable"][0] else self._static).attach_new_node("body")
        for piece in pieces:
            for lines in wireframe(piece, ground.geometry):
                if len(lines):
                    _attach_lines(
                        body, lines.reshape(-1, 3) @ piece["rotation"] + piece["position"]
                    )
        return body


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
