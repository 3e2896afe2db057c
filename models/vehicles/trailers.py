"""A box semi-trailer, a small open trailer and a converter dolly."""

from dataclasses import replace

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, tube
from models.vehicles import paints
from models.vehicles.bodywork import fender, tail_lamps
from models.vehicles.cargo import load_bed
from models.vehicles.cutting import Skin, rectangle
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import ALLOY, CHASSIS, STEEL, TRIM
from models.vehicles.trucks import ROAD_WHEELS
from models.vehicles.wheels import WheelStyle, wheels_for
from physics.core.vectors import Vec3

EDGE = 0.035  # of a box's width, across the bars along its edges
LIVERY = (Paint("#1a6bbf", gloss=0.6), Paint("#56a8e8", gloss=0.6), Paint("#f59a16", gloss=0.6))


def box_trailer(dimensions: Dimensions) -> Model:
    bounds = dimensions.bounds
    edge, paint = EDGE * bounds.size.x, replace(dimensions.paint, gloss=0.5, metal=0.0)
    half = _panels(bounds.size, edge, paint) + _edging(bounds.size, edge)
    return Model(
        half.both_sides().moved(*bounds.center),
        wheels_for(dimensions, ROAD_WHEELS),
        _eye(dimensions),
        _underframe(dimensions).both_sides() + _drawbar(dimensions),
    )


def _panels(size: Vec3, edge: float, paint: Paint) -> Mesh:
    """The right half of a box around the origin, in its livery."""
    (width, length, height), (x, y, z) = size, size * 0.5
    inside_edging = (x - edge / 4, length - edge, height - edge / 2)
    skin = Skin(box(inside_edging, paint, (x / 2 - edge / 8, 0, 0)))
    for place, livery in enumerate(LIVERY):
        start = (0.06 + 0.2 * place - 0.02 * place**2) * length - y
        wide = 0.16 / (1 + 1.6 * place) * length
        band = np.array([(0, -z), (wide, -z), (wide + 1.2 * z, z), (1.2 * z, z)])
        skin.patch("side", np.add(band, (start, 0)), livery, 2)
    for place in np.linspace(-y, y, max(2, round(2 * length / width)) + 1)[1:-1]:
        skin.seam("side", [(place, -z), (place, z)], paints.shaded(paint, 0.8), 0.2 * edge)
    skin.seam("rear", [(0, -z), (0, z)], TRIM, 0.3 * edge)
    skin.patch("rear", rectangle(0, x, -0.62 * z, -0.4 * z), LIVERY[0], 2)
    return skin.mesh()


def _edging(size: Vec3, edge: float) -> Mesh:
    """The bars along that half's edges, and those that lock its door."""
    x, y, z = size * 0.5
    side, end, top = (reach - edge / 2 for reach in (x, y, z))
    rail = box((edge, size.y, edge), ALLOY, (side, 0, 0))
    lintel = box((x - edge, edge, edge), ALLOY, ((x - edge) / 2, 0, 0))
    post = box((edge, edge, size.z - 2 * edge), ALLOY, (side, 0, 0))
    hoop = merge([rail, lintel.moved(y=-end), lintel.moved(y=end)])
    rod = box((0.4 * edge, 0.4 * edge, size.z - edge), STEEL, (0, 0.3 * edge - y, 0))
    handle = box((3 * edge, 0.4 * edge, 0.5 * edge), TRIM, (edge, 0.25 * edge - y, -0.7 * z))
    frame = [hoop.moved(z=-top), hoop.moved(z=top), post.moved(y=-end), post.moved(y=end)]
    return merge([*frame, *((rod + handle).moved(fraction * x) for fraction in (0.2, 0.6))])


def _underframe(dimensions: Dimensions) -> Mesh:
    """Rails, guards and lamps, which hang below the box."""
    bounds, tires = dimensions.bounds, dimensions.right_tires
    radius, floor, x, rear = tires[-1].radius, bounds.low.z, bounds.size.x / 2, bounds.low.y
    front = max(dimensions.legs[0] if dimensions.coupler else bounds.high.y, tires[0].hub.y)
    rail = (0.25 * radius, front - rear, 0.7 * radius)
    parts = [box(rail, CHASSIS, (0.4 * x, (front + rear) / 2, floor - 0.35 * radius))]
    parts += [fender(tire, TRIM, 0.16) for tire in tires]
    start, end = tires[0].hub.y + 1.5 * radius, front - radius
    if end > start:
        for z in (1.1 * radius, 1.7 * radius):
            guard = (0.06 * radius, end - start, 0.22 * radius)
            parts.append(box(guard, ALLOY, (0.96 * x, (start + end) / 2, z)))
        for y in np.linspace(start + radius / 2, end - radius / 2, 3):
            post = (0.1 * radius, 0.12 * radius, floor - radius)
            parts.append(box(post, CHASSIS, (0.93 * x, y, (floor + radius) / 2)))
    y, lamp_z = rear + 0.2 * radius, floor - 0.3 * radius
    parts.append(box((0.96 * x, 0.15 * radius, 0.5 * radius), CHASSIS, (0.48 * x, y, lamp_z)))
    parts.append(tail_lamps(0.68 * x, rear, lamp_z, 0.36 * radius))
    hanger = (0.16 * radius, 0.16 * radius, floor - radius)
    parts.append(box(hanger, CHASSIS, (0.4 * x, y, (floor + radius) / 2)))
    for place in range(4):
        stripe = (0.24 * x, 0.2 * radius, 0.24 * radius)
        paint = paints.RED if place % 2 else paints.WHITE
        parts.append(box(stripe, paint, (0.24 * x * (place + 0.5), y, radius)))
    return merge(parts)


