"""All that shows of a blueprint. Blueprints with equal dimensions share their meshes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.mesh import Floats, Paint
from physics.blueprint import Blueprint
from physics.core.vectors import Vec3

EYE_LEAD = 0.15  # of a body's length, ahead of its middle
EYE_RISE = 0.12  # of a body's height, over its roof


class Box(NamedTuple):
    low: Vec3
    high: Vec3

    @staticmethod
    def around(points: Floats) -> Box:
        return Box(Vec3(*points.min(axis=0).tolist()), Vec3(*points.max(axis=0).tolist()))

    @property
    def size(self) -> Vec3:
        return self.high - self.low

    @property
    def center(self) -> Vec3:
        return (self.low + self.high) * 0.5

    def cut(self, axis: int, low: float, high: float) -> Box:
        """The same box with other limits along one axis."""
        corners = np.array(self)
        corners[:, axis] = low, high
        return Box.around(corners)


class Tire(NamedTuple):
    hub: Vec3  # at rest
    radius: float
    width: float
    caster: float  # degrees


class Beam(NamedTuple):
    """A solid axle, between two places in the list of tires."""

    left: int
    right: int
    is_driven: bool


class Coupling(NamedTuple):
    kind: str
    position: Vec3


@dataclass(frozen=True)
class Dimensions:
    """In the preset's frame, whose origin is on the ground."""

    style: str
    color: Vec3
    bounds: Box
    shapes: tuple[Box, ...]  # around each collision shape
    tires: tuple[Tire, ...]  # from the front, left then right
    beams: tuple[Beam, ...]
    hitch: Coupling | None
    coupler: Coupling | None
    legs: tuple[float, float]  # their y, and the width across them
    belt_ends: tuple[Vec3, Vec3] | None  # idler and sprocket
    has_rider: bool
    has_turret: bool

    @staticmethod
    def of(blueprint: Blueprint) -> Dimensions:
        machine = blueprint.machine
        hitch, coupler = (
            None if part.kind == "none" else Coupling(part.kind, part.position)
            for part in (machine.hitch, machine.coupler)
        )
        tracks = machine.tracks
        return Dimensions(
            blueprint.style,
            blueprint.look.color,
            Box(*blueprint.bounds),
            tuple(Box.around(hull) for hull in blueprint.hulls),
            tuple(
                Tire(hub, wheel.wheel.radius, wheel.wheel.width, wheel.caster)
                for hub, wheel in zip(blueprint.hubs, blueprint.wheels, strict=True)
            ),
            tuple(
                Beam(axle.left, axle.right, axle.drive_share > 0)
                for axle in blueprint.axles.values()
                if axle.solid and axle.track
            ),
            hitch,
            coupler,
            (machine.coupler.legs_y, machine.coupler.legs_width),
            (tracks.idler, tracks.sprocket) if machine.tracks.is_fitted else None,
            machine.rider.is_fitted,
            "turret" in blueprint.table,
        )

    @property
    def paint(self) -> Paint:
        return Paint(self.color, gloss=0.85, metal=0.15)

    @property
    def matte_paint(self) -> Paint:
        return Paint(self.color, gloss=0.25)

    @property
    def right_tires(self) -> list[Tire]:
        """One for each axle. Bodies are built as their right half."""
        return [tire for tire in self.tires if tire.hub.x >= 0]


def roof_eye(low: Vec3, high: Vec3) -> Vec3:
    """The hood camera's place on a body of which only the bounding box is known."""
    size = high - low
    return Vec3(0.0, low.y + (0.5 + EYE_LEAD) * size.y, high.z + EYE_RISE * size.z)
