"""The bodies that a hull is collided with: all the static ones together, and any other alone.

The ground holds each body where it was at the start of the tick. So for one that moves, the hull is
carried back by as much as that body has moved since.
"""

from typing import NamedTuple

import numpy as np

from physics.body.ground_bodies import FIXED
from physics.body.rigid import Motion
from physics.core.fields import Array, Integer
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.roles import State
from physics.core.vectors import FORWARD, RIGHT, UP, Frame, composed, cross, to_local, to_world
from physics.ground.layout import Body

MAX_NEIGHBORS = 24
"""Bullet goes on colliding a chassis with any more, beside the solver."""

ALL_STATIC, NEAR_STATIC = -1, -2
"""In place of a body's index. The last is for a hull whose `prove_clear` has run in this tick."""


class Obstacle(NamedTuple):
    body: int  # among the bodies of the ground
    slot: int  # of its copy, if it moves


STATIC_GROUND, NEAR_GROUND = Obstacle(ALL_STATIC, FIXED), Obstacle(NEAR_STATIC, FIXED)


class BodyList(Struct):
    """Indices among the bodies of the ground."""

    count = Integer()
    items = Array(np.int32, MAX_NEIGHBORS)


@kernel
def listed_at(bodies: BodyList, slot: int) -> int:
    return int(np.int64(bodies.items[slot]))


@kernel
def is_listed(bodies: BodyList, index: int) -> bool:
    is_found = False
    for slot in range(bodies.count):
        is_found |= bodies.items[slot] == index
    return is_found


@kernel
def add_to_list(bodies: BodyList, index: int) -> bool:
    """Returns whether it is new, and there was room."""
    if bodies.count == MAX_NEIGHBORS or is_listed(bodies, index):
        return False
    bodies.items[bodies.count] = index
    bodies.count += 1
    return True


@kernel
def copy_list(copy: BodyList, bodies: BodyList) -> None:
    copy.count = bodies.count
    for slot in range(bodies.count):
        copy.items[slot] = bodies.items[slot]


@shared_kernel
def set_relative(relative: Motion, motion: State[Motion], other: Body, moved: Motion) -> None:
    """The motion that a hull would have, if the other body had stayed where the tick found it."""
    start, now = other.rotation, moved.rotation
    undone = Frame(to_local(now, RIGHT), to_local(now, FORWARD), to_local(now, UP))
    back, lever = composed(start, undone), motion.position - moved.position
    velocity = motion.velocity - moved.velocity - cross(moved.angular_velocity, lever)
    relative.position = other.position + to_world(back, lever)
    relative.rotation = composed(back, motion.rotation)
    relative.velocity = to_world(back, velocity)
    relative.angular_velocity = to_world(back, motion.angular_velocity - moved.angular_velocity)
    relative.shift, relative.twist = motion.shift, motion.twist
