"""A wheel in soil: how deep it rides, what holds it back, and the rut that it leaves.

The cast finds the untouched surface, and the wheel stands on a floor that lies `depth` further down
its strut. With the load `W`, and the load `B` that the soil bears at that depth, the floor

    sinks   while W > B, against a damper, and while the tread digs
    rises   while W < B, but only as the wheel travels, on a ramp that the drag pays for
    follows the floor of a deeper rut

Sinking takes energy from the vehicle, and rising gives back no more than the drag took. The drag is
dry friction at the hub, behind a stiff spring so that it holds without creep. Its limit is the work
of compacting the soil ahead from the rut's depth `d` to the wheel's `z`, per length of travel:

    compaction = width · k (z^(n+1) - d^(n+1)) / (n + 1)

That is found on each half of the width, and the difference pushes the wheel toward the deeper rut.
"""

import math
from typing import Any, NamedTuple

from physics.body.ground_bodies import FIXED, GroundBodies, rigid_body_of
from physics.body.rigid import Motion, add_force, max_inverse_mass
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, State
from physics.core.tolerances import CARCASS_SPRING, SOIL_DRAG_IMPULSE, SOIL_INERTIA, TINY
from physics.core.units import GRAVITY
from physics.core.vectors import FORWARD, ZERO, Vec3, clamp, cross, dot, limited, norm
from physics.ground.layout import Ground
from physics.ground.ruts import CELL_SIZE, Print, press_rut, rut_depth
from physics.ground.soil import Soil, bulldozing_force
from physics.tire.slip import CRAWL_SPEED
from physics.tire.soil import MAX_SINKAGE, Bearing, bearing_at
from physics.wheel.fields import RAY
from physics.wheel.record import SIDES, WheelRecord, WheelRows, Wheels, wheel_at

SINKING_SPEED = 0.2  # times √(g r), at an overload of one static load: about critical damping
MAX_RAMP = 0.3  # rise per run of the floor, out of a hole or up to firm ground
MAX_RAMP_SPEED = 0.4  # times √(g r). A faster wheel plows through the ramp and is not thrown by it
LOOKAHEAD = 0.75  # radii: about where a sunk wheel meets the soil
MIN_LOOKAHEAD = 2.5 * CELL_SIZE  # clear of the cells that the wheel itself has pressed
SAMPLE_SPREAD = 0.35  # of the width, to either side
SIDE_AREA = 2 / 3  # of length times depth, for a circle's segment
DIGGING_SLIP = 0.5  # of the ground speed; a tread that slides less only shears the soil
MAX_RUT_STEP = 2.0  # m of rut in a tick
MIN_PRINT = 1.5 * CELL_SIZE  # long enough to cover a cell's center at any heading
STANDSTILL = 1e-3  # m/s; a slower wheel has not rolled from soil onto firm ground


class Mover(NamedTuple):
    """The body that a wheel carries, and the masses that the wheel may count on."""

    motion: State[Motion]
    ground: GroundBodies
    contact_mass: float
    strut_mass: float
    gravity: float  # m/s²


class _Bed(NamedTuple):
    """The soil under a wheel."""

    soil: Model[Soil]
    firm: float  # m along the strut, down to what does not yield; 0 on hard ground
    sinkage: float  # m along the normal
    bearing: Bearing
    loading: float  # the load over the capacity, at most 1


class _Path(NamedTuple):
    """The ground that a wheel is about to meet. Depths are the rut's, in m."""

    width: float  # of the wheel, across its travel
    length: float  # of its side, along the travel
    distance: float  # to where the depths were read
    left: float
    right: float


@kernel
def is_sinking(state: State[WheelRecord]) -> bool:
    """Whether a wheel is on soil, or has yet to climb out of it."""
    return state.tire.grip.is_soil | (state.sinking.depth > 0.0)


@kernel
def _survey(wheels: Wheels, index: int, ruts: Any, heading: Vec3, length: float) -> _Path:
    """`heading` is a unit vector in the patch's axes: X to the side, and Y forward."""
    model, _, state, outputs, _ = wheel_at(wheels, index)
    size, patch, left, right = model.friction.size, outputs.patch, 0.0, 0.0
    along, across, side = abs(heading.y), abs(heading.x), max(SIDE_AREA * length, size.belt_pitch)
    width = along * size.width + across * side
    distance = max(LOOKAHEAD * size.radius, MIN_LOOKAHEAD)
    if state.tire.grip.is_soil and outputs.contact.ground_body == FIXED and len(ruts) > 1:
        ahead = patch.side * heading.x + patch.forward * heading.y
        edge = 0.5 * (along * size.belt_pitch + across * size.width)
        point = patch.point + outputs.up * state.sinking.depth + ahead * (edge + distance)
        spread = cross(ahead, patch.normal) * (SAMPLE_SPREAD * width)
        left = rut_depth(ruts, outputs.contact.body, point - spread)
        right = rut_depth(ruts, outputs.contact.body, point + spread)
    leader = index - SIDES if heading.y > 0.0 else index + SIDES
    if size.belt_pitch > 0.0 and 0 <= leader < wheels.size:  # one belt runs in one trench
        trench = wheel_at(wheels, leader).state.sinking.depth * patch.cosine * along * along
        left, right = max(left, trench), max(right, trench)
    return _Path(width, along * side + across * size.width, distance, left, right)


