"""Proves a hull clear of static bodies, with an empty box that serves for many ticks."""

from physics.body.hull.features import Sweep
from physics.body.rigid import Motion, world_point
from physics.core.fields import Integer, Number, Rotation, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.roles import State
from physics.core.tolerances import CLEAR_MARGIN, CONTACT_MARGIN
from physics.core.vectors import Vec3, absolute, norm, to_local
from physics.ground.layout import Body, Ground
from physics.ground.triangles import (
    CastFilter,
    QueryBox,
    TriangleBatch,
    begin_search,
    contains,
    next_batch,
)

MAX_CLEAR_TICKS = 16.0
GROWTH, SHRINKAGE = 1.2, 0.6
"""Of the next box's ticks, after one that was empty and one that was not."""


class Clearance(Struct):
    """A box with no static body in it."""

    generation = Integer()  # of the ground; 0 if there is no such box
    ticks = Number(default=MAX_CLEAR_TICKS / 2)  # of travel, that the next box is made for
    center = Vector()
    half = Vector()
    axes = Rotation()


def forget_clearance(clearance: Clearance) -> None:
    clearance.generation, clearance.ticks = 0, MAX_CLEAR_TICKS / 2


@kernel
def hull_size(body: Body) -> float:
    """From the center of mass to the hull's farthest point, at most."""
    return norm(absolute(body.hull_center) + body.hull_half)


@kernel
def sweep_of(size: float, motion: State[Motion], time: float) -> Sweep:
    travel = to_local(motion.rotation, motion.velocity * time + motion.shift)
    turn = to_local(motion.rotation, motion.angular_velocity * time + motion.twist)
    return Sweep(travel, turn, norm(turn) * size)


@kernel
def swept_box(body: Body, motion: State[Motion], sweep: Sweep, margin: float) -> QueryBox:
    """A turn moves a point along an axis by no more than its lever from the other two allows."""
    (x, y, z), turn = absolute(body.hull_center) + body.hull_half, absolute(sweep.turn)
    swing = Vec3(turn.y * z + turn.z * y, turn.z * x + turn.x * z, turn.x * y + turn.y * x)
    half = body.hull_half + absolute(sweep.travel) * 0.5 + swing + Vec3(margin, margin, margin)
    center = world_point(motion, body.hull_center + sweep.travel * 0.5)
    return QueryBox(center, motion.rotation, half, 0.0)


@shared_kernel
def stays_clear(clearance: Clearance, body: Body, motion: State[Motion], time: float) -> bool:
    """Whether the hull stays in the empty box for some time, at its present speed."""
    box = swept_box(body, motion, sweep_of(0.0, motion, time), CONTACT_MARGIN)
    is_inside = contains(clearance.center, clearance.axes, clearance.half, box)
    return bool(clearance.generation != 0 and is_inside)


@kernel
def prove_clear(
    ground: Ground,
    clearance: Clearance,
    cast_filter: CastFilter,
    batch: TriangleBatch,
    body: Body,
    motion: State[Motion],
    dt: float,
) -> None:
    """If the hull may leave its box in this tick, finds a long new one, or else a short one."""
    generation = ground.status[0].generation
    if clearance.generation == generation and stays_clear(clearance, body, motion, dt):
        return
    ticks = clearance.ticks if clearance.ticks >= 2.0 else 1.0
    while True:
        margin = 2.0 * CONTACT_MARGIN + CLEAR_MARGIN * hull_size(body) * ticks
        box = swept_box(body, motion, sweep_of(0.0, motion, dt * ticks), margin)
        batch.skips_movable = True
        begin_search(batch)
        next_batch(ground, cast_filter, batch, box, 0.0, body.mask)
        change = SHRINKAGE if batch.count else GROWTH
        clearance.ticks = min(max(clearance.ticks * change, 1.0), MAX_CLEAR_TICKS)
        if batch.count == 0 or ticks == 1.0:
            break
        ticks = 1.0
    clearance.generation = 0 if batch.count else generation
    clearance.center, clearance.half, clearance.axes = box.center, box.half, box.axes
    for index in range(batch.count):
        ground.bodies[batch.items[index].body].is_nearby = True
        body.is_nearby = ground.status[0].has_near_bodies = True
