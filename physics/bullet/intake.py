"""Gives the solver what a chassis starts a tick with: its motion, and what its hull may meet."""

from typing import Any

from physics.body.ground_bodies import (
    FIXED,
    append_ground_body,
    is_moving,
    lag_velocity,
    lead_velocity,
)
from physics.body.hull.obstacles import add_to_list, listed_at
from physics.bullet.coupling import NEW_NEIGHBORS, STRUCK, WOKE, read_body
from physics.bullet.neighbors import Neighbors, find_neighbors, hull_bounds
from physics.bullet.supports import recall_props
from physics.core.kernel import shared_kernel
from physics.core.vectors import greater, lesser
from physics.ground.layout import Ground
from physics.solver.casting import wheel_bounds
from physics.solver.chassis import NO_HULL
from physics.solver.tables import Chassis, body_of


@shared_kernel
def read_chassis(chassis: Chassis, coupling: Any, ground: Ground, dt: float) -> None:
    inputs, state, body = coupling.inputs, coupling.state, ground.bodies[coupling.inputs.body]
    has_hull = body.is_dynamic and body.hull_part_count > 0
    chassis.inputs.hull_body = inputs.body if has_hull else NO_HULL
    chassis.outputs.touches.count, body.is_tangled = 0, chassis.state.is_tangled
    if read_body(state, body_of(chassis), body, dt):
        inputs.events |= STRUCK
    if body.is_dynamic and not body.is_active:
        inputs.events |= WOKE
    hull, wheels = hull_bounds(body, body_of(chassis).motion, dt), wheel_bounds(chassis, dt)
    state.reach_min, state.reach_max = lesser(hull[0], wheels[0]), greater(hull[1], wheels[1])
    if find_neighbors(state.neighbors, ground, body, hull, wheels, body.mask if has_hull else 0):
        inputs.events |= NEW_NEIGHBORS
    # A pile may yet change the speed of a train, and so what its wheels can reach.
    chassis.inputs.is_alone = not (state.neighbors.has_movable or body.is_hitched)


@shared_kernel
def take_moving_ground(chassis: Chassis, coupling: Any, ground: Ground, dt: float) -> None:
    """Prepares the copies that the wheels have made, and adds those that the hull needs."""
    state, moving = coupling.state, chassis.scratch.ground_bodies
    neighbors: Neighbors = state.neighbors
    position, step = body_of(chassis).motion.position, dt / chassis.inputs.substep_count
    for slot in range(moving.count):
        copy = moving.items[slot]
        if ground.bodies[copy.index].is_kinematic:
            lag_velocity(copy, ground.bodies[copy.index], position, step)
    search = chassis.scratch.hull_search
    for number in range(neighbors.bodies.count):
        index = listed_at(neighbors.bodies, number)
        body = ground.bodies[index]
        if body.is_kinematic:
            body.is_nearby = ground.status[0].has_near_bodies = True
            slot = append_ground_body(moving, body, index) if is_moving(body) else FIXED
            if slot != FIXED:
                lead_velocity(moving.items[slot], body, position, step)
            search.kinematic_slots[search.movable.count] = slot
            add_to_list(search.movable, index)
    recall_props(state.pushes, state.push_count, chassis, ground, dt)
