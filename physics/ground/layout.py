"""The arrays that hold the bodies and colliders that wheels are cast against."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.fields import Flag, Integer, Number, Rotation, Vector
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.vectors import Vec3

PLANE, MESH, GRID = range(3)
"""Kinds of collider: an infinite plane, triangles under a BVH, or a heightfield."""

LEAF_TRIANGLES = 2
"""Triangles in a leaf of a mesh's BVH. Two are usually one flat quad, whose AABB is tight."""

BOX_FLOATS, TRIANGLE_FLOATS = 6, 9

NO_MAP = -1


class Body(Struct):
    """A rigid body at the start of the tick."""

    position = Vector()
    rotation = Rotation()
    velocity = Vector()
    angular_velocity = Vector()
    acceleration = Vector()  # of a kinematic body, since the last tick
    last_move = Number()  # m by which the user last moved a static body, unless that was a teleport
    inverse_mass = Number()
    inverse_inertia = Vector()
    surface = Integer()  # 0 is untagged
    map_header = Integer(default=NO_MAP)  # its map of other surfaces, in `Ground.geometry`
    map_cells = Integer()
    collision_group = Integer()  # wheels ignore bodies of their own group; 0 is none
    row = Integer()  # for a chassis, its own
    lead = Integer()  # and that of the first unit of its train
    linkage = Integer()  # 0 if it has no joint; see `Linkages`
    collider = Integer()  # one of its own, from whose leaf a search around it can start
    next_moving = Integer()  # see `list_changing`
    serial = Integer()  # unique to each attachment, so that a reused index is noticed
    mask = Integer()  # collision bits
    friction = Number()  # against a hull, as the product of both bodies' values
    restitution = Number()
    hull_start = Integer()  # a dynamic body's convex parts, in `Ground.geometry`
    hull_part_count = Integer()
    hull_center = Vector()  # their box, in the body's frame
    hull_half = Vector()
    is_dynamic = Flag()
    is_kinematic = Flag()
    is_hitched = Flag()  # a chassis that tows or is towed
    is_placed = Flag()  # a chassis that was put where it starts this tick
    is_tangled = Flag()  # a chassis that was put inside another. Two such do not see each other
    is_moving = Flag()  # its pose may change in any tick, so its colliders' AABBs follow it
    is_active = Flag()  # not asleep
    can_sleep = Flag()
    is_disturbed = Flag()  # changed by the user while it slept
    has_ruts = Flag()  # so the host must level them if it is moved, changed or removed
    is_nearby = Flag()  # a wheel or a hull may meet it, so the host should check it for edits
    linear_factor = Vector(default=(1, 1, 1))  # 0 locks a world axis
    angular_factor = Vector(default=(1, 1, 1))
    force = Vector()  # that the user has applied to an awake prop for this tick
    torque = Vector()


class Collider(Struct):
    """One shape of a body: triangles, scaled and placed in the body's frame, then inflated."""

    body = Integer()
    leaf = Integer()
    changed_tick = Integer()
    next_changing = Integer()  # see `list_changing`
    is_present = Flag()
    is_stale = Flag()  # the host has changed it, and its AABB is out of date
    is_movable = Flag()
    aabb_min = Vector()  # in the world, around its motion in this tick
    aabb_max = Vector()
    previous_min = Vector()  # its AABB before the last change
    previous_max = Vector()
    center = Vector()  # of its AABB in the body's frame
    half = Vector()
    position = Vector()
    rotation = Rotation()
    scale = Vector()
    radius = Number()
    margin = Number()  # beyond that, by which Bullet holds props off it
    spin_mask = Vector()  # 0 for each axis of symmetry, about which spin does not move the shape
    kind = Integer()
    start = Integer()  # its offset in `Ground.geometry`
    leaf_count = Integer()
    triangle_count = Integer()
    columns = Integer()
    rows = Integer()
    is_box = Flag()
    is_diamond = Flag()  # the diagonals of its cells alternate


class BvhNode(Struct):
    """A node of the BVH over all colliders. The root is 1, and `n` has children `2n`, `2n + 1`."""

    aabb_min = Vector(default=(np.inf, np.inf, np.inf))
    aabb_max = Vector(default=(-np.inf, -np.inf, -np.inf))
    collider = Integer(default=-1)  # only leaves have one
    changed_tick = Integer()
    has_movable = Flag()


class Status(Struct):
    tick = Integer()
    generation = Integer(default=1)  # rises with each change that invalidates contact caches
    body_count = Integer()
    collider_count = Integer()
    refits = Integer()  # leaves that have moved since the tree was sorted
    has_near_bodies = Flag()
    first_moving = Integer()  # body
    first_changing = Integer()  # collider
    are_lists_valid = Flag()  # the host clears it when it changes what they depend on


class Ground(NamedTuple):
    bodies: Any  # rows of Body
    colliders: Any  # rows of Collider
    tree: Any  # rows of BvhNode
    status: Any  # one row of Status
    geometry: NDArray[np.float32]  # the AABBs, triangles and heights of all shapes


@kernel
def load_vector(floats: NDArray[np.float32], offset: int) -> Vec3:
    """The vector that starts at `offset`."""
    at = np.uint64(offset)  # Numba checks a signed index for being negative
    return Vec3(
        np.float64(floats[at]),
        np.float64(floats[at + np.uint64(1)]),
        np.float64(floats[at + np.uint64(2)]),
    )


@kernel
def store_vector(floats: NDArray[np.float32], start: int, vector: Vec3) -> None:
    floats[start], floats[start + 1], floats[start + 2] = vector