@shared_kernel
def _cutting_force(bed: _Bed, rut: float, gravity: float) -> float:
    """Compaction and bulldozing, per width. A wheel that the soil could bear higher up rides up."""
    soil, sinkage = bed.soil, bed.sinkage
    if rut >= sinkage:
        return 0.0
    fresh = 1.0 - (rut / sinkage) ** (soil.n + 1.0) if rut > 0.0 else 1.0
    force: float = bed.bearing.pressure * sinkage * fresh / (soil.n + 1.0)
    if soil.bulldozing > 0.0:
        force += bulldozing_force(soil, sinkage - rut, gravity)
    return force * bed.loading


@kernel
def _digging_speed(wheel: WheelRows, soil: Model[Soil]) -> float:
    model, tire = wheel.model, wheel.state.tire
    spin = abs(tire.longitudinal_sliding) - DIGGING_SLIP * abs(tire.longitudinal_speed)
    bite = (0.5 + model.friction.tread) * min(wheel.state.load / model.static_load, 1.0)
    return soil.digging * max(spin, 0.0) * bite


@kernel
def _sinking_speed(
    wheel: WheelRows, bed: _Bed, ramp_speed: float, mass: float, step: float
) -> float:
    """Backward Euler on `m z'' = W - B - c z'`. The mass keeps it stable with the last load.

    On the way up, `c` is such that a wheel with no load would rise at `ramp_speed`.
    """
    model, state, capacity = wheel.model, wheel.state, bed.bearing.capacity
    inertia = (SOIL_INERTIA * mass + model.strut.inertia) / step
    rate = inertia + (bed.soil.n + 0.5) * capacity / (state.sinking.depth + TINY) * step
    excess: float = inertia * state.sinking.speed + state.load - capacity
    if excess < 0.0:
        return excess * ramp_speed / (rate * ramp_speed + capacity + TINY)
    usual = SINKING_SPEED * math.sqrt(GRAVITY * model.wheel.radius)
    return excess / (rate + model.static_load / usual)


@kernel
def _leave_soil(wheel: WheelRows, body: State[Motion], step: float) -> None:
    """The floor under a wheel in the air is still a hole, until the wheel has moved on."""
    sinking, up, clearance = wheel.state.sinking, wheel.outputs.up, wheel.outputs.strut.clearance
    travel = norm(body.velocity - up * dot(body.velocity, up)) * step
    rise = clamp(clearance, 0.0, MAX_RAMP * travel) if clearance < math.inf else sinking.depth
    sinking.depth = max(sinking.depth - rise, 0.0)
    sinking.speed = sinking.longitudinal_drag = sinking.lateral_drag = 0.0


@kernel
def _meet_soil(wheel: WheelRows, soil: Model[Soil]) -> _Bed:
    model, _, state, outputs, _ = wheel
    deepest = model.wheel.radius * (1.0 if model.cast_mode_index == RAY else MAX_SINKAGE)
    firm = min(soil.depth / outputs.patch.cosine, deepest) if state.tire.grip.is_soil else 0.0
    sinkage, bearing = min(state.sinking.depth, firm) * outputs.patch.cosine, Bearing(0.0, 0.0, 0.0)
    if sinkage > 0.0:
        bearing = bearing_at(soil, model.friction.size, sinkage, state.tire_deflection)
    return _Bed(soil, firm, sinkage, bearing, min(state.load / (bearing.capacity + TINY), 1.0))


@kernel
def _floor_slope(wheel: WheelRows, bed: _Bed, path: _Path, speed: float) -> float:
    """The most that the floor rises per travel. It is negative on the way down into a rut."""
    sinking, radius = wheel.state.sinking, wheel.model.wheel.radius
    steepest = min(MAX_RAMP, MAX_RAMP_SPEED * math.sqrt(GRAVITY * radius) / speed)
    if sinking.depth > bed.firm:  # it rolls up over the edge of harder ground
        return min(math.sqrt((sinking.depth - bed.firm) / radius), steepest)
    rut = min(min(path.left, path.right) / wheel.outputs.patch.cosine, bed.firm)
    to_rut = clamp((sinking.depth - rut) / path.distance, -steepest, steepest)
    unloaded = (1.0 - bed.loading) * sinking.depth / path.distance
    slope: float = min(max(unloaded, -sinking.speed / speed), to_rut)
    return slope


