"""Draws each layer for all the shown wheels at once. Sizes are in wheel radii."""

from collections.abc import Callable

import numpy as np

from physics.core.tolerances import TINY
from physics.scene.gizmos import legend
from physics.scene.gizmos.figures import (
    ARROW,
    BALL,
    DISC,
    OUTLINE,
    ROD,
    SEGMENT,
    SIDEWALL,
    SWEPT_TIRE,
    TREAD,
)
from physics.scene.gizmos.poses import DrawnWheels
from physics.scene.gizmos.sketch import Ink, Sketch, ink
from physics.visuals.arrays import Floats, crosses, lengths, units

THIN, THICK, BOLD = 0.025, 0.045, 0.07  # half thicknesses of strokes
ARROWHEAD = 7.0  # half thicknesses long
STATIC_LOAD_LENGTH = 3.0  # of the arrow of a force that equals the wheel's static load
LONGEST_FORCE = 4.0  # static loads; the spike of a landing would cross the screen
NORMAL_LENGTH = 0.6
BAR_ARM, BAR_INSET = 0.9, 0.5  # an anti-roll bar's elbow is this far behind a hub, and inside it
STOP_SIZE, REST_SIZE, CONTACT_SIZE = 0.14, 0.3, 0.2  # half widths of the marks
HUB_SIZE, FORCE_POINT_SIZE, CENTER_SIZE = 0.1, 0.09, 0.22  # radii of the balls
VELOCITY_TIME = 0.2  # s
GRIP_OPACITY, CAST_OPACITY = 0.42, 0.45
SKEW = np.array([[0.3, 0.2, 0.9]])  # parallel to no usual direction, so cross products are safe


def _arrow(sketch: Sketch, color: Ink, start: Floats, vector: Floats, pen: Floats) -> None:
    """An arrow too short for its head shrinks as a whole."""
    length = lengths(vector) + TINY
    direction, pen = vector / length, np.minimum(pen, length * (1 / ARROWHEAD))
    across = units(crosses(direction, SKEW)) * pen
    head = direction * (pen * ARROWHEAD)
    sketch.add(ARROW, color, start, vector, across, crosses(direction, across), head)


def _ball(sketch: Sketch, color: Ink, wheels: DrawnWheels, center: Floats, size: Floats) -> None:
    axes = wheels.upright, wheels.forward, wheels.axle
    sketch.add(BALL, color, center, *(axis * size for axis in axes))


def _draw_cast(sketch: Sketch, wheels: DrawnWheels) -> None:
    is_ray, radius = wheels.read("cast_mode") == "ray", wheels.radius
    drop = wheels.up * -wheels.read("last_runtime_suspension_travel")
    solid, pen = radius * ~is_ray, radius * THIN * is_ray
    width = wheels.axle * (wheels.half_width * ~is_ray)
    radii = wheels.forward * solid, wheels.upright * solid
    sketch.add(
        SWEPT_TIRE, ink(legend.CAST, CAST_OPACITY), wheels.top, *radii, width, drop * ~is_ray
    )
    if is_ray.any():
        rise = wheels.up * radius
        _arrow(sketch, ink(legend.CAST), wheels.top + rise, (drop - 2 * rise) * is_ray, pen)


def _draw_grip(sketch: Sketch, wheels: DrawnWheels) -> None:
    is_skidding = wheels.tires.slip()[wheels.shown] > 1.0
    rolling = np.where(
        is_skidding, ink(legend.SKIDDING, GRIP_OPACITY), ink(legend.GRIPPING, GRIP_OPACITY)
    )
    is_held = wheels.read("is_static_friction")[:, 0]
    color = np.where(is_held, ink(legend.HELD, GRIP_OPACITY), rolling) * wheels.is_grounded[:, 0]
    radii = wheels.forward * wheels.radius, wheels.upright * wheels.radius
    outward = wheels.axle * (wheels.half_width * wheels.read("strut.side"))
    sketch.add(TREAD, color, wheels.hub, *radii, outward)
    sketch.add(SIDEWALL, color, wheels.hub, *radii, outward)


def _draw_wheels(sketch: Sketch, wheels: DrawnWheels) -> None:
    angle, radius = wheels.pose.spin[wheels.shown, None], wheels.radius
    cosine, sine = np.cos(angle) * radius, np.sin(angle) * radius
    spoke = wheels.forward * cosine - wheels.upright * sine
    quarter = wheels.forward * sine + wheels.upright * cosine
    outward = wheels.axle * (wheels.half_width * wheels.read("strut.side"))
    along = wheels.axle * radius
    sketch.add(OUTLINE, ink(legend.OUTLINE), wheels.hub, spoke, quarter, outward, along)
    color, pen, face = ink(legend.SPIN), quarter * THIN, wheels.hub + outward
    sketch.add(ROD, color, face, spoke, pen, along * THIN)
    sketch.add(ROD, color, face + spoke, -2 * outward, pen, spoke * THIN)


