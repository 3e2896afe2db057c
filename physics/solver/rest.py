"""Standing still: the hold that all wheels enter and leave together, and the test for rest."""

from physics.body.ground_bodies import FIXED
from physics.core.kernel import kernel
from physics.core.tolerances import BREAK_SPEED, HOLD_SPEED, IDLE_TOLERANCE, REST_SPEED
from physics.core.units import RPM_TO_ANGULAR_VELOCITY
from physics.core.vectors import dot
from physics.solver.controls import driver_of
from physics.solver.tables import Chassis, body_of
from physics.wheel.record import WheelRows, Wheels, wheel_at
from physics.wheel.suspension import is_overridden


@kernel
def _tread_speed(wheel: WheelRows) -> float:
    tire = wheel.state.tire
    sliding = abs(tire.longitudinal_sliding) + abs(tire.lateral_sliding)
    return abs(wheel.state.angular_velocity) * wheel.model.wheel.radius + sliding


@kernel
def update_hold(chassis: Chassis, wheels: Wheels) -> None:
    """The wheels hold while some are grounded, and none of those rolls or slides."""
    held = chassis.state.is_static_friction
    limit, holds = BREAK_SPEED if held else HOLD_SPEED, False
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        if wheel.state.is_grounded:
            holds = _tread_speed(wheel) < limit
            if not holds:
                break
    for index in range(wheels.size if holds or held else 0):
        state = wheel_at(wheels, index).state
        state.is_static_friction = holds and state.is_grounded
    chassis.state.is_static_friction, chassis.outputs.has_broken_free = holds, held and not holds


@kernel
def is_at_rest(chassis: Chassis, wheels: Wheels) -> bool:
    """Whether further ticks would change nothing, so that a host may skip them."""
    motion = body_of(chassis).motion
    controls = driver_of(chassis)
    engine = chassis.model.machine.engine
    velocity, spin = motion.velocity, motion.angular_velocity
    if dot(velocity, velocity) + dot(spin, spin) >= REST_SPEED**2:
        return False
    idle = IDLE_TOLERANCE * engine.idle_rpm * RPM_TO_ANGULAR_VELOCITY
    is_revving = engine.is_fitted and chassis.state.machine.engine.speed > idle
    is_cruising = engine.is_fitted and controls.cruise_speed != 0.0
    if controls.throttle != 0.0 or controls.turret != 0.0 or is_revving or is_cruising:
        return False
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        # A sleeper would stop pressing on loose ground, and miss the start of a deck's motion.
        is_carried = wheel.state.is_grounded and wheel.outputs.contact.ground_body != FIXED
        is_commanded = wheel.controls.motor_torque != 0.0 or is_overridden(wheel.controls)
        is_moving = _tread_speed(wheel) + abs(wheel.state.spring.velocity) > 2.0 * REST_SPEED
        if is_carried or is_commanded or is_moving:
            return False
    return True
