"""The tables of a preset that the solver never sees: the body, its collision shapes, its look."""

from itertools import product
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from physics.body.hitch import POSITIONS
from physics.core.errors import InputError, nearest
from physics.core.fields import Number, Vector, checked_items, checked_number
from physics.core.files import Table
from physics.core.records import Record
from physics.core.roles import SETTING
from physics.core.vectors import Vec3
from physics.powertrain.records import Axle
from physics.solver.chassis import ChassisRecord
from physics.solver.machine import Machine
from physics.wheel.record import WheelRecord

MAX_POINTS = 256
ROUNDING = 1e-4  # m; a shape's sizes are not typed more finely
SHAPE_FORMS = ({"center", "size"}, {"profile", "width"}, {"points"})

Hull = NDArray[np.float64]


class Body(Record):
    mass = Number(SETTING, "kg", "Everything, wheels included.", 1500, (0.1, 1e6))
    inertia = Vector(
        SETTING, "kg·m²", "About X, Y and Z: pitch, roll, yaw.", (1, 1, 1), (1e-5, 1e9), True
    )
    center_of_mass = Vector(
        SETTING, "m", "From the preset's origin.", within=POSITIONS, derived=True
    )
    friction = Number(SETTING, "", "Of the body itself, as Bullet counts it.", 0.5, (0, 5))


class Look(Record):
    color = Vector(SETTING, "", "The paint, as sRGB.", (0.7, 0.7, 0.72), (0, 1))


def _numbers(name: str, value: Any, size: int, least: float = POSITIONS[0]) -> list[float]:
    items = checked_items(name, value, (size, size), "numbers")
    return [checked_number(name, item, (least, POSITIONS[1]), "m") for item in items]


def read_hull(table: Table) -> Hull:
    """The corners of one convex collision shape."""
    known = set().union(*SHAPE_FORMS)
    for key in table.keys() - known:
        raise InputError(f"A collision shape has no '{key}'. {nearest(key, known)}")
    if set(table) not in SHAPE_FORMS:
        raise InputError("A shape needs center and size, or profile and width, or points.")
    if "size" in table:
        half = np.array(_numbers("size", table["size"], 3, 0.01)) / 2
        signs = np.array(list(product((-1, 1), repeat=3)))
        points: Hull = _numbers("center", table["center"], 3) + half * signs
    elif "profile" in table:
        half_width = checked_number("width", table["width"], (0.01, 50), "m") / 2
        profile = checked_items("profile", table["profile"], (3, MAX_POINTS // 2), "[y, z] points")
        side = [_numbers("Each point of profile", point, 2) for point in profile]
        points = np.array([(x, y, z) for x in (-half_width, half_width) for y, z in side])
    else:
        corners = checked_items("points", table["points"], (4, MAX_POINTS), "[x, y, z] points")
        points = np.array([_numbers("Each of points", point, 3) for point in corners])
    if np.linalg.matrix_rank(points - points[0], tol=ROUNDING) < 3:
        raise InputError("The shape is flat: it needs some thickness each way.")
    if (depth := -points[:, 2].min()) > ROUNDING:
        raise InputError(f"It reaches {depth:g} m into the ground, which is at z = 0. Raise it.")
    return points


class Design(Protocol):
    """What has been read of a preset, for the code that completes it and checks it."""

    name: str
    table: Table
    body: Body
    chassis: ChassisRecord
    machine: Machine
    axles: dict[str, Axle]
    wheels: list[WheelRecord]
    hubs: list[Vec3]

    @property
    def bounds(self) -> tuple[Vec3, Vec3]: ...
