"""A faired sport bike and its rider, with a fork that steers and a swingarm that swings."""

import math

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, cylinder, extrusion, lathe, tube
from models.vehicles import paints
from models.vehicles.bodywork import Stretch
from models.vehicles.cutting import Skin, right_half
from models.vehicles.dimensions import Box, Dimensions, Tire
from models.vehicles.model import Model, Pivoted, WheelMeshes
from models.vehicles.paints import ALLOY, CHASSIS, GLASS, GOLD, SHADOW, TRIM, WHITE
from models.vehicles.rider import CROUCHED, rider
from models.vehicles.shell import pod
from models.vehicles.wheels import around, brake_disc, caliper, spun, tread_marks
from physics.core.vectors import Vec3

# From the ground to the helmet, and from hub to hub, of the bike as it is drawn here.
DESIGN = Box(Vec3(-0.36, -0.7, 0.0), Vec3(0.36, 0.7, 1.55))


def motorcycle(dimensions: Dimensions) -> Model:
    paint, bounds, tires = dimensions.paint, dimensions.bounds, dimensions.tires
    front, rear = tires[0], tires[-1]
    rear_y = min(rear.hub.y, front.hub.y - 2 * front.radius)
    stretch = Stretch(DESIGN, bounds.cut(1, rear_y, front.hub.y).cut(2, 0, bounds.high.z))
    pivot, grip = stretch.point(0, -0.14, 0.42), stretch.point(0.27, 0.4, 0.95)
    wheels = [WheelMeshes(_wheel(tire, paint)) for tire in tires]
    wheels[0] = WheelMeshes(wheels[0].rotating, _lower_fork(front, paint))
    return Model(
        stretch(_bodywork(paint) + _machinery()),
        wheels,
        stretch.point(0, 0.02, 1.24),
        stretch(_mirror(paint)).both_sides(),
        rider=stretch(rider(paint, CROUCHED)),
        handlebar=Pivoted(_upper_fork(front, grip - front.hub), front.hub),
        swingarm=Pivoted(_swingarm(rear, math.dist(pivot[1:], rear.hub[1:])), pivot),
    )


def _bodywork(paint: Paint) -> Mesh:
    sides = [(-0.2, 0.21, 0.3, 0.08), (0.0, 0.2, 0.42, 0.14), (0.16, 0.215, 0.74, 0.19)]
    sides += [(0.32, 0.27, 0.88, 0.215), (0.4, 0.5, 0.9, 0.225), (0.55, 0.67, 0.94, 0.21)]
    sides += [(0.72, 0.71, 0.95, 0.17), (0.86, 0.74, 0.86, 0.1), (0.94, 0.775, 0.8, 0.025)]
    fairing = Skin(right_half(pod(sides, paint, 0.62)))
    fairing.patch("side", [(-0.2, 0.18), (0.4, 0.18), (0.4, 0.36), (-0.2, 0.3)], TRIM)
    fairing.patch("side", [(0.08, 0.44), (0.2, 0.44), (0.62, 0.78), (0.42, 0.76)], WHITE)
    fairing.patch("side", [(0.17, 0.6), (0.36, 0.76), (0.22, 0.72)], SHADOW)
    fairing.patch(
        "front", [(0.025, 0.785), (0.12, 0.8), (0.15, 0.875), (0.05, 0.835)], paints.HEAD_LAMP, 2
    )
    screen = [(0.5, 0.92, 1.09, 0.12), (0.62, 0.9, 1.04, 0.125), (0.79, 0.86, 0.92, 0.06)]
    tank = [
        (-0.14, 0.74, 0.85, 0.09),
        (-0.02, 0.7, 0.97, 0.15),
        (0.16, 0.7, 1.0, 0.18),
        (0.36, 0.76, 0.93, 0.12),
    ]
    tail = [(-0.97, 0.97, 1.0, 0.035), (-0.78, 0.87, 1.0, 0.1), (-0.54, 0.76, 0.96, 0.14)]
    tail += [(-0.46, 0.72, 0.84, 0.14), (-0.12, 0.64, 0.8, 0.11)]
    return merge(
        [
            fairing.mesh().both_sides(),
            pod(screen, GLASS),
            pod(tank, paint),
            pod(tail, paint, 0.55),
            box((0.24, 0.38, 0.05), TRIM, (0, -0.3, 0.83), 0.02),
            box((0.16, 0.14, 0.055), paints.BRAKE_LAMP, (0, -0.9, 0.96), 0.015),
            box((0.07, 0.04, 0.025), paints.REVERSE_LAMP, (0, -0.86, 0.915)),
        ]
    )


