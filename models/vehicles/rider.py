"""A motorcyclist in leathers, posed by the joints of the right side."""

import math
from typing import NamedTuple

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, sphere, tube
from models.vehicles.cutting import Skin, rectangle, right_half
from models.vehicles.paints import GLASS, WHITE
from models.vehicles.shell import pod
from physics.core.vectors import Vec3

LEATHER = Paint("#2c2f36", gloss=0.4)

# Lengths are in meters, for a rider of size 1.
WHEELBASE = 1.4  # of the bike that such a rider suits
HIP_RISE = 0.08  # over the seat
UPPER_ARM, FOREARM = 0.26, 0.26
THIGH, SHIN = 0.42, 0.4
ARM_REACH = 0.9  # of its length, which leaves the elbow a little bent
BACK_ANGLES = np.radians(np.arange(80, 20, -2))  # over the horizontal, from upright to a crouch


class RidingPosition(NamedTuple):
    """The places of a bike's seat, grips and foot pegs."""

    seat: Vec3  # on top of it
    grip: Vec3  # the right one
    peg: Vec3  # the right one
    size: float  # of the rider


class Pose(NamedTuple):
    """The joints are those of a rider of size 1, who is then scaled about the origin."""

    hip: Vec3
    shoulder: Vec3
    elbow: Vec3
    hand: Vec3
    knee: Vec3
    ankle: Vec3
    size: float = 1.0


CROUCHED = Pose(
    hip=Vec3(0.1, -0.36, 0.93),
    shoulder=Vec3(0.16, 0.09, 1.24),
    elbow=Vec3(0.27, 0.16, 1.06),
    hand=Vec3(0.27, 0.39, 0.96),
    knee=Vec3(0.23, 0.005, 0.735),
    ankle=Vec3(0.19, -0.27, 0.52),
)
"""On a sport bike. The torso and the head are drawn in this pose, and turned to any other."""


def seated(riding_position: RidingPosition) -> Pose:
    """As upright as the reach to the grips allows."""
    seat, hand, peg = (
        point * (1 / riding_position.size)
        for point in (riding_position.seat, riding_position.grip, riding_position.peg)
    )
    hip = Vec3(CROUCHED.hip.x, seat.y, seat.z + HIP_RISE)
    back = abs(_from_the_side(CROUCHED.shoulder - CROUCHED.hip))
    shoulders = [
        Vec3(CROUCHED.shoulder.x, hip.y + back * math.cos(angle), hip.z + back * math.sin(angle))
        for angle in BACK_ANGLES
    ]
    reach = ARM_REACH * (UPPER_ARM + FOREARM)
    shoulder = min(shoulders, key=lambda place: max(math.dist(place, hand), reach))
    elbow = _bent_joint(shoulder, hand, UPPER_ARM, FOREARM, turn=-1)
    knee = _bent_joint(hip, peg, THIGH, SHIN, turn=1)
    return Pose(hip, shoulder, elbow, hand, knee, peg, riding_position.size)


def rider(paint: Paint, pose: Pose) -> Mesh:
    spine, drawn = (_from_the_side(each.shoulder - each.hip) for each in (pose, CROUCHED))
    lift = math.degrees(np.angle(spine / drawn))

    def sat_up(mesh: Mesh) -> Mesh:
        about_hip = mesh.moved(0, -CROUCHED.hip.y, -CROUCHED.hip.z).turned(pitch=lift)
        return about_hip.moved(0, pose.hip.y, pose.hip.z)

    # The head is carried along by the torso, and goes on looking ahead.
    head = helmet(paint).turned(pitch=-lift).moved(0, 0.25, 1.39)
    half = [sat_up(_torso(paint) + head), _arm(paint, pose), _leg(paint, pose)]
    return merge(half).both_sides().scaled(pose.size)


def _from_the_side(vector: Vec3) -> complex:
    return complex(vector.y, vector.z)


def _bent_joint(root: Vec3, tip: Vec3, upper: float, lower: float, turn: int) -> Vec3:
    """Where two limbs meet, by the law of cosines. A `turn` of 1 bends up, -1 down."""
    chord = _from_the_side(tip - root)
    span = max(abs(chord), 0.1 * upper)
    bend = math.acos(np.clip((upper**2 + span**2 - lower**2) / (2 * upper * span), -1, 1))
    limb = upper * np.exp(1j * (np.angle(chord) + turn * bend))
    return Vec3(max(root.x, tip.x) + 0.03, root.y + limb.real, root.z + limb.imag)


def _torso(paint: Paint) -> Mesh:
    back = [(-0.47, 0.87, 0.98, 0.1), (-0.38, 0.84, 1.08, 0.17), (-0.2, 0.94, 1.2, 0.155)]
    back += [(0.0, 1.04, 1.31, 0.2), (0.12, 1.12, 1.32, 0.2), (0.2, 1.19, 1.29, 0.1)]
    torso = Skin(right_half(pod(back, LEATHER, 0.8)))
    torso.patch("top", [(0, -0.36), (0.04, -0.36), (0.11, 0.12), (0, 0.12)], WHITE)
    torso.patch("side", [(-0.3, 0.98), (-0.26, 0.94), (0.12, 1.16), (0.08, 1.24)], paint)
    return torso.mesh()


def helmet(paint: Paint) -> Mesh:
    """Its right half."""
    shell = Skin(right_half(sphere(0.135, WHITE, 16).smooth(60).scaled(0.92, 1.1, 1.0)))
    visor = [(0.02, 0.0), (0.06, -0.04), (0.2, -0.05), (0.2, 0.055), (0.02, 0.04)]
    shell.patch("side", visor, GLASS, 2)
    shell.patch("top", rectangle(0, 0.04, -0.16, 0.13), paint)
    return shell.mesh()


def _arm(paint: Paint, pose: Pose) -> Mesh:
    sleeve = tube([pose.shoulder, pose.elbow, pose.hand], [0.06, 0.052, 0.038], LEATHER)
    pad, glove = sphere(0.072, paint, 8), sphere(0.048, WHITE, 8)
    return merge([sleeve, pad.moved(*pose.shoulder), glove.moved(*pose.hand)]).smooth(60)


def _leg(paint: Paint, pose: Pose) -> Mesh:
    thigh = tube([pose.hip, pose.knee], [0.092, 0.066], LEATHER)
    shin = tube([pose.knee, pose.ankle], [0.064, 0.046], LEATHER)
    pad = sphere(0.07, paint, 8).moved(*pose.knee)
    boot = box((0.085, 0.24, 0.1), WHITE, bevel=0.025).turned(pitch=-25).moved(0, 0.03, -0.04)
    return merge([thigh, shin, pad, boot.moved(*pose.ankle)]).smooth(55)
