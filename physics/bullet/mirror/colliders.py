"""Turns a placed Bullet shape into a row of the ground's colliders. Equal hulls share the work."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletConvexHullShape, BulletShape
from panda3d.core import LVecBase3f, TransformState

from physics.bullet.mirror.exchange import rotation_of
from physics.bullet.mirror.measuring import bounding_radius
from physics.bullet.mirror.pool import Geometry, GeometryPool
from physics.bullet.mirror.shapes import ColliderShape, read_shape
from physics.core.vectors import Vec3
from physics.ground.layout import BvhNode, Collider

BOX_SLACK = 1e-4
"""m. Added around a collider's AABB, so that a ray along its very edge still finds it."""

UNSCALED = (1.0, 1.0, 1.0)

Size = tuple[float, ...]
"""A shape's scale and radius, as mirrored."""


@dataclass(eq=False)
class ColliderTemplate:
    """A collider that belongs to no body yet."""

    geometry: Geometry
    row: NDArray[Any]  # one row of Collider
    size: Size


class ColliderTemplates:
    """Remembers the template of an unscaled hull for as long as a body holds it.

    Every vehicle is made of such hulls, and they take long to read and measure.
    """

    def __init__(self, pool: GeometryPool) -> None:
        self._pool = pool
        self._hulls: WeakValueDictionary[Hashable, ColliderTemplate] = WeakValueDictionary()

    def read(
        self, shape: BulletShape, transform: TransformState, scale: LVecBase3f
    ) -> ColliderTemplate:
        """Raises `InputError`, with the reason alone, for a shape that cannot be mirrored."""
        key = None
        if type(shape) is BulletConvexHullShape and scale == UNSCALED and transform.is_identity():
            key = shape.encode_to_bam_stream(), bounding_radius(shape)
        template = self._hulls.get(key)
        if template is None:
            template = _template(read_shape(shape, scale, self._pool.shared), transform)
            if key and template.size[:3] == UNSCALED:  # another body may have scaled the shape
                self._hulls[key] = template
        return template


def pose_of(transform: TransformState) -> tuple[NDArray[Any], NDArray[Any]]:
    """A position, and a rotation with the local axes as its rows."""
    real, *axis = tuple(transform.get_quat())
    frame = rotation_of(real, Vec3(*axis))
    return np.array(tuple(transform.get_pos())), np.array(frame)


def _template(shape: ColliderShape, transform: TransformState) -> ColliderTemplate:
    geometry, (position, rotation) = shape.geometry, pose_of(transform)
    position = position + np.asarray(shape.origin) @ rotation
    rotation = shape.axes @ rotation
    middle = (geometry.aabb_max + geometry.aabb_min) / 2
    half = (geometry.aabb_max - geometry.aabb_min) / 2
    collider = Collider(
        is_present=True,
        is_stale=True,
        aabb_min=BvhNode.aabb_min.default,
        aabb_max=BvhNode.aabb_max.default,
        center=position + (middle * shape.scale) @ rotation,
        half=np.abs(half * shape.scale) @ np.abs(rotation) + shape.radius + BOX_SLACK,
        position=position,
        rotation=rotation,
        scale=shape.scale,
        radius=shape.radius,
        margin=shape.margin,
        spin_mask=shape.spin_mask,
        start=geometry.start,
        is_box=shape.is_box,
        is_diamond=shape.is_diamond,
        **geometry.layout,
    )
    size = (*np.ravel(shape.scale).tolist(), shape.radius)
    return ColliderTemplate(geometry, np.frombuffer(collider.memory, Collider.dtype), size)
