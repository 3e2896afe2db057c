"""`BodyProxy`: what the mirror knows of one Bullet body, and how it reads that."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode, BulletShape
from panda3d.core import LMatrix3, LMatrix4, LVecBase3f, NodePath, TransformState

from physics.bullet.mirror.colliders import ColliderTemplate, Size, pose_of
from physics.bullet.mirror.measuring import bounding_radius
from physics.bullet.mirror.memory import body_start
from physics.bullet.mirror.pool import Geometry
from physics.bullet.mirror.store import Store
from physics.bullet.mirror.surface_maps import set_surface_map
from physics.core.errors import InputError
from physics.surface_map import MAP_TAG

SCALE_TOLERANCE = 1e-5
"""Relative. Rounding changes a moving body's scale by less."""

SAME_POSE = 1e-9
"""m and rad. Poses this close differ only by rounding."""

TELEPORT_DISTANCE = 3.0
"""m. A static body that is moved further at once has not passed through what lies between."""

MAX_REACH = 100.0  # m from its origin that a body is taken to reach; a plane has no bounds

Child = tuple[BulletShape, TransformState]


def _size_key(shape: BulletShape) -> tuple[float, float]:
    """Two numbers that are quick to read, and change when the shape is resized."""
    return shape.get_margin(), bounding_radius(shape)


def is_close(size: Size, other: Size) -> bool:
    return size == other or all(
        math.isclose(a, b, rel_tol=SCALE_TOLERANCE) for a, b in zip(size, other, strict=True)
    )


def _ends_at(link: Any, position: NDArray[Any], rotation: NDArray[Any]) -> bool:
    shift, turn = link["end_position"] - position, link["end_rotation"] - rotation
    return bool(max(abs(shift).max(), abs(turn).max()) < SAME_POSE)


def _is_same(shape_keys: list[Any], other: list[Any]) -> bool:
    return len(shape_keys) == len(other) and all(
        shape == other_shape
        and is_close(size, other_size)
        and transform.almost_equal(other_transform, SCALE_TOLERANCE)
        for (shape, size, transform), (other_shape, other_size, other_transform) in zip(
            shape_keys, other, strict=True
        )
    )


