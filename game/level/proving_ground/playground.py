"""Ground that moves: a seesaw, a turntable, a ferry platform and crates."""

import math

import numpy as np
from panda3d.bullet import BulletCylinderShape, BulletHingeConstraint, ZUp
from panda3d.core import Point3, TransformState, Vec3

from drivekit.render.looks import Look, set_look
from game.level.proving_ground import forms
from game.level.proving_ground.grounds import ASPHALT, CONCRETE
from game.level.proving_ground.markings import bars, chevrons, lines
from game.level.proving_ground.props import HULL_MARGIN, add_prop, box_around, hull_around
from game.level.proving_ground.signs import lanes
from game.level.proving_ground.site import PAINT_LIFT, Plot, Rectangle
from models.mesh import merge
from models.primitives import box, extrusion, lathe
from models.scenery.loose import crate
from models.scenery.palette import BLUE, NAVY, RED, TEAL, WHITE, YELLOW

SEESAW_REACH = 7.0  # m from the middle to each end
SEESAW_HEIGHT = 1.0  # m to the pivot
SEESAW_MASS = 900.0  # kg
SEESAW_BIAS = 0.2  # m from its center of mass to the pivot, so that the near end drops back
SEESAW_REST = 0.01  # rad/s

TURNTABLE_RADIUS = 5.5  # m
TURNTABLE_HEIGHT = 0.15  # m
TURNTABLE_RATE = 20.0  # degrees a second

PLATFORM_SIZE = (6.0, 10.0, 1.0)  # m
PLATFORM_TRAVEL = 16.0  # m
PLATFORM_WAIT, PLATFORM_CROSSING = 5.0, 6.0  # s at each dock, and between them
PLATFORM_FORCE = 20e3  # N, enough to slide any loose prop along the ground

CRATE_SIDE = 1.1  # m
CRATE_MASS = 25.0  # kg


def build_playground(plot: Plot) -> None:
    plot.start("Playground", x=-7, y=-18)
    plot.pave(Rectangle(-32, -24, 32, 88), ASPHALT)
    labels = ("SEESAW", "TURNTABLE", "PLATFORM", "CRATES")
    builders = (_seesaw, _turntable, _platform, _crates)
    for lane, build in zip(
        lanes(plot.at(0, 8), "PLAYGROUND", labels, 14, RED), builders, strict=True
    ):
        build(lane)


def _seesaw(lane: Plot) -> None:
    reach, tip, width = SEESAW_REACH, 0.02, 4.6
    side = [(-reach, 0), (reach, 0), (reach, -tip), (0, -0.3), (-reach, -tip)]
    plank = extrusion(side, -width / 2, width / 2, YELLOW)
    stripes = bars(0, np.linspace(-6, 6, 7), width, 0.6, NAVY).moved(z=PAINT_LIFT)
    # It rests with the underside of its near end on the ground.
    arm = reach + SEESAW_BIAS
    tilt = math.asin((SEESAW_HEIGHT - tip - HULL_MARGIN) / arm)
    y, z = 14 - SEESAW_BIAS * math.cos(tilt), SEESAW_HEIGHT - SEESAW_BIAS * math.sin(tilt)
    home = lane.pose(0, y, z, math.degrees(tilt))
    seesaw = add_prop(lane, "seesaw", plank + stripes, [hull_around(plank)], home, SEESAW_MASS)
    # It swings below Bullet's sleep threshold, and would fall asleep in midair.
    seesaw.body.node().set_angular_sleep_threshold(SEESAW_REST)
    hinge = BulletHingeConstraint(seesaw.body.node(), Point3(0, SEESAW_BIAS, 0), Vec3(1, 0, 0))
    lane.site.level.world.attach(hinge)
    trestle = [(13, 0), (13.8, SEESAW_HEIGHT + 0.1), (14.2, SEESAW_HEIGHT + 0.1), (15, 0)]
    lane.fixture(extrusion(trestle, width / 2 + 0.1, width / 2 + 0.4, RED).both_sides())


def _turntable(lane: Plot) -> None:
    radius, top, center = TURNTABLE_RADIUS, TURNTABLE_HEIGHT, 14
    skirt = [(radius + 1.3, 0), (radius + 0.02, top), (radius + 0.02, 0)]
    lane.solid(lathe(skirt, CONCRETE.paint, sides=48).moved(y=center), CONCRETE)
    # It is thick and mostly underground, so that nothing can get beneath it.
    profile = [(radius, -0.5), (radius, 0.5), (0, 0.5)]
    disc = merge(
        lathe(profile, (TEAL, WHITE)[sector % 2], sides=4, arc=(30 * sector, 30 * sector + 30))
        for sector in range(12)
    )
    home = lane.pose(0, center, top - 0.5)

    def motion(time: float) -> TransformState:
        return home.set_hpr(Vec3(TURNTABLE_RATE * time % 360, 0, 0))

    add_prop(lane, "turntable", disc, [BulletCylinderShape(radius, 1, ZUp)], motion(0), 0, motion)


def _platform(lane: Plot) -> None:
    width, length, height = PLATFORM_SIZE
    dock, gap = 13.0, 0.02
    far_dock = dock + length + PLATFORM_TRAVEL
    ramp = [(2, 0), (10, height), (dock - gap, height), (dock - gap, 0)]
    forms.block(lane, ramp, width, BLUE)
    forms.block(lane.at(0, dock + far_dock, 180), ramp, width, BLUE)
    lane.paint(lines([-2, 2], dock, far_dock, YELLOW))
    deck = box(PLATFORM_SIZE, BLUE)
    marks = lines([-2.7, 2.7], -length / 2, length / 2, YELLOW) + chevrons(0, [-3.8, -1.2, 1.4], 3)
    home = lane.pose(0, dock + length / 2, height / 2)
    start, stride = home.get_pos(), home.get_quat().get_forward() * PLATFORM_TRAVEL

    def motion(time: float) -> TransformState:
        crossings, into = divmod(time, PLATFORM_WAIT + PLATFORM_CROSSING)
        eased = 0.5 - 0.5 * math.cos(math.pi * max(into - PLATFORM_WAIT, 0) / PLATFORM_CROSSING)
        return home.set_pos(start + stride * (1 - eased if crossings % 2 else eased))

    drawn = deck + marks.moved(z=height / 2 + PAINT_LIFT)
    add_prop(lane, "platform", drawn, [box_around(deck)], home, 0, motion, PLATFORM_FORCE)


def _crates(lane: Plot) -> None:
    mesh = crate(CRATE_SIDE)
    shapes = [box_around(mesh)]
    for row, count in enumerate((4, 3, 2, 1)):
        for column in range(count):
            x = (column - (count - 1) / 2) * (CRATE_SIDE + 0.12)
            home = lane.pose(x, 14, (row + 0.5) * CRATE_SIDE)
            set_look(add_prop(lane, "crate", mesh, shapes, home, CRATE_MASS).drawn, Look.MATTE)
