"""Keeps each collider's AABB around its body's motion through the tick."""

import math

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import STILL_SHIFT, STILL_SPEED
from physics.core.vectors import Vec3, dot, norm, to_world, unsigned
from physics.ground.bvh import mark_changed, refit
from physics.ground.layout import Collider, Ground

LIST_END = -1


@shared_kernel
def list_changing(ground: Ground) -> None:
    """Links the moving bodies and the changing colliders, so that a tick touches no others."""
    status = ground.status[0]
    if status.are_lists_valid:
        return
    status.first_moving = status.first_changing = LIST_END
    for index in range(status.body_count - 1, -1, -1):
        if ground.bodies[index].is_moving:
            ground.bodies[index].next_moving, status.first_moving = status.first_moving, index
    status.are_lists_valid = True
    for index in range(status.collider_count - 1, -1, -1):
        collider = ground.colliders[index]
        if _is_changing(ground, collider, status.tick + 1):
            collider.next_changing, status.first_changing = status.first_changing, index
            status.are_lists_valid &= ground.bodies[collider.body].is_moving  # or it soon leaves


@kernel
def _is_changing(ground: Ground, collider: Collider, tick: int) -> bool:
    is_settling = collider.changed_tick >= tick - 1
    return bool(collider.is_stale or is_settling or ground.bodies[collider.body].is_moving)


@kernel
def update_colliders(ground: Ground, dt: float) -> None:
    """Starts a tick, once the bodies are listed and in place. A `dt` of 0 starts none."""
    status = ground.status[0]
    tick, index = status.tick + 1, status.first_changing
    if dt > 0.0:
        status.tick = tick
    while index != LIST_END:
        _update_aabb(ground, ground.colliders[index], dt, tick)
        index = ground.colliders[index].next_changing


@kernel
def _update_aabb(ground: Ground, collider: Collider, dt: float, tick: int) -> None:
    """Fits a collider's AABB around its motion in this tick, and marks it if it has changed.

    The AABB is grown by (|v| + |ω| r) dt, where r bounds the distance from the body's origin.
    """
    if collider.changed_tick != tick:
        collider.previous_min, collider.previous_max = collider.aabb_min, collider.aabb_max
    has_changed = collider.is_stale
    if collider.is_present:
        body = ground.bodies[collider.body]
        center = body.position + to_world(body.rotation, collider.center)
        speed, spin = norm(body.velocity), norm(body.angular_velocity)
        sweep = (speed + spin * (norm(collider.center) + norm(collider.half))) * dt
        if not sweep < math.inf:  # a body with NaN motion must not spoil its ancestors' AABBs
            sweep = 0.0
        half = to_world(unsigned(body.rotation), collider.half) + Vec3(sweep, sweep, sweep)
        shift = center - half - collider.aabb_min
        has_changed |= max(speed, spin) > STILL_SPEED or dot(shift, shift) > STILL_SHIFT**2
        collider.aabb_min, collider.aabb_max = center - half, center + half
    collider.is_stale = False
    refit(ground, collider)
    if has_changed:
        mark_changed(ground, collider, tick)