def _machinery() -> Mesh:
    spar = [(0.07, 0.42, 0.84), (0.16, 0.12, 0.7), (0.14, -0.12, 0.6), (0.12, -0.16, 0.36)]
    half = [tube(spar, 0.04, ALLOY, 6).smooth(70)]
    half.append(cylinder(0.085, 0.06, paints.STEEL, "x", 10).smooth().moved(0.15, -0.02, 0.46))
    half.append(tube([(0.12, -0.18, 0.46), (0.22, -0.3, 0.42)], 0.012, ALLOY, 4))
    pipe = [(0.08, -0.15, 0.28), (0.15, -0.34, 0.37), (0.165, -0.4, 0.42), (0.17, -0.62, 0.6)]
    exhaust = tube(pipe, [0.025, 0.025, 0.05, 0.058], ALLOY).smooth(50)
    engine = box((0.28, 0.42, 0.42), CHASSIS, (0, 0.04, 0.5), 0.04)
    shock = tube([(0, -0.3, 0.42), (0, -0.22, 0.7)], 0.035, paints.YELLOW, 6).smooth(70)
    return merge([merge(half).both_sides(), exhaust, engine, shock])


def _mirror(paint: Paint) -> Mesh:
    stalk = tube([(0.14, 0.68, 0.92), (0.24, 0.64, 1.01)], 0.008, TRIM, 4)
    return stalk + box((0.11, 0.04, 0.055), paint, (0.27, 0.64, 1.02), 0.015)


def _wheel(tire: Tire, paint: Paint) -> Mesh:
    radius, half = tire.radius, tire.width / 2
    rim = 0.72 * radius
    turn = np.radians(np.linspace(-90, 90, 9))
    crown = min(half, 0.8 * (radius - rim))
    tread = list(zip(radius - crown + crown * np.cos(turn), half * np.sin(turn), strict=True))
    rubber = spun([(rim, -0.75 * half), *tread, (rim, 0.75 * half)], paints.RUBBER, 28)
    marks = tread_marks([(r + 0.004 * radius, 1.02 * x, 0.5 * x / half) for r, x in tread[4:8]], 12)
    band = spun([(1.02 * rim, 0.8 * half), (0.95 * rim, 0.74 * half)], paint, 28)
    well = spun([(0.95 * rim, 0.74 * half), (0.88 * rim, 0)], TRIM, 28)
    spoke = box((0.06 * radius, 0.07 * radius, 0.9 * rim), TRIM, (0, 0, 0.45 * rim))
    disc = brake_disc(0.55 * rim) + cylinder(0.3 * rim, 0.05 * radius, GOLD, "x", 10)
    sides = merge([marks, band, well, disc.moved(0.75 * half)]).both_sides()
    return merge([rubber, sides, around(spoke, 5), cylinder(0.1 * radius, 2 * half, TRIM, "x", 8)])


def _fork_leg(tire: Tire, start: float, end: float, thickness: float, paint: Paint) -> Mesh:
    """Between two heights up the steering axis. Lengths are in the wheel's radii."""
    leg = cylinder(thickness * tire.radius, (end - start) * tire.radius, paint, sides=8).smooth(50)
    place = (tire.width / 2 + 0.1 * tire.radius, 0, (start + end) / 2 * tire.radius)
    return leg.moved(*place).turned(pitch=tire.caster)


def _lower_fork(tire: Tire, paint: Paint) -> Mesh:
    radius, half = tire.radius, tire.width / 2
    leg = _fork_leg(tire, -0.1, 0.4, 0.09, TRIM) + _fork_leg(tire, 0.4, 1.3, 0.065, paints.CHROME)
    guard = [(0.95 * radius, -1.2 * half), (1.06 * radius, -0.8 * half), (1.09 * radius, 0)]
    guard += [(r, -x) for r, x in guard[1::-1]]
    fender = lathe(guard, paint, "x", 8, (40, 135)).smooth(60)
    brake = caliper(0.42 * radius, GOLD).moved(0.9 * half)
    return merge([(leg + brake).both_sides(), fender, fender.inside_out()])


def _upper_fork(tire: Tire, grip: Vec3) -> Mesh:
    """Around the hub's resting place, with the right hand at `grip`."""
    rake = math.radians(tire.caster)
    reach = grip.z / math.cos(rake)
    head = (0, -reach * math.sin(rake), grip.z)
    bar = tube([head, (1.15 * grip.x, grip.y, grip.z)], 0.055 * tire.radius, TRIM, 6)
    return (_fork_leg(tire, 0.85, reach / tire.radius, 0.09, GOLD) + bar).both_sides()


def _swingarm(tire: Tire, length: float) -> Mesh:
    radius, x = tire.radius, 0.56 * tire.width
    blade = np.array([(0, -0.15), (0, 0.18), (0.4, 0.22), (1.05, 0.07), (1.05, -0.07)])
    return extrusion(blade * (length, radius), x, x + 0.1 * radius, ALLOY).both_sides()
