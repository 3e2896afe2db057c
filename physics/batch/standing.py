"""Stands members on the ground, and starts them rolling."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.batch.site import Site
from physics.blueprint import Blueprint
from physics.bullet.mirror import QueryFilter
from physics.core.kernel import entry, kernel
from physics.core.vectors import UP, Vec3, to_world
from physics.ground.overlaps import Marks, Points, find_overlaps
from physics.ground.rays import Search, cast_ray
from physics.model.state import pose_wheel, roll_machine, roll_wheel
from physics.solver.controls import driver_of
from physics.solver.tables import Tables, body_of, chassis_at, wheels_of
from physics.vehicle.floors import SKIN
from physics.vehicle.hulls import envelope
from physics.vehicle.placement import DEPTH, DOWN, HEADROOM, feet_of, stand_lead, stand_trailer
from physics.vehicle.room import BURIED, Newcomer, find_room
from physics.wheel.record import wheel_at

Array = NDArray[Any]
FOOT = np.dtype([("point", float, 3), ("give", float), ("weights", float, 3)], align=True)
OUTLINE = np.dtype(
    [
        *((name, float, 3) for name in ("center_of_mass", "coupler", "hitch")),
        *((name, np.int64) for name in ("first_foot", "last_foot", "first_piece", "last_piece")),
        ("has_rider", np.bool_),
    ],
    align=True,
)
START = np.dtype(
    [
        ("position", float, 3),
        ("heading", float),
        ("lift", float),
        ("is_open", np.bool_),  # found: there is no choice of floors at this position
        ("is_clear", np.bool_),  # found: nothing is in the train's way
    ],
    align=True,
)
POSE = np.dtype([("center", float, 3), ("rotation", float, (3, 3))], align=True)


class Footprint(NamedTuple):
    """What standing needs to know of a train, in the presets' frames."""

    outlines: Any  # rows of OUTLINE, one for each unit
    feet: Any  # rows of FOOT
    points: Points  # of the convex pieces that the hulls and wheels take up
    piece_starts: NDArray[np.int64]  # in `points`, and then their end


def footprint_of(train: Sequence[Blueprint], has_legs: Sequence[bool]) -> Footprint:
    outlines: list[Any] = []
    feet: list[Any] = []
    pieces: list[Points] = []
    for blueprint, legs in zip(train, has_legs, strict=True):
        machine, first_foot, first_piece = blueprint.machine, len(feet), len(pieces)
        feet += feet_of(blueprint, legs)
        pieces += envelope(blueprint)
        points = blueprint.body.center_of_mass, machine.coupler.position, machine.hitch.position
        runs = first_foot, len(feet), first_piece, len(pieces)
        outlines.append((*points, *runs, machine.rider.is_fitted))
    starts = np.cumsum([0, *map(len, pieces)], dtype=np.int64)
    return Footprint(
        np.array(outlines, OUTLINE), np.array(feet, FOOT), np.concatenate(pieces), starts
    )


def stand(
    site: Site, blueprint: Blueprint, footprint: Footprint, positions: Array, headings: Array
) -> Array:
    """Rows of POSE, shaped (members, units), where `Vehicle.reset` would put these trains.

    One compiled call stands them all. Only a start that is blocked, or that has several floors to
    choose from, is then searched in Python, once for all the members that ask for it.
    """
    mask = blueprint.wheels[0].layer_mask
    search, marks = site.search(mask), np.zeros(len(site.ground.bodies), np.bool_)

    def line_up(starts: Array) -> Array:
        poses = np.zeros(len(starts) * len(footprint.outlines), POSE)
        _line_up(search, footprint, starts, poses, marks)
        return poses.reshape(len(starts), -1)

    def is_clear(lift: float) -> bool:
        trial["lift"] = lift
        line_up(trial)
        return bool(trial["is_clear"][0])

    starts, trial = np.zeros(len(positions), START), np.zeros(1, START)
    starts["position"], starts["heading"] = positions, headings
    poses, found = line_up(starts), dict[tuple[float, ...], Array]()
    newcomer = Newcomer(
        blueprint,
        QueryFilter(mask=mask),
        lambda node: bool(node.get_into_collide_mask().get_word() & mask),
        lambda place: trial.__setitem__("position", place),
        is_clear,
    )
    for member in np.flatnonzero(~(starts["is_open"] & starts["is_clear"])).tolist():
        position, trial["heading"] = Vec3(*positions[member].tolist()), headings[member]
        if (key := (*position, headings[member])) not in found:
            trial["lift"] = find_room(site.world, site.mirror, newcomer, position)
            found[key] = line_up(trial)[0]
        poses[member] = found[key]
    return poses


@entry
def _line_up(search: Search, footprint: Footprint, starts: Any, poses: Any, marks: Marks) -> None:
    outlines, all_feet, points, piece_starts = footprint
    for member in range(len(starts)):
        start, lead = starts[member], outlines[0]
        start.is_open, start.is_clear = _is_open(search, start.position), True
        feet = all_feet[lead.first_foot : lead.last_foot]
        pose = stand_lead(search, feet, start.position, start.heading, lead.has_rider)
        for unit in range(len(outlines)):
            own, found = outlines[unit], poses[member * len(outlines) + unit]
            if unit > 0:
                feet, hitch = all_feet[own.first_foot : own.last_foot], outlines[unit - 1].hitch
                pose = stand_trailer(search, feet, own.coupler, pose, hitch, start.heading)
            origin, frame = pose[0] + UP * start.lift, pose[1]
            found.center, found.rotation = origin + to_world(frame, own.center_of_mass), frame
            for piece in range(own.first_piece, own.last_piece):
                hull = points[piece_starts[piece] : piece_starts[piece + 1]]
                if find_overlaps(search, hull, origin, frame, BURIED, marks):
                    start.is_clear = False
                    for body in range(len(marks)):
                        marks[body] = False


@kernel
def _is_open(search: Search, position: Vec3) -> bool:
    """Whether nothing is overhead, or else what is overhead is the only surface there."""
    top = position + UP * DEPTH
    drop = cast_ray(search, top, DOWN, 2.0 * DEPTH).distance
    if drop >= DEPTH - HEADROOM:
        return True
    return cast_ray(search, top + DOWN * (drop + SKIN), DOWN, 2.0 * DEPTH).body < 0


@entry
def start_members(
    tables: Tables, members: NDArray[np.intp], poses: Any, speeds: NDArray[np.float64]
) -> None:
    """Gives members whose state is fresh their poses, and their speeds along the lead's forward."""
    units = len(tables.workspaces)
    for number in range(len(members)):
        speed = speeds[number]
        velocity = poses[number * units].rotation.forward * speed
        for unit in range(units):
            chassis = chassis_at(tables, members[number] * units + unit)
            pose = poses[number * units + unit]
            motion, wheels = body_of(chassis).motion, wheels_of(tables, chassis.inputs)
            motion.position, motion.rotation, motion.velocity = pose.center, pose.rotation, velocity
            mass = chassis.inputs.machine.train_mass
            roll_machine(
                chassis.model.machine, chassis.state.machine, driver_of(chassis), mass, speed
            )
            for index in range(wheels.size):
                model, _, state, outputs, _ = wheel_at(wheels, index)
                roll_wheel(model, state, speed)
                pose_wheel(model, state, outputs, motion)