@kernel
def _move_floor(
    wheel: WheelRows, bed: _Bed, path: _Path, slope: float, travel: float, mass: float, step: float
) -> None:
    """`travel` is the wheel's speed through the soil."""
    _, _, state, _, scratch = wheel
    sinking, depth, rise = state.sinking, state.sinking.depth, slope * travel
    if depth > bed.firm:
        sinking.speed, sinking.depth = -rise, max(depth - rise * step, bed.firm)
    else:
        free = _sinking_speed(wheel, bed, travel * depth / path.distance, mass, step)
        sinking.speed = clamp(free, min(-rise, 0.0), (bed.firm - depth) / step)
        speed = sinking.speed + max(-rise, 0.0) + _digging_speed(wheel, bed.soil)
        sinking.depth = clamp(depth + speed * step, 0.0, bed.firm)
    scratch.strut.ground_speed += (sinking.depth - depth) / step
    if scratch.strut.is_on_rim:
        state.spring.velocity = scratch.strut.ground_speed


@kernel
def sink(wheels: Wheels, index: int, body: Mover, surfaces: Any, ruts: Any, step: float) -> None:
    """Moves the floor under a wheel that `is_sinking`, and drags the body."""
    wheel = wheel_at(wheels, index)
    model, _, state, outputs, _ = wheel
    if not state.is_grounded:
        _leave_soil(wheel, body.motion, step)
        return
    sinking, patch, hub = state.sinking, outputs.patch, outputs.wheel_world_position
    moving = patch.velocity + cross(body.motion.angular_velocity, hub - patch.point)
    velocity = Vec3(dot(moving, patch.side), dot(moving, patch.forward), 0.0)
    mass, slot = body.contact_mass, outputs.contact.ground_body
    if slot != FIXED:  # all the wheels may be dragging it
        giving = max_inverse_mass(rigid_body_of(body.ground.items[slot]), patch.point)
        mass /= 1.0 + mass * giving * wheels.size
    rate, speed = SOIL_DRAG_IMPULSE * mass / step, norm(velocity) + TINY
    held = Vec3(sinking.lateral_drag, sinking.longitudinal_drag, 0.0)
    stretched, wanted = held - velocity * (CARCASS_SPRING * rate), held - velocity * rate
    heading = wanted * (-1.0 / norm(wanted)) if norm(wanted) > TINY else FORWARD

    if state.strut.was_on_soil and not state.tire.grip.is_soil and speed < STANDSTILL:
        sinking.depth = 0.0  # it was put there, or the ground has changed, so there is no hole
    state.strut.was_on_soil = state.tire.grip.is_soil
    bed = _meet_soil(wheel, surfaces[state.tire.grip.surface].soil)
    path = _survey(wheels, index, ruts, heading, bed.bearing.length)
    left = _cutting_force(bed, path.left, body.gravity)
    right = left if path.right == path.left else _cutting_force(bed, path.right, body.gravity)
    slope = _floor_slope(wheel, bed, path, speed)
    limit = 0.5 * (left + right) * path.width + state.load * max(slope, 0.0)
    held = limited(stretched, limit)
    travel = min(norm(stretched - held) / (CARCASS_SPRING * rate), speed)  # 0 while the drag holds
    _move_floor(wheel, bed, path, slope, travel, body.strut_mass, step)
    if sinking.depth == 0.0:
        held, sinking.speed = ZERO, 0.0
    sinking.lateral_drag, sinking.longitudinal_drag = held.x, held.y

    wall = (left - right) * path.length * min(travel / CRAWL_SPEED, 1.0) / speed
    drag = limited(wanted, limit) + Vec3(velocity.y, -velocity.x, 0.0) * wall  # which does no work
    force = patch.side * drag.x + patch.forward * drag.y
    add_force(body.motion, force, hub)
    if slot != FIXED:
        add_force(
            body.ground.items[slot].motion, force * -model.other_body_force_scale, patch.point
        )


@kernel
def leave_rut(wheel: WheelRows, ground: Ground, ruts: Any, dt: float) -> None:
    """Presses the fixed ground that a wheel has crossed in this tick."""
    model, _, state, outputs, _ = wheel
    size, patch, depth = model.friction.size, outputs.patch, state.sinking.depth
    if not (state.is_grounded and state.tire.grip.is_soil and depth > 0.0):
        return
    body = ground.bodies[outputs.contact.body]
    if not (body.is_dynamic or body.is_kinematic):
        travel = limited(patch.velocity * dt, MAX_RUT_STEP)
        travel -= patch.normal * dot(travel, patch.normal)
        width = size.width + CELL_SIZE + abs(dot(travel, patch.side))
        length = size.belt_pitch + MIN_PRINT + abs(dot(travel, patch.forward))
        center = patch.point + outputs.up * depth - travel * 0.5
        mark = Print(outputs.contact.body, center, 0.5 * width, 0.5 * length, depth * patch.cosine)
        press_rut(ruts, mark, patch.normal, patch.forward)
        body.has_ruts = True
