"""Where a wheel points: steering, toe, camber and caster, and its pose in the world."""

import math

from physics.chassis.record import BodyState
from physics.core.curves import sample
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import Vec3, cross, dot, to_world
from physics.ground.touch import Tire
from physics.wheel.record import RAY, WheelRecord


@shared_kernel
def _aim_axle(wheel: WheelRecord, lean: float) -> None:
    """Leans the axle, then turns it about the steering axis by Rodrigues' formula."""
    wheel.aligned_steer, wheel.aligned_lean = wheel.steer_angle, lean
    axle = Vec3(math.cos(math.radians(lean)), 0.0, -math.sin(math.radians(lean)))
    turn, axis = math.radians(wheel.side * wheel.toe - wheel.steer_angle), wheel.local_up
    along = axis * dot(axis, axle)
    wheel.local_right = along + (axle - along) * math.cos(turn) + cross(axis, axle) * math.sin(turn)
    wheel.local_top = wheel.mount + wheel.local_right * (wheel.side * wheel.wheel.rim_offset)


@kernel
def align(wheel: WheelRecord) -> None:
    camber = wheel.camber
    if wheel.use_camber_curve:
        compression = 1.0 - wheel.spring.length / wheel.last_runtime_suspension_travel
        camber = sample(wheel.camber_curve, compression)
    camber += wheel.side * wheel.axle_tilt - wheel.damage * wheel.damage_camber_drift
    wheel.current_camber = camber
    if wheel.steer_angle != wheel.aligned_steer or wheel.side * camber != wheel.aligned_lean:
        _aim_axle(wheel, wheel.side * camber)


@kernel
def tire_in_world(wheel: WheelRecord, state: BodyState) -> Tire:
    size = wheel.wheel
    return Tire(
        state.position + to_world(state.rotation, wheel.local_top),
        to_world(state.rotation, wheel.local_up),
        to_world(state.rotation, wheel.local_right),
        size.radius,
        0.5 * size.width,
        min(size.crown_radius, size.radius),
        wheel.cast_mode_index == RAY,
    )
