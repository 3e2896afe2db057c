"""Where a wheel points: steering, toe, camber and compliance, and the moment that steers it."""

import math

from physics.body.rigid import Motion, world_point
from physics.core.curves import sample
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, Outputs, State
from physics.core.tolerances import MAX_STEER_DEFLECTION, MIN_LEVER, STEER_RELAXATION
from physics.core.vectors import Vec3, clamp, cross, dot, to_world
from physics.ground.shape_cast import TireShape
from physics.wheel.fields import RAY
from physics.wheel.record import Alignment, WheelRecord, WheelRows


@kernel
def _turned(vector: Vec3, axis: Vec3, cosine: float, sine: float) -> Vec3:
    """Rodrigues' formula."""
    along = axis * dot(axis, vector)
    return along + (vector - along) * cosine + cross(axis, vector) * sine


@shared_kernel
def _aim_axle(model: Model[WheelRecord], alignment: Alignment, steer: float, lean: float) -> None:
    """Leans the axle, then turns it and the hub about the steering axis."""
    alignment.steer, alignment.lean = steer, lean
    strut = model.strut
    axle = Vec3(math.cos(math.radians(lean)), 0.0, -math.sin(math.radians(lean)))
    offset = axle * strut.offset.x + Vec3(0.0, strut.offset.y, 0.0)
    turn = math.radians(strut.side * model.toe - steer)
    cosine, sine = math.cos(turn), math.sin(turn)
    alignment.axle = _turned(axle, strut.steering_axis, cosine, sine)
    alignment.top = strut.mount + _turned(offset, strut.steering_axis, cosine, sine)


@kernel
def align(
    model: Model[WheelRecord], state: State[WheelRecord], outputs: Outputs[WheelRecord]
) -> None:
    camber, alignment, side = model.camber, state.alignment, model.strut.side
    if model.use_camber_curve:
        compression = 1.0 - state.spring.length / outputs.last_runtime_suspension_travel
        camber = sample(model.camber_curve, compression)
    camber += side * alignment.axle_tilt - state.damage * model.damage_camber_drift
    outputs.current_camber = camber
    if state.steer_angle != alignment.steer or side * camber != alignment.lean:
        _aim_axle(model, alignment, state.steer_angle, side * camber)


@kernel
def tire_shape(model: Model[WheelRecord], alignment: Alignment, body: State[Motion]) -> TireShape:
    """The tire in the world, at the top of its travel."""
    size = model.wheel
    return TireShape(
        world_point(body, alignment.top),
        to_world(body.rotation, model.strut.up),
        to_world(body.rotation, alignment.axle),
        size.radius,
        0.5 * size.width,
        min(size.crown_radius, size.radius),
        model.cast_mode_index == RAY,
    )


@kernel
def deflect_steering(wheel: WheelRows) -> None:
    """Turns the patch by compliance steer and roll steer, which are too small to move the cast."""
    model, _, state, outputs, scratch = wheel
    compliance = model.strut.compliance * state.tire.lateral_force
    wanted = -compliance - model.roll_steer * math.degrees(scratch.coupling.roll)
    wanted = clamp(wanted, -MAX_STEER_DEFLECTION, MAX_STEER_DEFLECTION)
    state.steer_deflection += (wanted - state.steer_deflection) * STEER_RELAXATION
    if state.is_grounded:
        patch, sine = outputs.patch, math.radians(state.steer_deflection)
        forward, side, cosine = patch.forward, patch.side, 1.0 - 0.5 * sine * sine
        patch.forward, patch.side = forward * cosine + side * sine, side * cosine - forward * sine


@kernel
def steering_moment(wheel: WheelRows, body: State[Motion]) -> float:
    """The moment that the steering must hold on a grounded wheel, positive to the right.

    Load and friction act at the patch, and the tire adds its aligning torque. A brake's torque
    stays within the steered parts, so braking has the scrub radius for a lever. A drive shaft's
    torque comes from outside them, which moves the lever of a driving force up to the hub.
    """
    model, controls, state, outputs, _ = wheel
    patch, arm = outputs.patch, to_world(body.rotation, state.alignment.top - model.strut.mount)
    lever = patch.point - outputs.wheel_world_position + arm
    moment = cross(lever, patch.normal * state.load + outputs.friction_force)
    moment += patch.normal * state.tire.aligning_torque
    moment -= outputs.wheel_right * (controls.motor_torque + state.drive_torque)
    steering = -dot(moment, to_world(body.rotation, model.strut.steering_axis))
    return steering if abs(steering) > MIN_LEVER * state.load else 0.0
