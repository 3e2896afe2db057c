"""Keeps each collider's AABB around its body's motion through the tick."""

import math

from physics.core.kernel import kernel
from physics.core.vectors import Vec3, dot, norm, to_world, unsigned
from physics.ground.bvh import mark_changed, refit
from physics.ground.layout import Collider, Ground

STILL_SPEED = 1e-3
"""m/s and rad/s. A slower body disturbs nobody."""

STILL_SHIFT = 1e-5
"""m. A body that Bullet has nudged by less in a tick disturbs nobody."""


@kernel
def update_colliders(ground: Ground, dt: float) -> None:
    """Starts a tick, once the bodies are in place. A `dt` of 0 updates the AABBs between ticks."""
    status = ground.status[0]
    tick = status.tick + 1
    if dt > 0.0:
        status.tick = tick
    for index in range(status.collider_count):
        collider = ground.colliders[index]
        is_settling = collider.changed_tick >= tick - 1
        if collider.is_stale or is_settling or ground.bodies[collider.body].is_moving:
            _update_aabb(ground, collider, dt, tick)


@kernel
def _update_aabb(ground: Ground, collider: Collider, dt: float, tick: int) -> None:
    """Moves a piece's box with its body, and notes whether that may wake anyone."""
    if collider.changed_tick != tick:
        collider.previous_min, collider.previous_max = collider.aabb_min, collider.aabb_max
    has_changed = collider.is_stale
    if collider.is_present:
        body = ground.bodies[collider.body]
        center = body.position + to_world(body.rotation, collider.center)
        speed, spin = norm(body.velocity), norm(body.angular_velocity)
        sweep = (speed + spin * (norm(collider.center) + norm(collider.half))) * dt
        if not sweep < math.inf:  # one body that has blown up must not spoil the boxes above it
            sweep = 0.0
        half = to_world(unsigned(body.rotation), collider.half) + Vec3(sweep, sweep, sweep)
        shift = center - half - collider.aabb_min
        has_changed |= max(speed, spin) > STILL_SPEED or dot(shift, shift) > STILL_SHIFT**2
        collider.aabb_min, collider.aabb_max = center - half, center + half
    collider.is_stale = False
    refit(ground, collider)
    if has_changed:
        mark_changed(ground, collider, tick)
