"""What a preset leaves out, worked out from what it states."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from physics.blueprint.parts import Hull, read_hull
from physics.chassis.parts import Air
from physics.core.vectors import Vec3, clamp
from physics.powertrain.parts import Engine
from physics.setup import wheels as wheel_setup
from physics.setup.chassis import USUAL_DT, fit_chassis

if TYPE_CHECKING:
    from physics.blueprint.blueprint import Blueprint

FILL = 0.75  # a vehicle's inertia, over that of a solid box around it
CENTER_HEIGHT = 0.3  # of the way up that box: engine and floor lie low
DRAG_COEFFICIENT = 0.45  # over width times height; between a car's and a bus's
LEGS_SHARE = 0.75  # of the way from a trailer's origin to its coupler
DERIVED_IN_PRESETS = (Engine.max_rpm, Air.drag_area)
"""Settings with a plain default, which a preset that leaves them out does not get."""


def box_over_wheels(hubs: Sequence[Vec3]) -> Hull:
    """A collision shape from the hubs up."""
    places, radius = np.array(hubs), hubs[0].z
    center = (places.min(axis=0) + places.max(axis=0)) / 2 + (0, 0, radius)
    size = np.ptp(places, axis=0) * (1, 1, 0) + (radius, 2 * radius, 2 * radius)
    return read_hull({"center": center.tolist(), "size": size.tolist()})


def derive_body(blueprint: Blueprint) -> None:
    """From the box around the collision shapes. What has no engine is in another's slipstream."""
    body, (low, high) = blueprint.body, blueprint.bounds
    size = high - low
    x, y, z = (side * side * FILL * body.mass / 12 for side in size)
    center = Vec3(0.0, fmean(hub.y for hub in blueprint.hubs), low.z + CENTER_HEIGHT * size.z)
    body.derive(inertia=Vec3(y + z, x + z, x + y), center_of_mass=center)
    if blueprint.machine.has_engine and "drag_area" not in blueprint.table.get("air", {}):
        drag_area = DRAG_COEFFICIENT * size.x * high.z
        blueprint.chassis.air.drag_area = clamp(drag_area, *Air.drag_area.within)


def derive_limiter(blueprint: Blueprint) -> None:
    """Where the torque curve ends."""
    engine = blueprint.machine.engine
    if "max_rpm" not in blueprint.table.get("engine", {}):
        engine.max_rpm = clamp(engine.torque_curve[-1][0], *Engine.max_rpm.within)


def place_struts(blueprint: Blueprint) -> None:
    """Sets each strut so that, under its share of the weight, the hub rests where stated."""
    body, wheels = blueprint.body, blueprint.wheels
    _place_parts(blueprint)
    wheel_setup.set_static_loads(wheels, _wheel_loads(blueprint))
    for wheel, hub in zip(wheels, blueprint.hubs, strict=True):
        wheel_setup.derive_settings(wheel)
        length = wheel_setup.rest_length(wheel)
        outward = Vec3(wheel.wheel.rim_offset * (-1.0 if hub.x < 0 else 1.0), 0.0, 0.0)
        top = hub - body.center_of_mass - outward + wheel_setup.strut_direction(wheel) * length
        wheel.raw.position, wheel.raw.spring.length = top, length
    blueprint.chassis.raw.mass = body.mass
    fit_chassis(blueprint.chassis, wheels, body.mass, body.inertia, USUAL_DT)


def _place_parts(blueprint: Blueprint) -> None:
    """The solver wants them from the center of mass."""
    machine, center = blueprint.machine.raw, blueprint.body.center_of_mass
    hitch, coupler, tracks = machine.hitch, machine.coupler, machine.tracks
    hitch.local_position = hitch.position - center
    coupler.local_position = coupler.position - center
    tracks.local_idler, tracks.local_sprocket = tracks.idler - center, tracks.sprocket - center
    coupler.derive(legs_y=LEGS_SHARE * coupler.position.y)


def _wheel_loads(blueprint: Blueprint) -> list[float]:
    body, hitch, coupler = blueprint.body, blueprint.machine.hitch, blueprint.machine.coupler
    places = [(hub - body.center_of_mass)[:2] for hub in blueprint.hubs]
    if coupler.kind != "none":  # the axles then share evenly, and the coupler takes the rest
        middle = fmean(y for _, y in places)
        places = [(x, middle) for x, _ in places] + [coupler.local_position[:2]]
    carried = (hitch.local_position[:2], hitch.carried_mass)
    return wheel_setup.share_weight(places, body.mass, carried)[: len(blueprint.wheels)]
