"""Cab-over trucks on a ladder frame: one with a cargo bed, and a tractor for semi-trailers."""

from dataclasses import replace

import numpy as np

from models.mesh import Floats, Mesh, Paint, merge
from models.primitives import box, cylinder, extrusion, tube
from models.vehicles import paints
from models.vehicles.bodywork import (
    ROUND_ARCH,
    SQUARE_ARCH,
    Stretch,
    fender,
    tail_lamps,
    with_arches,
)
from models.vehicles.cargo import load_bed
from models.vehicles.cutting import Skin, rectangle
from models.vehicles.dimensions import Box, Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import ALLOY, CHASSIS, CHROME, GLASS, SHADOW, TRIM, WHITE
from models.vehicles.shell import End, Level, shell
from models.vehicles.wheels import WheelStyle, wheels_for

ROAD_WHEELS = WheelStyle(0.58, 10, 0.0, ALLOY, is_heavy=True)
CAB_DEPTH = 0.85  # of the width, where the collision shapes do not tell


def truck(dimensions: Dimensions) -> Model:
    cab_box, rest = _cab_and_rest(dimensions)
    cab = _cab(dimensions.paint, TRIM)
    beacon = cylinder(0.08, 0.12, paints.AMBER_LAMP, sides=8, end_radius=0.06).smooth(50)
    cab += beacon.moved(0.75, 1.2, 2.45)
    stretch = Stretch.of_half(cab, cab_box, inset=0.03)
    cab = with_arches(stretch(cab), dimensions.right_tires, cab_box, TRIM, 0.2, 0.12, SQUARE_ARCH)
    radius = dimensions.tires[-1].radius
    floor = min(2.5 * radius, rest.low.z + 0.6 * rest.size.z)
    bed = rest.cut(1, rest.low.y, rest.high.y - 0.03 * rest.size.y).cut(2, floor, rest.high.z)
    half = cab + _frame(dimensions, rest, floor - 0.2 * radius, SQUARE_ARCH)
    wheels = ROAD_WHEELS._replace(rim=0.52, spokes=8, paint=dimensions.paint, has_lugs=True)
    return Model(
        half.both_sides() + load_bed(bed, replace(dimensions.paint, gloss=0.5)),
        wheels_for(dimensions, wheels),
        stretch.point(0, 2.15, 1.95),
        stretch(_mirror()).both_sides(),
    )


def semi(dimensions: Dimensions) -> Model:
    cab_box, rest = _cab_and_rest(dimensions)
    paint = dimensions.paint
    fairing = shell(
        paint,
        1.13,
        End(0.04, corner=0.08),
        End(1.9, corner=0.3, bow=0.1),
        bottom=[(0, 2.3), (2, 2.3)],
        top=[(0, 2.96), (0.9, 2.94), (2, 2.8)],
        levels=[
            Level(0),
            Level(0.5, 0.03, 0.3),
            Level(0.88, 0.08, 0.66),
            Level(1, 0.2, 0.95, 0.03),
        ],
        crown=0.04,
        stations=4,
    )
    pipe = [(1.0, -0.11, 0.7), (1.0, -0.11, 2.7), (1.06, -0.11, 2.86)]
    stack = tube(pipe, 0.06, CHROME).smooth(50)
    stack += cylinder(0.1, 1.0, ALLOY, sides=8).smooth(50).moved(1.0, -0.11, 1.4)
    cab = merge([_cab(paint, paint), fairing, stack])
    stretch = Stretch.of_half(cab, cab_box, inset=0.015)
    cab = with_arches(stretch(cab), dimensions.right_tires, cab_box, TRIM, 0.16, 0.12)
    top = min(rest.high.z, 2.05 * dimensions.tires[-1].radius)
    return Model(
        (cab + _frame(dimensions, rest, top, ROUND_ARCH[1:-1])).both_sides(),
        wheels_for(dimensions, ROAD_WHEELS),
        stretch.point(0, 2.15, 1.9),
        stretch(_mirror()).both_sides(),
    )


def _cab_and_rest(dimensions: Dimensions) -> tuple[Box, Box]:
    """The foremost collision shape is the cab, if others reach behind it."""
    bounds = dimensions.bounds
    cab = max(dimensions.shapes, key=lambda shape: (shape.high.y, shape.high.z))
    behind = [shape for shape in dimensions.shapes if shape.low.y < cab.low.y]
    if behind and cab.size.y < 0.6 * bounds.size.y:
        rest = Box.around(np.array(behind).reshape(-1, 3))
    else:
        depth = min(CAB_DEPTH * bounds.size.x, 0.4 * bounds.size.y)
        cab = bounds.cut(1, bounds.high.y - depth, bounds.high.y)
        rest = bounds.cut(2, bounds.low.z, bounds.low.z + 0.66 * bounds.size.z)
    return cab, rest.cut(1, rest.low.y, cab.low.y)


