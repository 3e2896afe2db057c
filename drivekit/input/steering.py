"""How much steering a vehicle can use at its speed: the aid that makes a key enough to steer."""

import math
from statistics import fmean

from panda3d.core import LVecBase3f

from physics import Vehicle
from physics.control.stability import MOST_LEAN_GAIN
from physics.controller import record_of
from physics.core.tolerances import TINY
from physics.core.units import GRAVITY
from physics.tire.summary import slip_for
from physics.vehicle.vehicle import machine_of

GRIP_FRACTION = 0.97  # of the front tires' peak; the last 3% takes half as much slip again
TIPPING_FRACTION = 0.7  # of the cornering that would tip a rigid body; springs and tires give way
ESC_FRACTION = 0.9  # of the cornering at which stability control fears a rollover
LEAN_FRACTION = 0.85  # of a bike's grip, so that some is left for throttle and balance
CRAWL = 1.0  # m/s, below which any steering is usable


def usable_steer(vehicle: Vehicle, direction: float) -> float:
    """The largest useful size of `controls.steer`, to the right for a positive `direction`."""
    node = vehicle.body.node()
    velocity = vehicle.body.get_quat().conjugate().xform(node.linear_velocity)
    if velocity.y < CRAWL:
        return 1.0
    grip = min(record_of(wheel).tire.grip.lateral.peak for wheel in vehicle.wheels[:2])
    if vehicle.rider.is_fitted:
        return min(math.degrees(math.atan(LEAN_FRACTION * grip)) / vehicle.rider.max_lean, 1.0)
    if vehicle.tracks.is_fitted:
        full_yaw_rate = vehicle.tracks.pivot_speed / abs(vehicle.blueprint.hubs[0].x)
        return min(grip * GRAVITY / (velocity.y * full_yaw_rate), 1.0)
    angle = _usable_angle(vehicle, velocity, math.copysign(1.0, direction))
    return min(max(math.degrees(angle), 0.0) / (vehicle.steering.max_angle or 1.0), 1.0)


def _usable_angle(vehicle: Vehicle, velocity: LVecBase3f, side: float) -> float:
    """In a steady turn, steer = wheelbase / radius + front slip angle - rear slip angle.

    The first two terms are taken at the limit of grip, and the last as it is now. So when the tail
    slides out, steering into the turn shrinks, and countersteer grows by the angle of the slide.
    """
    hubs, tire = vehicle.blueprint.hubs, record_of(vehicle.wheels[0]).tire.grip.lateral
    cornering = min(GRIP_FRACTION * tire.peak, *map(_tipping_limit, vehicle.train))  # g
    cornering = min(cornering, _allowed_by_esc(vehicle, tire.peak))
    geometric = math.atan((hubs[0].y - hubs[-1].y) * cornering * GRAVITY / velocity.y**2)
    front_slip = slip_for(tire, cornering) * _loaded_peak_slip(vehicle) / tire.peak_slip
    yaw_rate = vehicle.body.node().angular_velocity.z
    rear_lever = vehicle.blueprint.body.center_of_mass.y - hubs[-1].y
    rear_drift = math.atan2(velocity.x + yaw_rate * rear_lever, velocity.y)
    return geometric + front_slip + side * rear_drift


def _loaded_peak_slip(vehicle: Vehicle) -> float:
    """The slip angle at which the front axle grips best, as it is loaded now."""
    treads = [record_of(wheel).tire.tread.lateral for wheel in vehicle.wheels[:2]]
    weights = [tread.limit + TINY for tread in treads]
    return fmean([tread.peak_slip for tread in treads], weights)


def _allowed_by_esc(vehicle: Vehicle, grip: float) -> float:
    """Past this, stability control brakes, and a held key would slow the vehicle to a crawl.

    A vehicle that slides well before it tips leans less, and so needs less margin.
    """
    esc, units = machine_of(vehicle).esc, [machine_of(unit).esc for unit in vehicle.train]
    if not esc.enabled:
        return math.inf
    tipping = min(unit.tipping for unit in units)
    lean_gain = MOST_LEAN_GAIN * min(max(grip, TINY) / tipping, 1.0)
    return ESC_FRACTION * esc.rollover * tipping / lean_gain


def _tipping_limit(vehicle: Vehicle) -> float:
    half_track = max(abs(hub.x) for hub in vehicle.blueprint.hubs)
    return TIPPING_FRACTION * half_track / max(vehicle.blueprint.body.center_of_mass.z, 0.01)
