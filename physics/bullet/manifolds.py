"""Reaches all of a world's contact manifolds at once, in Bullet's memory.

A manifold holds up to four contacts between two convex shapes, or between one and a whole mesh.
Panda3D takes about 1 µs to show each contact, and cannot set a manifold's breaking threshold. As in
`mirror/memory.py`, the fields are found by looking for a probe's values.
"""

from collections.abc import Iterator
from ctypes import Structure, c_int, c_void_p
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletWorld
from panda3d.core import ConfigVariable, NodePath, PythonCallbackObject

from physics.bullet.broadphase import Array, info_of, wrapped_address
from physics.bullet.mirror.memory import (
    FLOATS,
    KINEMATIC,
    NO_RESPONSE,
    POINTER,
    WORD,
    WORDS,
    body_start,
    first_offset,
    gather,
    layout,
    pointer_at,
)

POINTS = 4
STATIC, SLEEPING, RIGID = 1, 2, 2  # a collision flag, an activation state and a kind of body
RELATIVE_THRESHOLD = 2  # a flag of the dispatcher

MAX_THRESHOLD = np.float32(0.04)
"""m, of the breaking threshold between a dynamic body and the ground. It is Bullet's usual margin.

Bullet's own is 2% of the smaller body's radius. It takes in contacts across such a gap, and lets a
new one replace any other that near. So the gap to the next triangle replaces the contact that
carries a large body, which then sinks in by as much, and is thrown out.
"""

Indices = NDArray[np.int64]

_SLOTS = np.arange(POINTS)[:, None]


class Dispatcher(Structure):
    """The start of `btCollisionDispatcher`."""

    _fields_ = (("vtable", c_void_p), ("flags", c_int), ("manifolds", Array))


class _Layout(NamedTuple):
    """In words, from the start of a manifold."""

    bodies: Indices  # two pointers
    point_count: int
    threshold: int
    distances: Indices  # a column, with a row for each contact
    impulses: Indices
    kind: int  # from the start of a body


class Strains(NamedTuple):
    """Some manifolds, each with one of its dynamic bodies."""

    numbers: Indices  # in the world's list
    depths: NDArray[np.float32]  # m, of the deepest contact
    pushes: NDArray[np.float32]  # m/s: the sum of the impulses, over the body's mass
    is_on_ground: NDArray[np.bool_]  # the other body is static or kinematic
    is_on_kinematic: NDArray[np.bool_]


def _word(address: Any) -> Any:
    return address // WORD - 1


def _pointed_at(words: Indices) -> Indices:
    """Given the words of some pointers, the first words of their targets."""
    starts: Indices = _word(gather(words).view(np.intp))
    return starts


def _floats(words: Indices) -> NDArray[np.float32]:
    return gather(words).view(np.float32)


def dispatcher_of(world: BulletWorld) -> Dispatcher | None:
    info = info_of(world)
    return Dispatcher.from_address(info.dispatcher) if info else None


def _probe() -> BulletWorld:
    """A box that is a little askew in another, which gives one full manifold."""
    world = BulletWorld()
    if ConfigVariable("bullet-filter-algorithm").get_string_value().lower() == "callback":
        world.set_filter_callback(PythonCallbackObject(lambda pair: pair.set_collide(True)))
    for mass in (0, 1):
        node: Any = BulletRigidBodyNode("probe")
        node.add_shape(BulletBoxShape((1.7 - mass, 1.9 - mass, 0.5)))
        node.mass = mass
        NodePath(node).set_pos_hpr(0, 0, 0.9 * mass, 0, mass, 2 * mass)
        world.attach(node)
    world.do_physics(0.01, 0)
    return world


