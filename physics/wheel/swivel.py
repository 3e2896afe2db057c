"""A wheel that swivels freely, by backward Euler on the moment about its steering axis.

    I (w' - w) = h (moment - damping w' - G trail² (w' - w))

Swiveling at the rate w sweeps the patch sideways at `trail w`, and G is the tire's side force per
sliding speed over a substep. So the wheel is stable however light it is.
"""

import math

from physics.body.rigid import Motion
from physics.core.kernel import kernel
from physics.core.roles import State
from physics.wheel.alignment import steering_moment
from physics.wheel.record import WheelRows


@kernel
def sweep_patch(wheel: WheelRows, rate: float) -> None:
    """Adds the motion of swiveling to the patch's speeds."""
    model, _, state, _, scratch = wheel
    state.tire.lateral_speed -= model.caster_trail * rate
    state.tire.longitudinal_speed -= model.strut.side * model.scrub_radius * rate
    scratch.tire.lateral_slip_speed += model.caster_trail * rate


@kernel
def swivel(wheel: WheelRows, body: State[Motion], step: float) -> None:
    """Call it with the friction prepared. It corrects the side force for the new rate."""
    model, _, state, outputs, scratch = wheel
    tire, trail, damping = state.tire, model.caster_trail, model.swivel_damping
    moment, inertia, side_rate = -damping * state.swivel_rate, model.swivel_inertia, 0.0
    if state.is_grounded:
        patch, carcass = outputs.patch, scratch.tire.lateral_carcass.rate
        outputs.friction_force = (
            patch.forward * tire.longitudinal_force + patch.side * tire.lateral_force
        )
        moment += steering_moment(wheel, body)
        side_rate = carcass * tire.tread.lateral.rate / (carcass + tire.tread.lateral.rate)
        damping += side_rate * trail * trail
        damping += scratch.tire.longitudinal_carcass.rate * model.scrub_radius**2
    change = moment * step / (inertia + damping * step)
    if state.is_grounded:
        sweep_patch(wheel, change)
        tire.lateral_force += side_rate * trail * change
    state.swivel_rate += change
    angle = state.steer_angle + math.degrees(state.swivel_rate * step)
    state.steer_angle = (angle + 180.0) % 360.0 - 180.0