class BodyProxy:
    def __init__(self, node: BulletRigidBodyNode, index: int) -> None:
        self.node, self.index = node, index
        self.memory_start = body_start(node)
        self.path = NodePath.any_path(node)
        self.colliders: list[int] = []
        self.is_watched = self.is_asleep = False
        self.is_dynamic = self.is_kinematic = False
        self.is_placed = False
        self.sizes: dict[BulletShape, Size] = {}
        self.followed_transform: TransformState | None = None  # what Bullet was last given
        self._size_key: list[Size] = []
        self.mass_properties: tuple[Any, ...] = ()
        self._filter_data: tuple[Any, ...] = ()
        self._shape_keys: list[Any] = []
        self._children: list[Child] = []
        self._templates: list[ColliderTemplate] = []  # held, so that other bodies can share them
        self._scale = LVecBase3f(1.0)
        self._hull: Geometry | None = None  # holds its block of the pool
        self.map_blocks: tuple[Geometry, ...] = ()  # likewise, of its surface map

    def copy(self, index: int, new_colliders: dict[int, int]) -> "BodyProxy":
        """The same body for another store, in which it and its colliders have other indices."""
        copy = object.__new__(BodyProxy)
        vars(copy).update(vars(self))
        copy.index, copy.colliders = index, [new_colliders[collider] for collider in self.colliders]
        copy.path = NodePath.any_path(self.node)
        return copy

    def forget_shapes(self) -> None:
        """Makes the next `read_properties` read the shapes again."""
        self._shape_keys = []

    @property
    def is_awake_chassis(self) -> bool:
        return self.is_watched and not self.is_asleep

    def _read_filter_data(self) -> tuple[Any, ...]:
        node = self.node
        mask = node.get_into_collide_mask().get_word() if node.get_collision_response() else 0
        return (
            node.get_tag("surface"),
            mask,
            node.get_shapes(),
            node.friction,
            node.restitution,
            node.get_python_tag(MAP_TAG),
        )

    def has_silent_edit(self) -> bool:
        """Whether it has changed in a way that its node does not count as an edit."""
        node, (_, mask, *rest, _) = self.node, self._filter_data
        if not (mask and node.get_collision_response()):
            return self.has_visible_edit()
        return [node.get_shapes(), node.friction, node.restitution] != rest

    def has_visible_edit(self) -> bool:
        """Whether its material, mask, shapes or scale have changed. Only a neighbor can tell."""
        return self._read_filter_data() != self._filter_data or self.has_new_scale()

    def has_new_surface(self) -> bool:
        node, seen = self.node, self._filter_data
        return node.get_tag("surface") != seen[0] or node.get_python_tag(MAP_TAG) is not seen[-1]

    def has_new_scale(self) -> bool:
        scale = self.path.get_net_transform().get_scale()
        return not scale.almost_equal(self._scale, SCALE_TOLERANCE)

    def read_properties(self, store: Store, surface_index: Callable[[str], int]) -> None:
        """Mirrors all but the motion. An `InputError` leaves the body as it was."""
        node = self.node
        self.path = NodePath.any_path(node)
        filter_data = self._read_filter_data()
        surface = surface_index(filter_data[0]) if filter_data[0] else 0
        surface_map = filter_data[5]
        tags = surface_map.surfaces if surface_map else ()
        legend = [surface_index(tag) if tag else surface for tag in tags]
        is_kinematic = node.is_kinematic()
        is_dynamic = node.get_mass() > 0.0 and not (is_kinematic or node.is_static())
        try:
            is_reshaped = self._read_shapes(store, filter_data[2])
        except InputError:
            if filter_data[1]:
                raise
            is_reshaped = self._read_shapes(store, ())  # its mask is empty, so no wheel can hit it
        if is_reshaped or (filter_data, is_dynamic, is_kinematic) != (
            self._filter_data,
            self.is_dynamic,
            self.is_kinematic,
        ):
            store.invalidate_colliders(self.colliders, is_dynamic or is_kinematic)
        has_new_surface = self._filter_data and self.has_new_surface()
        if is_reshaped or has_new_surface or is_dynamic or is_kinematic:
            store.invalidate_ruts(self.index)
        if is_dynamic and (is_reshaped or not self.is_dynamic):
            are_convex = [shape.is_convex() for shape, _ in self._children]
            self._hull = store.set_hull(self.index, self.colliders, are_convex)
        if surface_map or self.map_blocks:
            self.map_blocks = set_surface_map(
                store, self.index, self.colliders, surface_map, legend
            )
        if is_kinematic and self.is_dynamic:
            self.is_placed = False  # it has no previous pose to take a velocity from
        if is_dynamic and self.is_kinematic:
            node.set_transform_dirty()  # Bullet takes a kinematic body's pose only in a step
        self._filter_data = filter_data
        self.is_dynamic = is_dynamic
        self.is_kinematic = is_kinematic
        self._size_key = list(map(_size_key, filter_data[2]))
        factors = node.get_linear_factor(), node.get_angular_factor()
        self.mass_properties = (node.get_mass(), node.get_inertia(), *factors)
        body = store.ground.bodies[self.index]
        body["collider"] = self.colliders[0] if self.colliders else 0
        body["surface"], body["mask"] = surface, filter_data[1]
        body["friction"], body["restitution"] = filter_data[3:5]
        body["is_dynamic"], body["is_kinematic"] = is_dynamic, is_kinematic
        body["inverse_mass"] = node.get_inv_mass() * is_dynamic
        body["inverse_inertia"] = tuple(node.get_inv_inertia_diag_local() * is_dynamic)
        body["linear_factor"], body["angular_factor"] = map(tuple, factors)
        body["is_active"], body["can_sleep"] = node.is_active(), node.is_deactivation_enabled()

    def read_pose(self, store: Store) -> bool:
        """Puts the body where its node is, at rest. Returns whether that is a new place."""
        position, rotation = pose_of(self.path.get_net_transform())
        body, link = store.ground.bodies[self.index], store.exchange.links[self.index]
        is_new = not (self.is_placed and _ends_at(link, position, rotation))
        if is_new and self.is_placed and not (self.is_dynamic or self.is_kinematic):
            move = self._farthest_move(store, position, rotation)
            body["last_move"] = move if move < TELEPORT_DISTANCE else 0.0
        body["position"] = link["end_position"] = position
        body["rotation"] = link["end_rotation"] = rotation
        body["velocity"] = body["angular_velocity"] = body["acceleration"] = 0.0
        body["force"] = body["torque"] = 0.0
        self.is_placed = True
        if is_new:
            store.invalidate_ruts(self.index)
        return is_new

    def _farthest_move(self, store: Store, position: NDArray[Any], rotation: NDArray[Any]) -> float:
        """Roughly how far any of the body's points is from where it will be in a new pose."""
        body, reach = store.ground.bodies[self.index], self.node.get_shape_bounds().radius
        turn = np.abs(rotation - body["rotation"]).max()
        return float(np.linalg.norm(position - body["position"]) + turn * min(reach, MAX_REACH))

    def last_pose(self, store: Store) -> TransformState:
        """A kinematic body's pose at the last tick's end. It is the node's own, if unchanged."""
        link, transform = store.exchange.links[self.index], self.path.get_net_transform()
        if _ends_at(link, *pose_of(transform)):
            return transform
        rotation = LMatrix3(*link["end_rotation"].flat)
        return TransformState.make_mat(LMatrix4(rotation, LVecBase3f(*link["end_position"])))

    def is_at_rest(self, store: Store) -> bool:
        """Whether a kinematic body stood still in the last tick, and will in the next."""
        body = store.ground.bodies[self.index]
        if body["velocity"].any() or body["angular_velocity"].any():
            return False
        return _ends_at(store.exchange.links[self.index], *pose_of(self.path.get_net_transform()))

    def has_changed_unseen(self) -> bool:
        """Checks for the changes that polls miss on a far or resting body."""
        node, shapes = self.node, self._filter_data[2]
        return (
            self.has_visible_edit()
            or (node.is_kinematic(), node.get_mass())
            != (self.is_kinematic, self.mass_properties[0])
            or list(map(_size_key, shapes)) != self._size_key
        )

    def _read_shapes(self, store: Store, shapes: tuple[BulletShape, ...]) -> bool:
        scale = LVecBase3f(self.path.get_net_transform().get_scale())
        transforms = [self.node.get_shape_transform(index) for index in range(len(shapes))]
        shape_keys = [
            (shape, _size_key(shape), transform.get_mat())
            for shape, transform in zip(shapes, transforms, strict=True)
        ]
        if _is_same(shape_keys, self._shape_keys) and scale.almost_equal(
            self._scale, SCALE_TOLERANCE
        ):
            return False
        children = self._pair(shapes, transforms, scale)
        templates = []
        for shape, transform in children:
            try:
                templates.append(store.templates.read(shape, transform, scale))
            except InputError as reason:
                kind, name = type(shape).__name__, self.node.get_name()
                raise InputError(f"Wheels cannot use the {kind} of '{name}': {reason}.") from None
        former = self.colliders
        self.colliders = [store.add_collider(self.index, template) for template in templates]
        store.remove_colliders(former)
        self.sizes = {
            shape: each.size for (shape, _), each in zip(children, templates, strict=True)
        }
        self._templates = templates
        self._shape_keys, self._children, self._scale = shape_keys, children, scale
        return True

    def _pair(
        self, shapes: tuple[BulletShape, ...], transforms: list[TransformState], scale: LVecBase3f
    ) -> list[Child]:
        """Pairs each shape of a compound with its transform.

        After `remove_shape`, Panda3D lists the shapes in one order and their transforms in another.
        So a shape keeps the transform that it had, as long as the compound still has that
        transform.
        """

        def key(transform: TransformState, by: LVecBase3f) -> tuple[float, ...]:
            unscaled = (
                value / (size or 1.0) for value, size in zip(transform.get_pos(), by, strict=True)
            )
            return tuple(round(value, 3) for value in (*unscaled, *transform.get_quat()))

        if not self._children:
            return list(zip(shapes, transforms, strict=True))
        free: dict[tuple[float, ...], list[int]] = {}
        for index, transform in enumerate(transforms):
            free.setdefault(key(transform, scale), []).append(index)
        former: dict[BulletShape, list[list[int]]] = {}
        for shape, transform in self._children:
            former.setdefault(shape, []).append(free.get(key(transform, self._scale), []))
        kept = [
            next((same.pop() for same in former.get(shape, ()) if same), -1) for shape in shapes
        ]
        others = iter(sorted(index for same in free.values() for index in same))
        return [
            (shape, transforms[next(others) if index < 0 else index])
            for shape, index in zip(shapes, kept, strict=True)
        ]
