"""Cross sections of a ribbon: how a tire marks the ground now, and the quad between two."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.scene.marks import treads
from physics.scene.marks.buffer import VERTEX
from physics.scene.tires import Tires, hardness, have_soil
from physics.visuals.arrays import Floats, dots

LIFT = 0.01  # m above the ground
LONGEST_QUAD = 1.5  # m
STRAIGHT = math.cos(math.radians(2.5))  # a quad that bent more would cut the corner visibly
STRENGTH_STEP = 0.12  # the most that strength changes within a quad that has been stretched
STEEPEST_STEP = 0.2  # rise over run; a contact that leaves its plane faster has met a ledge
HIGHEST_STEP = 0.04  # m; a contact that leaves its plane by more has met a ledge too
CRAWL = 0.3  # m/s; slower, the ribbon lies along the wheel rather than along its path

FAINTEST = 0.02  # the least opacity that is worth a quad
SMEARING_SKID = 0.8  # a tire that slides more leaves no tread
RUT_OPACITY, SMEAR_OPACITY = 0.5, 0.25  # on the softest ground; a full skid adds the second
RUBBER_OPACITY, CLEAT_OPACITY = 0.8, 0.22  # on dry asphalt
RUBBER_COLOR = np.array((0.04, 0.04, 0.045))
RUT_SHADE = np.array((0.3, 0.33, 0.46))  # a rut is in shadow, and lit by the sky
CROWNED_WIDTH = 0.6  # the fraction of a round tread's width that touches

# A cross section of a ribbon is a row of floats, so that it is copied in one step.
POINT, NORMAL, ACROSS, COLOR = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 13)
STRENGTH, WIDTH, DISTANCE, PATTERN, SECTION_SIZE = range(12, 17)
SIDES = np.array((-0.5, 0.5))


def _firmness(surfaces: NDArray[Any]) -> Sequence[ArrayLike]:
    return hardness(surfaces), np.sqrt(surfaces["softness"]), ~have_soil(surfaces)


def _inks(surfaces: NDArray[Any]) -> Sequence[ArrayLike]:
    """The pattern that a rolling tire leaves, and the mark's red, green and blue."""
    is_soft = surfaces["softness"] > 0.0
    colors = np.where(is_soft[:, None], surfaces["color"] ** 2 * RUT_SHADE, RUBBER_COLOR)
    return treads.RUT * is_soft, *colors.T


def strengths(tires: Tires, skid: Floats, marks_soil: bool) -> Floats:
    """Hard ground takes rubber from a sliding tire. Soft ground gives way under a rolling one."""
    hard, soft, has_no_soil = tires.of_surfaces(_firmness)
    rubber = hard * np.maximum(RUBBER_OPACITY * skid, CLEAT_OPACITY * tires.is_tracked)
    strength: Floats = (rubber + soft * (RUT_OPACITY + SMEAR_OPACITY * skid)) * tires.pressure()
    strength *= (strength > FAINTEST) & tires.leaves_trace
    return strength if marks_soil else strength * has_no_soil


def cross_sections(tires: Tires, skid: Floats, strength: Floats) -> Floats:
    rows, inks = tires.rows, tires.of_surfaces(_inks)
    patch, contact, size = rows.patch, rows.contact, rows.wheel
    ahead = rows.longitudinal_speed + np.copysign(CRAWL, rows.longitudinal_speed)
    drift = np.arctan2(rows.lateral_speed, ahead)[:, None]
    sections = np.empty((len(tires.is_wheel), SECTION_SIZE))
    sections[:, POINT], sections[:, NORMAL] = tires.surface_points(), contact.normal
    sections[:, ACROSS] = patch.side * np.cos(drift) - patch.forward * np.sin(drift)
    sections[:, COLOR.start : STRENGTH] = inks[1:].T
    sections[:, STRENGTH] = np.minimum(strength, 1.0)
    sections[:, WIDTH] = size.width * np.where(size.crown_radius > 0.0, CROWNED_WIDTH, 1.0)
    imprint = np.where(tires.is_tracked, treads.CLEATS, inks[0])
    sections[:, PATTERN] = np.where(skid < SMEARING_SKID, imprint, treads.RUBBER)
    return sections


def can_join(tip: Floats, new: Floats, reach: Floats) -> NDArray[np.bool_]:
    """Whether a ribbon goes on from `tip` to `new`, with no gap, ledge or teleport between."""
    step = new[:, POINT] - tip[:, POINT]
    length = np.sqrt(dots(step, step))
    rise = np.minimum(abs(dots(step, tip[:, NORMAL])), abs(dots(step, new[:, NORMAL])))
    is_level = rise <= np.minimum(STEEPEST_STEP * length, HIGHEST_STEP)
    is_joined: NDArray[np.bool_] = (tip[:, STRENGTH] > 0.0) & (length < reach) & is_level
    return is_joined


def can_stretch(tail: Floats, tip: Floats, new: Floats) -> NDArray[np.bool_]:
    """Whether one quad from `tail` to `new` would look the same as two that meet at `tip`."""
    span, step = tip[:, POINT] - tail[:, POINT], new[:, POINT] - tip[:, POINT]
    turn = np.minimum(dots(tail[:, NORMAL], new[:, NORMAL]), dots(tail[:, ACROSS], new[:, ACROSS]))
    is_even: NDArray[np.bool_] = (
        (turn > STRAIGHT)
        & (dots(span, step) > 0.0)
        & (abs(dots(step, tail[:, NORMAL])) < 0.5 * LIFT)
        & (new[:, DISTANCE] - tail[:, DISTANCE] < LONGEST_QUAD)
        & (abs(new[:, STRENGTH] - tail[:, STRENGTH]) < STRENGTH_STEP)
        & (new[:, PATTERN] == tail[:, PATTERN])
    )
    return is_even


def quads_between(tails: Floats, tips: Floats) -> NDArray[Any]:
    """Vertices as (quad, end, side)."""
    ends = np.concatenate([tails, tips], axis=1).reshape(-1, 2, 1, SECTION_SIZE)
    quads = np.empty((len(tails), 2, 2), VERTEX)
    sideways = ends[..., ACROSS] * (ends[..., WIDTH] * SIDES)[..., None]
    quads["vertex"] = ends[..., POINT] + ends[..., NORMAL] * LIFT + sideways
    quads["color"] = ends[..., COLOR] * 255
    quads["texcoord"][..., 0] = (ends[:, 1:, :, PATTERN] + (SIDES + 0.5)) / treads.COLUMNS
    repeats = ends[..., DISTANCE] / (treads.PITCH * ends[..., WIDTH])
    quads["texcoord"][..., 1] = repeats - np.floor(repeats[:, :1])
    return quads
