"""`Design`: all that members with the same preset values share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.batch.site import Site
from physics.batch.standing import Footprint, footprint_of
from physics.blueprint import Blueprint
from physics.bullet.coupling import Coupling
from physics.bullet.mirror.staging import StagedBodies
from physics.core.columns import Source
from physics.core.kernel import entry
from physics.core.records import Record
from physics.core.vectors import Vec3, to_world
from physics.core.views import blank_of, copy_of, raw, working_view
from physics.model.chassis import USUAL_DT, fit_chassis
from physics.model.state import (
    follow_machine,
    follow_model,
    follow_wheel,
    forget_grip,
    forget_tire_grip,
)
from physics.model.tracks import span_count
from physics.solver.chassis import ChassisRecord
from physics.solver.tables import Tables, body_of, chassis_at, spans_of, wheels_of
from physics.tracks.records import Span, span_at
from physics.wheel.record import WheelRecord, wheel_at

KINDS: tuple[type[Record], ...] = (ChassisRecord, WheelRecord, Span)
COLLISION_GROUP = 1  # no body of the ground is in it


@dataclass
class Unit:
    """The raw records of a tractor or one trailer. Only saved states have use for `coupling`."""

    chassis: ChassisRecord
    wheels: tuple[WheelRecord, ...]
    spans: tuple[Span, ...]
    coupling: Coupling = field(default_factory=lambda: blank_of(Coupling, is_raw=True))


def by_kind(train: Sequence[Unit]) -> tuple[list[Any], ...]:
    """A train's records, in the order of `KINDS` and of their rows."""
    wheels = [wheel for unit in train for wheel in unit.wheels]
    return [unit.chassis for unit in train], wheels, [span for unit in train for span in unit.spans]


class Design:
    """`values` are those by which `blueprint` differs from the batch's own.

    It shares the hulls and the footprint of the design `like`, if both have the same outline.
    """

    def __init__(
        self,
        site: Site,
        blueprint: Blueprint,
        values: Mapping[str, Any],
        like: "Design | None" = None,
        *,
        dt: float,
        substeps: int,
    ) -> None:
        self.blueprint, self.values, self.key = blueprint, values, repr(values)
        blueprints = blueprint.train
        self.train = [_unit_of(each, site.gravity, dt) for each in blueprints]
        for index, unit in enumerate(self.train):
            unit.chassis.train_index, unit.chassis.substep_count = index, substeps
        self.train[0].chassis.machine.train_mass = sum(each.body.mass for each in blueprints)
        has_legs = [blueprint.machine.coupler.kind != "none"] + [False] * len(blueprints[1:])
        self.centers = np.array([each.body.center_of_mass for each in blueprints])
        self._outline: list[Any] = list(map(_outline_of, blueprints))
        self.hulls: list[StagedBodies]
        self.footprint: Footprint
        if like and like._outline == self._outline:
            self.hulls, self.footprint = like.hulls, like.footprint
        else:
            self.hulls = list(map(site.read_hull, blueprints, has_legs))
            self.footprint = footprint_of(blueprints, has_legs)
        self.sources = list(map(Source.copied_from, KINDS, by_kind(self.train)))
        """For each of `KINDS`, a new member's rows and their models."""


def _outline_of(blueprint: Blueprint) -> tuple[Any, ...]:
    """All that its hull and its footprint follow from."""
    machine, body = raw(blueprint.machine), blueprint.body
    sizes = [(each.wheel.radius, each.wheel.width) for each in blueprint.wheels]
    parts = [blueprint.table.get(name) for name in ("hitch", "coupler", "tracks")]
    hulls = [hull.tobytes() for hull in blueprint.hulls]
    has_rider = machine.rider.is_fitted
    traits = has_rider, body.center_of_mass, body.friction, blueprint.wheels[0].layer_mask
    return hulls, blueprint.hubs, sizes, repr(parts), traits


def _unit_of(blueprint: Blueprint, gravity: Vec3, dt: float) -> Unit:
    chassis, body = copy_of(ChassisRecord, blueprint.chassis, is_raw=True), blueprint.body
    wheels = tuple(copy_of(WheelRecord, wheel, is_raw=True) for wheel in blueprint.wheels)
    count = span_count(blueprint.machine.tracks, len(wheels))
    spans = tuple(blank_of(Span, is_raw=True) for _ in range(count))
    if dt != USUAL_DT:  # the blueprint is fitted to that one
        views = list(map(working_view, wheels))
        fit_chassis(working_view(chassis), views, body.mass, body.inertia, dt)
        follow_model(chassis.machine, views, ())
    forget_grip((), spans)
    chassis.wheel_count, chassis.span_count = len(wheels), count
    chassis.collision_group, chassis.body.gravity = COLLISION_GROUP, gravity
    chassis.body.inverse_mass = Vec3(1.0, 1.0, 1.0) / body.mass
    chassis.body.inverse_inertia = Vec3(*(1 / moment if moment else 0.0 for moment in body.inertia))
    return Unit(chassis, wheels, spans)


@entry
def follow_designs(tables: Tables, members: NDArray[np.intp], shifts: NDArray[np.float64]) -> None:
    """`follow_model` for members that have new designs. Their bodies stay where they are.

    `shifts`, shaped (members, units, 3), say how far each center of mass has moved in its body.
    """
    units = len(tables.workspaces)
    for number in range(len(members)):
        for unit in range(units):
            chassis = chassis_at(tables, members[number] * units + unit)
            motion, shift = body_of(chassis).motion, shifts[number, unit]
            motion.position += to_world(motion.rotation, Vec3(shift[0], shift[1], shift[2]))
            follow_machine(chassis.model.machine, chassis.state.machine)
            wheels, spans = wheels_of(tables, chassis.inputs), spans_of(tables, chassis.inputs)
            for index in range(wheels.size):
                wheel = wheel_at(wheels, index)
                follow_wheel(wheel.model, wheel.state)
            for index in range(spans.size):
                forget_tire_grip(span_at(spans, index).state.tire)
