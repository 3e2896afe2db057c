"""Contacts that no spring can take, solved as impulses: walls, sidewalls, struts at their end."""

from physics.chassis.body import push, velocity_at, velocity_from
from physics.chassis.record import MAX_BLOCKS, Chassis
from physics.chassis.supports import NO_SUPPORT, ground_velocity, strike_support
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import TINY, Vec3, dot
from physics.wheel.record import Wheels

ITERATIONS = 8
SLOP = 0.002  # m of overlap that is left alone, so that a resting contact stays one
RECOVERY_RATE = 20.0  # 1/s at which more overlap is undone
MAX_RECOVERY_SPEED = 0.3  # m/s; faster would throw the body


@shared_kernel
def add_block(
    group: Chassis, row: int, support: int, gap: float, normal: Vec3, point: Vec3, step: float
) -> None:
    if group.block_count == MAX_BLOCKS:
        return
    block = group.blocks[group.block_count]
    group.block_count += 1
    block.wheel, block.support, block.normal, block.point = row, support, normal, point
    recovery = min(max(-gap - SLOP, 0.0) * RECOVERY_RATE, MAX_RECOVERY_SPEED)
    block.least_speed = -gap / step if gap > 0.0 else recovery
    block.impulse = 0.0


@kernel
def resolve_blocks(group: Chassis, wheels: Wheels, step: float) -> None:
    """Stops each approach with no bounce, by sequential impulses."""
    for iteration in range(ITERATIONS):
        is_settled = True
        for place in range(group.block_count):
            block = group.blocks[place]
            normal, point, wheel = block.normal, block.point, wheels[block.wheel]
            is_loose = block.support != NO_SUPPORT
            if iteration == 0:
                yielding = velocity_from(group.state, normal, point)
                if is_loose:
                    other = velocity_from(group.supports[block.support].state, normal, point)
                    yielding += other * wheel.other_body_force_scale
                block.mass = 1.0 / (dot(yielding, normal) + TINY)
            apart = velocity_at(group.state, point) - ground_velocity(group, block.support, point)
            change = max((block.least_speed - dot(apart, normal)) * block.mass, -block.impulse)
            if change != 0.0:
                is_settled = False
                block.impulse += change
                wheel.impact_force = max(wheel.impact_force, block.impulse / step)
                push(group.state, normal * change, point)
                if is_loose:
                    reaction = normal * (-change * wheel.other_body_force_scale)
                    strike_support(group.supports[block.support], reaction, point)
        if is_settled:
            break
    group.block_count = 0
