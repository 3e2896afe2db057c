"""Where a wheel points: steering, toe, camber and caster, and its pose in the world."""

import math

from physics.body.rigid import Motion, world_point
from physics.core.curves import sample
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, Outputs, State
from physics.core.vectors import Vec3, cross, dot, to_world
from physics.ground.shape_cast import TireShape
from physics.wheel.fields import RAY
from physics.wheel.record import Alignment, WheelRecord


@shared_kernel
def _aim_axle(model: Model[WheelRecord], alignment: Alignment, steer: float, lean: float) -> None:
    """Leans the axle, then turns it about the steering axis by Rodrigues' formula."""
    alignment.steer, alignment.lean = steer, lean
    strut = model.strut
    axle = Vec3(math.cos(math.radians(lean)), 0.0, -math.sin(math.radians(lean)))
    turn, along = math.radians(strut.side * model.toe - steer), strut.up * dot(strut.up, axle)
    axle = along + (axle - along) * math.cos(turn) + cross(strut.up, axle) * math.sin(turn)
    alignment.axle = axle
    alignment.top = strut.mount + axle * (strut.side * model.wheel.rim_offset)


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