def utility_trailer(dimensions: Dimensions) -> Model:
    bounds, tires = dimensions.bounds, dimensions.right_tires
    radius = tires[0].radius
    between_wheels = min(tire.hub.x - 0.56 * tire.width for tire in tires)
    x = float(np.clip(between_wheels, 0.3 * bounds.size.x, 0.5 * bounds.size.x))
    bed = bounds.cut(0, -x, x).cut(1, bounds.low.y + 0.1 * radius, bounds.high.y)
    lamps = tail_lamps(x - 0.6 * radius, bounds.low.y, bounds.low.z + 0.35 * radius, 0.3 * radius)
    fenders = merge(fender(tire, TRIM, 0.3) for tire in tires)
    return Model(
        load_bed(bed, replace(dimensions.paint, gloss=0.55, metal=0.3)) + lamps.both_sides(),
        wheels_for(dimensions, WheelStyle(0.6, 6, 0.0, ALLOY, is_heavy=True)),
        _eye(dimensions),
        fenders.both_sides() + _drawbar(dimensions),
    )


def dolly(dimensions: Dimensions) -> Model:
    """A ladder frame between the wheels, under its fifth wheel."""
    bounds, tires, paint = dimensions.bounds, dimensions.right_tires, dimensions.matte_paint
    radius, (width, length, height), middle = tires[0].radius, bounds.size, bounds.center
    bar, x = min(0.35 * radius, 0.1 * length), 0.28 * width
    parts = [box((bar, length - 2 * bar, height), paint, (x, middle.y, middle.z))]
    for y in np.linspace(bounds.low.y + 1.5 * bar, bounds.high.y - 1.5 * bar, 4):
        parts.append(box((x, bar, 0.7 * height), CHASSIS, (x / 2, y, middle.z)))
    parts.append(box((x, 0.3 * length, bar), STEEL, (x / 2, middle.y, bounds.high.z - 0.55 * bar)))
    y, z = bounds.low.y + 0.5 * bar, bounds.high.z - 0.5 * bar
    parts.append(box((0.48 * width, 0.6 * bar, bar), paint, (0.24 * width, y, z)))
    parts.append(tail_lamps(0.34 * width, bounds.low.y, z, 0.7 * bar))
    fenders = merge(fender(tire, TRIM, 0.16) for tire in tires)
    return Model(
        merge(parts).both_sides(),
        wheels_for(dimensions, ROAD_WHEELS),
        _eye(dimensions),
        fenders.both_sides() + _drawbar(dimensions),
    )


def _drawbar(dimensions: Dimensions) -> Mesh:
    """An A-frame, if the coupler lies ahead of the body."""
    bounds, coupler, radius = dimensions.bounds, dimensions.coupler, dimensions.tires[0].radius
    if not coupler or coupler.position.y <= bounds.high.y:
        return merge([])
    x, y, z = coupler.position
    root = (0.28 * bounds.size.x, bounds.high.y - radius, bounds.low.z)
    arm = tube([root, (0, y - radius, z)], 0.13 * radius, STEEL, 4).both_sides()
    head = box(np.array([0.36, 1.5, 0.3]) * radius, TRIM, (x, y - 0.5 * radius, z), 0.06 * radius)
    grip = [
        (x, y - 0.2 * radius, z),
        (x, y - 0.4 * radius, z + 0.3 * radius),
        (x, y - radius, z + 0.35 * radius),
    ]
    return arm + head + tube(grip, 0.04 * radius, paints.RED, 5)


def _eye(dimensions: Dimensions) -> Vec3:
    return Vec3(
        0.0, dimensions.bounds.high.y, dimensions.bounds.high.z + dimensions.tires[0].radius
    )
