"""What a preset leaves out, worked out from what it states."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from physics.blueprint.parts import Design, Hull, read_hull
from physics.body.air import Air
from physics.core.records import derive
from physics.core.vectors import Vec3, clamp
from physics.core.views import raw, working_view
from physics.model import wheels as wheel_model
from physics.model.chassis import USUAL_DT, mount_wheels
from physics.model.state import follow_model
from physics.powertrain.records import Engine

INERTIA_FRACTION = 0.75  # a vehicle's inertia, over that of a solid box around it
CENTER_HEIGHT = 0.3  # fraction of that box's height: engine and floor lie low
DRAG_COEFFICIENT = 0.45  # over width times height; between a car's and a bus's
LEGS_FRACTION = 0.75  # of the way from a trailer's origin to its coupler
DERIVED_IN_PRESETS = (Engine.max_rpm, Air.drag_area)
"""Settings that have a declared default, but are derived when a preset leaves them out."""


def box_over_wheels(hubs: Sequence[Vec3]) -> Hull:
    """A collision shape from the hubs up."""
    places, radius = np.array(hubs), hubs[0].z
    center = (places.min(axis=0) + places.max(axis=0)) / 2 + (0, 0, radius)
    size = np.ptp(places, axis=0) * (1, 1, 0) + (radius, 2 * radius, 2 * radius)
    return read_hull({"center": center.tolist(), "size": size.tolist()})


def derive_body(blueprint: Design) -> None:
    """Derives the body's defaults from its bounds. A trailer is taken to be in a slipstream."""
    body, (low, high) = blueprint.body, blueprint.bounds
    size = high - low
    x, y, z = (side * side * INERTIA_FRACTION * body.mass / 12 for side in size)
    center = Vec3(0.0, fmean(hub.y for hub in blueprint.hubs), low.z + CENTER_HEIGHT * size.z)
    derive(body, inertia=Vec3(y + z, x + z, x + y), center_of_mass=center)
    if blueprint.machine.engine.is_fitted and "drag_area" not in blueprint.table.get("air", {}):
        drag_area = DRAG_COEFFICIENT * size.x * high.z
        blueprint.chassis.air.drag_area = clamp(drag_area, *Air.drag_area.within)


def derive_limiter(blueprint: Design) -> None:
    """Derives the default `max_rpm`, where the torque curve ends."""
    engine = blueprint.machine.engine
    if "max_rpm" not in blueprint.table.get("engine", {}):
        engine.max_rpm = clamp(engine.torque_curve[-1][0], *Engine.max_rpm.within)


def place_struts(blueprint: Design) -> None:
    """Sets each strut so that, under its share of the weight, the body rests where stated.

    The hub then lies under its stated place by the tire's deflection.
    """
    body, wheels = blueprint.body, list(map(working_view, blueprint.wheels))
    chassis = working_view(blueprint.chassis)
    _place_parts(blueprint)
    wheel_model.set_static_loads(wheels, _wheel_loads(blueprint))
    for wheel, hub in zip(wheels, blueprint.hubs, strict=True):
        wheel_model.derive_settings(wheel, chassis.machine)
        length = wheel_model.rest_length(wheel)
        outward = wheel_model.hub_offset(wheel, hub.x)
        camber = math.radians(wheel.camber)  # the offset leans with the axle
        lift = -wheel.wheel.rim_offset * math.sin(camber)
        outward = outward._replace(x=outward.x * math.cos(camber), z=lift)
        rise = length - wheel_model.resting_deflection(wheel)
        top = hub - body.center_of_mass - outward + wheel_model.strut_direction(wheel) * rise
        wheel.position, wheel.spring.length = top, length
    chassis.mass = body.mass
    mount_wheels(chassis, wheels, body.mass, body.inertia, USUAL_DT)
    follow_model(chassis.machine, wheels, ())


def _place_parts(blueprint: Design) -> None:
    """Converts positions to the chassis frame, whose origin is the center of mass."""
    machine, center = raw(blueprint.machine), blueprint.body.center_of_mass
    hitch, coupler, tracks = machine.hitch, machine.coupler, machine.tracks
    hitch.local_position = hitch.position - center
    coupler.local_position = coupler.position - center
    tracks.local_idler, tracks.local_sprocket = tracks.idler - center, tracks.sprocket - center
    derive(coupler, legs_y=LEGS_FRACTION * coupler.position.y)


def _wheel_loads(blueprint: Design) -> list[float]:
    body = blueprint.body
    hitch = raw(blueprint.machine.hitch)
    coupler = raw(blueprint.machine.coupler)
    places = [(hub - body.center_of_mass)[:2] for hub in blueprint.hubs]
    if coupler.kind != "none":  # the axles then share evenly, and the coupler takes the rest
        middle = fmean(y for _, y in places)
        places = [(x, middle) for x, _ in places] + [coupler.local_position[:2]]
    carried = (hitch.local_position[:2], hitch.carried_mass)
    return wheel_model.share_weight(places, body.mass, carried)[: len(blueprint.wheels)]
