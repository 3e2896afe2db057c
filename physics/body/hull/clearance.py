"""Proves a hull clear of static bodies, so that most substeps need not look for its contacts.

Once a tick, the hull's path is taken to be straight, and its slack is found: how far any point may
stray from that path and still touch nothing. Usually the path lies in an empty box that serves for
many ticks. Close to the ground, the planes of the triangles near it bound the slack instead.
"""

import math

from physics.body.hull.features import Sweep, lowest_along
from physics.body.hull.parts import part_at
from physics.body.rigid import Motion, world_point
from physics.core.fields import Integer, Number, Rotation, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, Struct
from physics.core.roles import State
from physics.core.tolerances import CLEAR_MARGIN, CONTACT_MARGIN
from physics.core.vectors import Vec3, absolute, cross, dot, norm, to_local
from physics.ground.bvh import END
from physics.ground.layout import PLANE, Body, Ground
from physics.ground.shape_cast import facing_normal
from physics.ground.triangle_cache import TriangleCache, keep_batch
from physics.ground.triangles import (
    CastFilter,
    QueryBox,
    Triangle,
    TriangleBatch,
    begin_search,
    next_batch,
    room_around,
)

MIN_CLEAR_TICKS, MAX_CLEAR_TICKS = 1.4, 16.0
"""Of travel in a box. The shortest also covers what the tick's last substep looks ahead to."""

GROWTH, SHRINKAGE = 1.2, 0.6
"""Of the next box's ticks, after one that was empty and one that was not."""


class Clearance(Struct):
    """A box with no static body in it."""

    generation = Integer()  # of the ground; 0 if there is no such box
    ticks = Number(default=MAX_CLEAR_TICKS / 2)  # of travel, that the next box is made for
    center = Vector()
    half = Vector()
    axes = Rotation()


class ClearPath(Struct):
    """The hull's motion at the start of the tick."""

    slack = Number()  # m
    position = Vector()
    rotation = Rotation()
    velocity = Vector()
    angular_velocity = Vector()
    triangles = Part(TriangleCache)  # near the path, if there are some but not too many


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


@kernel
def _length_bound(a: Vec3) -> float:
    return abs(a.x) + abs(a.y) + abs(a.z)


@kernel
def stays_clear(
    path: ClearPath, body: Body, motion: State[Motion], elapsed: float, step: float
) -> bool:
    """Whether the hull ends this substep within its slack of the path."""
    time, now, start = elapsed + step, motion.rotation, path.rotation
    end = motion.position + motion.velocity * step + motion.shift
    turn, planned = motion.angular_velocity * step + motion.twist, path.angular_velocity * time
    levers = absolute(body.hull_center) + body.hull_half
    stray = _length_bound(end - path.position - path.velocity * time)
    stray += levers.x * _axis_stray(now.right, turn, start.right, planned)
    stray += levers.y * _axis_stray(now.forward, turn, start.forward, planned)
    stray += levers.z * _axis_stray(now.up, turn, start.up, planned)
    return bool(stray < path.slack)


@kernel
def _axis_stray(axis: Vec3, turn: Vec3, start: Vec3, planned: Vec3) -> float:
    return _length_bound(axis + cross(turn, axis) - start - cross(planned, start))


@kernel
def prove_clear(
    ground: Ground,
    clearance: Clearance,
    path: ClearPath,
    cast_filter: CastFilter,
    batch: TriangleBatch,
    body: Body,
    motion: State[Motion],
    dt: float,
) -> None:
    """Finds this tick's slack, which is negative if the hull may touch."""
    path.position, path.rotation, path.triangles.generation = motion.position, motion.rotation, 0
    path.velocity, path.angular_velocity = motion.velocity, motion.angular_velocity
    sweep = Sweep(
        to_local(motion.rotation, motion.velocity * dt),
        to_local(motion.rotation, motion.angular_velocity * dt),
        0.0,
    )
    box, least = swept_box(body, motion, sweep, CONTACT_MARGIN), CLEAR_MARGIN * hull_size(body)
    path.slack = room_around(clearance.center, clearance.axes, clearance.half, box)
    if clearance.generation == ground.status[0].generation and path.slack > 0.5 * least:
        return
    searched = _find_box(ground, clearance, cast_filter, batch, body, motion, dt)
    if batch.next_node == END:
        keep_batch(path.triangles, batch, searched)
        path.triangles.generation = ground.status[0].generation
    path.slack = room_around(clearance.center, clearance.axes, clearance.half, box)
    for index in range(batch.count):
        collider, triangle = ground.colliders[batch.colliders[index]], batch.items[index]
        is_solid = collider.kind == PLANE or collider.is_box  # the hull may be inside it
        gap = -1.0
        if not is_solid and batch.next_node == END:
            gap = _least_gap(ground, body, motion, sweep, triangle) - CONTACT_MARGIN
        path.slack = min(path.slack, gap)
        if gap < least:
            ground.bodies[triangle.body].is_nearby = True
            body.is_nearby = ground.status[0].has_near_bodies = True


@shared_kernel
def _find_box(
    ground: Ground,
    clearance: Clearance,
    cast_filter: CastFilter,
    batch: TriangleBatch,
    body: Body,
    motion: State[Motion],
    dt: float,
) -> QueryBox:
    """A long box if that is empty. Or else one for this tick, whose triangles stay in `batch`."""
    ticks = clearance.ticks if clearance.ticks >= 2.0 else MIN_CLEAR_TICKS
    while True:
        margin = CONTACT_MARGIN + CLEAR_MARGIN * hull_size(body) * (ticks + 1.0)
        box = swept_box(body, motion, sweep_of(0.0, motion, dt * ticks), margin)
        batch.skips_movable = True
        begin_search(batch)
        next_batch(ground, cast_filter, batch, box, 0.0, body.mask)
        change = SHRINKAGE if batch.count else GROWTH
        clearance.ticks = min(max(clearance.ticks * change, 1.0), MAX_CLEAR_TICKS)
        if batch.count == 0 or ticks == MIN_CLEAR_TICKS:
            break
        ticks = MIN_CLEAR_TICKS
    clearance.generation = 0 if batch.count else ground.status[0].generation
    clearance.center, clearance.half, clearance.axes = box.center, box.half, box.axes
    return box


@kernel
def _least_gap(
    ground: Ground, body: Body, motion: State[Motion], sweep: Sweep, triangle: Triangle
) -> float:
    """Between a triangle's plane and the hull's vertices, all along the sweep."""
    offset = world_point(motion, body.hull_center) - triangle.a
    normal = facing_normal(triangle, offset)
    local, gap = to_local(motion.rotation, normal), math.inf
    for number in range(body.hull_part_count):
        part = part_at(ground.geometry, body.hull_start, number)
        gap = min(gap, lowest_along(part, sweep, local))
    return gap + dot(motion.position - triangle.a, normal) - triangle.radius