def _draw_anti_roll(sketch: Sketch, wheels: DrawnWheels) -> None:
    """A bar between the wheels' resting places, with an arm to each hub."""
    rows, shown, pose = wheels.tires.rows, wheels.shown, wheels.pose
    left = np.flatnonzero(rows.partner)
    right = left + rows.partner[left]
    is_shown = np.zeros(len(pose.length), bool)
    is_shown[shown] = True
    stiffness, damping = rows.arb_stiffness, rows.arb_damping
    has_bar = stiffness[left] * stiffness[right] + damping[left] * damping[right] > 0.0
    kept = has_bar & (is_shown[left] | is_shown[right])
    ends, count = np.concatenate([left[kept], right[kept]]), np.count_nonzero(kept)
    spring, radius = rows.spring, rows.wheel.radius[ends, None]
    sag = pose.length - spring.max_length * (1.0 - spring.target_position)
    axes = pose.rotation[wheels.tires.group[ends]] * radius[:, None]
    across, forward, up = axes[:, 0], axes[:, 1], axes[:, 2]
    elbows = pose.hub[ends] + pose.up[ends] * sag[ends, None] - forward * BAR_ARM
    elbows -= across * (BAR_INSET * rows.strut.side[ends, None])
    color, bar = ink(legend.ANTI_ROLL), elbows[count:] - elbows[:count]
    sketch.add(ROD, color, elbows, pose.hub[ends] - elbows, up * THIN, across * THIN)
    sketch.add(ROD, color, elbows[:count], bar, up[:count] * THICK, forward[:count] * THICK)


def _draw_forces(sketch: Sketch, wheels: DrawnWheels) -> None:
    static_load = wheels.read("static_load") + TINY
    scale = wheels.radius * STATIC_LOAD_LENGTH * wheels.is_grounded
    for entry, force, direction in (
        (legend.LOAD, "load", "patch.normal"),
        (legend.LONGITUDINAL, "longitudinal_force", "patch.forward"),
        (legend.LATERAL, "lateral_force", "patch.side"),
    ):
        loads = (wheels.read(force) / static_load).clip(-LONGEST_FORCE, LONGEST_FORCE)
        vector = wheels.read(direction) * (loads * scale)
        _arrow(sketch, ink(entry), wheels.force_point, vector, wheels.radius * BOLD)


def _draw_deflection(sketch: Sketch, wheels: DrawnWheels) -> None:
    """The part of each sidewall that would lie under the ground."""
    normal, radius = wheels.read("patch.normal"), wheels.radius
    depth = wheels.read("tire_deflection") * wheels.read("patch.cosine") * wheels.is_grounded
    depth = np.minimum(depth, radius)
    ahead = units(crosses(normal, wheels.axle))
    down = crosses(ahead, wheels.axle)
    middle, half_chord = wheels.hub + down * (radius - depth), np.sqrt(depth * (2 * radius - depth))
    for side in (-1, 1):
        face = middle + wheels.axle * (side * wheels.half_width)
        sketch.add(SEGMENT, ink(legend.DEFLECTION), face, ahead * half_chord, down * depth)


def _draw_suspension(sketch: Sketch, wheels: DrawnWheels) -> None:
    travel = wheels.up * -wheels.read("spring.max_length")
    forward, along = wheels.forward * wheels.radius, wheels.axle * wheels.radius
    color, top = ink(legend.TRAVEL), wheels.top
    pens = wheels.up * (wheels.radius * THIN), along * THIN
    sketch.add(ROD, color, top, travel, forward * THICK, along * THICK)
    for end in (top, top + travel):
        sketch.add(DISC, color, end, travel, forward * STOP_SIZE, along * STOP_SIZE)
        sketch.add(ROD, color, end - forward * STOP_SIZE, forward * (2 * STOP_SIZE), *pens)
    rest = top + travel * (1.0 - wheels.read("spring.target_position"))
    sketch.add(ROD, ink(legend.REST), rest - forward * REST_SIZE, forward * (2 * REST_SIZE), *pens)
    _ball(sketch, color, wheels, wheels.hub, wheels.radius * HUB_SIZE)
    _draw_deflection(sketch, wheels)


def _draw_contacts(sketch: Sketch, wheels: DrawnWheels) -> None:
    color = ink(legend.CONTACT)
    for contact in ("contact", "second_contact"):
        size = wheels.radius * (wheels.is_grounded & (wheels.read(f"{contact}.share") > 0.0))
        point = wheels.read(f"{contact}.point") + wheels.contact_shift
        normal = wheels.read(f"{contact}.normal") * size
        ahead = crosses(normal, wheels.axle) * CONTACT_SIZE
        sketch.add(DISC, color, point, normal, ahead, wheels.axle * (size * CONTACT_SIZE))
        _arrow(sketch, color, point, normal * NORMAL_LENGTH, size * THIN)


def _draw_force_points(sketch: Sketch, wheels: DrawnWheels) -> None:
    size = wheels.radius * wheels.is_grounded * FORCE_POINT_SIZE
    _ball(sketch, ink(legend.FORCE_POINT), wheels, wheels.force_point, size)


def _draw_body(sketch: Sketch, wheels: DrawnWheels) -> None:
    groups, firsts = np.unique(wheels.tires.group[wheels.shown], return_index=True)
    center, radius = wheels.pose.center[groups], wheels.radius[firsts]
    travel = wheels.groups.state.velocity[groups] * VELOCITY_TIME
    _arrow(sketch, ink(legend.VELOCITY), center, travel, radius * THICK)
    axes = (wheels.pose.rotation[groups] * radius[:, None]).swapaxes(0, 1)
    color = ink(legend.CENTER_OF_MASS)
    sketch.add(BALL, color, center, *axes * CENTER_SIZE)
    for turn in range(3):
        axis, first, second = axes[turn], axes[turn - 1], axes[turn - 2]
        sketch.add(ROD, color, center - axis * 0.5, axis, first * THIN, second * THIN)


PAINTERS: dict[str, Callable[[Sketch, DrawnWheels], None]] = {
    "cast": _draw_cast,
    "grip": _draw_grip,
    "wheels": _draw_wheels,
    "anti_roll": _draw_anti_roll,
    "body": _draw_body,
    "forces": _draw_forces,
    "suspension": _draw_suspension,
    "contacts": _draw_contacts,
    "force_points": _draw_force_points,
}
"""From the back to the front."""
