"""Lets a tire pass through a light prop that is shoved under it.

Such a prop pushes too weakly to lift the wheel (see `max_load`), but the hub still follows its
shape. That would wind up the spring for nothing, and the spring would then throw the vehicle. So
once the hub has given way by `MAX_GIVE`, the tire flattens the prop and stands on what is beneath.
"""

import math

from physics.body.rigid import world_point
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import State
from physics.core.vectors import Vec3, norm
from physics.ground.layout import Ground
from physics.ground.triangles import IGNORED_CAPACITY, CastFilter
from physics.wheel.record import NO_BODY, WheelRecord, WheelRows

MAX_GIVE = 0.1  # radii; a prop that is only thrown at the tire has bounced off by then
FLATTENED = math.inf  # in place of `shove_length`


@kernel
def give_way(wheel: WheelRows) -> None:
    """For a substep in which the prop under the tire can push no harder."""
    state, loose, length = wheel.state, wheel.state.loose_ground, wheel.scratch.strut.length
    if loose.shoved_body != loose.body:
        loose.shoved_body, state.strut.shove_length = loose.body, length
    if state.strut.shove_length - length > MAX_GIVE * wheel.model.wheel.radius:
        state.strut.shove_length = FLATTENED


@shared_kernel
def hide_flattened(
    state: State[WheelRecord], hub: Vec3, radius: float, ground: Ground, near: CastFilter
) -> None:
    """Adds the prop to those that the cast ignores, until it has left the tire."""
    loose = state.loose_ground
    prop = ground.bodies[loose.shoved_body]
    gap = norm(world_point(prop, prop.hull_center) - hub) - norm(prop.hull_half) - radius
    if gap > 0.0 or not prop.is_dynamic:
        loose.shoved_body = NO_BODY
    elif state.strut.shove_length == FLATTENED and near.ignored_count < IGNORED_CAPACITY:
        near.ignored[near.ignored_count] = prop.serial
        near.ignored_count += 1