@cache
def _layout() -> _Layout | None:
    world = _probe()
    dispatcher = dispatcher_of(world)
    if dispatcher is None or not dispatcher.manifolds.size == world.get_num_manifolds() == 1:
        return None
    manifold: Any = world.manifolds[0]
    start, points = _word(wrapped_address(manifold)), manifold.manifold_points
    for number, point in enumerate(points):
        point.applied_impulse = 1234.5 + number

    def floats(*values: float) -> Indices:
        return np.array([[_offset_of(FLOATS, start, value)] for value in values])

    bodies = first_offset(
        lambda at: _word(pointer_at(start + at)) == body_start(manifold.node0), POINTER // WORD
    )
    activation, body = layout().properties[-1], body_start(manifold.node0)
    return _Layout(
        bodies=bodies + np.arange(2 * POINTER // WORD),
        point_count=bodies + _offset_of(WORDS, start + bodies, POINTS),
        threshold=_offset_of(FLOATS, start, manifold.contact_breaking_threshold),
        distances=floats(*(point.distance for point in points)),
        impulses=floats(*(point.applied_impulse for point in points)),
        kind=activation + _offset_of(WORDS, body + activation + 1, RIGID) + 1,
    )


def _offset_of(memory: NDArray[Any], start: int, value: float) -> int:
    return first_offset(lambda at: memory.item(start + at) == value)


class Manifolds:
    """Those of the last step. It finds none in a build of Bullet that it does not recognize."""

    def __init__(self, world: BulletWorld, dispatcher: Dispatcher | None) -> None:
        self._world, self._fields, self._starts = world, _layout(), np.zeros(0, np.int64)
        if self._fields and dispatcher and dispatcher.manifolds.size:
            first, size = _word(dispatcher.manifolds.data), dispatcher.manifolds.size
            self._starts = _pointed_at(np.arange(first, first + size * POINTER // WORD))

    @cached_property
    def _bodies(self) -> Indices:
        """The first words of each one's two bodies."""
        return _pointed_at(self._starts[:, None] + (self._fields.bodies if self._fields else 0))

    def of_body(self, node: BulletRigidBodyNode) -> Iterator[Any]:
        return self.numbered((self._bodies == body_start(node)).nonzero()[0])

    def numbered(self, numbers: Indices) -> Iterator[Any]:
        return map(self._world.manifolds.__getitem__, numbers.tolist())  # `get_manifold` leaks

    def inspect(self, depth: float) -> Strains | None:
        """Those of awake bodies, if any is deeper than `depth`. It also limits the thresholds."""
        fields, starts = self._fields, self._starts
        if fields is None or not len(starts):
            return None
        is_used = gather(starts + fields.point_count) > _SLOTS
        depths = -np.where(is_used, _floats(starts + fields.distances), 0).min(axis=0)
        is_wide = _floats(starts + fields.threshold) > MAX_THRESHOLD
        if not ((depths > depth) | is_wide).any():
            return None
        (inverse_mass, *_, flags_at, activation), bodies = layout().properties, self._bodies
        flags = gather(bodies + flags_at)
        is_solid = (flags & NO_RESPONSE == 0) & (gather(bodies + fields.kind) == RIGID)
        is_free = is_solid & (flags & (STATIC | KINEMATIC) == 0)
        is_awake = gather(bodies + activation) != SLEEPING
        numbers, sides = (is_free & is_awake & is_solid[:, ::-1]).nonzero()
        starts, others = starts[numbers], flags[numbers, 1 - sides]
        is_on_ground = others & (STATIC | KINEMATIC) != 0
        FLOATS[starts[is_on_ground & is_wide[numbers]] + fields.threshold] = MAX_THRESHOLD
        impulses = np.where(is_used[:, numbers], _floats(starts + fields.impulses), 0)
        pushes = impulses.sum(axis=0) * _floats(bodies[numbers, sides] + inverse_mass)
        return Strains(numbers, depths[numbers], pushes, is_on_ground, others & KINEMATIC != 0)


def contact_test(world: BulletWorld, dispatcher: Dispatcher | None, node: Any) -> list[Any]:
    """The nodes that a body is in, or nearly. Bullet's reach of 2% of its radius stops at 2 cm."""
    if dispatcher is None or node.shape_bounds.radius < 1.0:
        result = world.contact_test(node)
    else:
        flags, dispatcher.flags = dispatcher.flags, dispatcher.flags & ~RELATIVE_THRESHOLD
        try:
            result = world.contact_test(node)
        finally:
            dispatcher.flags = flags
    others = (each.node1 if each.node0 == node else each.node0 for each in result.contacts)
    return list(dict.fromkeys(others))