def _cab(paint: Paint, bumper: Paint) -> Mesh:
    """2 m deep and 2.4 m high, from its lower rear edge."""
    seam = paints.seam_paint(paint)
    cab = Skin(
        shell(
            paint,
            1.22,
            End(0.0, corner=0.1),
            End(2.05, corner=0.17, bow=0.09),
            bottom=[(0, 0), (1.2, 0), (1.45, 0.02), (2.05, 0.24)],
            top=[(0, 2.4), (2.05, 2.4)],
            levels=[
                Level(0.0, 0.02, 0.05, paint=TRIM),
                Level(0.04, paint=bumper),
                Level(0.19, paint=SHADOW),
                Level(0.2, 0.015, 0.05),
                Level(0.52, 0.015, 0.06),
                Level(0.57, 0.02, 0.075, paint=GLASS),
                Level(0.87, 0.07, 0.22),
                Level(0.96, 0.09, 0.28, 0.01),
                Level(1.0, 0.2, 0.42, 0.08),
            ],
            crown=0.03,
            stations=5,
        )
    )
    cab.patch("side", rectangle(0, 0.72, 1.3, 2.12), paint)
    cab.patch("rear", rectangle(0.6, 1.2, 1.3, 2.12), paint)
    cab.seam("side", [(0.66, 2.14), (0.66, 0.8), (1.72, 0.8), (1.76, 1.4)], seam, 0.016, 2)
    cab.patch("side", rectangle(0.76, 0.96, 1.14, 1.2), TRIM, 2)
    cab.patch("side", [(0, 0.94), (1.9, 0.94), (1.9, 1.02), (0, 1.1)], WHITE)
    cab.patch("front", [(0, 0.7), (0.68, 0.7), (0.84, 1.3), (0, 1.3)], SHADOW)
    for z in (0.79, 0.93, 1.07, 1.21):
        cab.seam("front", [(0, z), (0.47 + 0.27 * z, z)], ALLOY, 0.045, 2)
    cab.patch("front", rectangle(0.66, 1.15, 0.36, 0.58), SHADOW)
    cab.patch("front", rectangle(0.69, 1.0, 0.39, 0.55), paints.HEAD_LAMP, 2)
    cab.patch("front", rectangle(1.02, 1.13, 0.39, 0.55), paints.AMBER_LAMP, 2)
    cab.patch("front", rectangle(0, 0.54, 0.36, 0.56), SHADOW)
    cab.patch("front", rectangle(0, 0.26, 0.4, 0.51), WHITE, 2)
    cab.seam("front", [(0.1, 1.48), (0.7, 1.56)], SHADOW, 0.025)
    visor = extrusion([(1.74, 2.24), (1.87, 2.1), (1.86, 2.07), (1.74, 2.12)], 0, 1.05, TRIM)
    markers = [box((0.1, 0.06, 0.04), paints.AMBER_LAMP, (x, 1.76, 2.28)) for x in (0.2, 0.7)]
    return merge([cab.mesh(), visor, *markers])


def _mirror() -> Mesh:
    arm = [(1.16, 1.68, 2.08), (1.4, 1.72, 2.04), (1.4, 1.76, 1.46), (1.18, 1.76, 1.4)]
    housing = box((0.19, 0.09, 0.42), TRIM, (1.42, 1.72, 1.76), 0.025)
    return tube(arm, 0.018, TRIM, 5) + housing + box((0.14, 0.01, 0.36), GLASS, (1.42, 1.673, 1.76))


def _frame(dimensions: Dimensions, rest: Box, top: float, guard: Floats) -> Mesh:
    """The right half of what lies behind the cab and below `top`."""
    tires = [tire for tire in dimensions.right_tires if tire.hub.y < rest.high.y]
    radius, half_width = dimensions.tires[-1].radius, rest.size.x / 2
    depth, rail_x = 0.5 * radius, 0.33 * half_width
    rail = (0.2 * radius, rest.size.y, depth)
    parts = [box(rail, CHASSIS, (rail_x, rest.center.y, top - depth / 2))]
    for y in np.linspace(rest.low.y + radius, rest.high.y - radius, 4):
        parts.append(
            box((rail_x, 0.3 * radius, 0.6 * depth), CHASSIS, (rail_x / 2, y, top - depth / 2))
        )
    bar = (0.96 * half_width, 0.2 * radius, 0.45 * radius)
    bar_z = top - 0.3 * radius
    parts.append(box(bar, CHASSIS, (0.48 * half_width, rest.low.y + 0.16 * radius, bar_z)))
    parts.append(tail_lamps(0.7 * half_width, rest.low.y, bar_z, 0.32 * radius))
    for tire in tires:
        room = (rest.high.z - tire.hub.z) / tire.radius - 1.04
        slim = tire._replace(width=0.92 * tire.width)
        parts.append(fender(slim, TRIM, float(np.clip(room, 0.06, 0.24)), guard[1:-1]))
    start = tires[0].hub.y + 1.35 * radius if tires else rest.center.y
    return merge([*parts, _fuel_tank(rest, start, top, radius)])


def _fuel_tank(rest: Box, start: float, top: float, wheel_radius: float) -> Mesh:
    """Takes the room from `start` to the cab, if there is enough."""
    end = rest.high.y - 0.1 * wheel_radius
    length = min(end - start, 2.6 * wheel_radius)
    radius = min(0.56 * wheel_radius, (top - rest.low.z) / 2.05)
    if length <= 0.5 * wheel_radius or radius <= 0:
        return merge([])
    strap = cylinder(1.02 * radius, 0.06 * length, TRIM, "y", 12).smooth()
    tank = cylinder(radius, length, ALLOY, "y", 12).smooth()
    tank += strap.moved(y=0.3 * length) + strap.moved(y=-0.3 * length)
    return tank.moved(0.475 * rest.size.x - radius, end - length / 2, top - 1.02 * radius)
