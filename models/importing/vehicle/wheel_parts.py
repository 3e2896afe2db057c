"""Sorts the pieces around a wheel into those that spin, those that only steer, and the body's."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from models.importing.naming import node_words, words
from models.importing.vehicle.discs import Disc, plane_across
from models.importing.vehicle.pieces import Pieces, connect
from models.mesh import Flags, Floats, Integers

# Lengths here are in wheel radii.
_HUB_REACH = 0.35  # how far a hub, a cap or a caliper stands out beside its tire
_CENTERED = 0.04  # from the axis to the centroid of what turns about it
_FARTHEST_TREAD = 1.8  # a tire made of separate blocks may reach this far around its rim
_SMALLEST_CALIPER = 0.25
_CALIPER_RING = (0.15, 0.8)  # it grips the disc, between the hub and the tire
_FEWEST_TREAD_BLOCKS = 8
_BRAKE_WORDS = {"caliper", "calipers", "calliper", "callipers"}


@dataclass(frozen=True, eq=False)
class Wheel:
    """A fitted wheel, and which of the surface's triangles are its own."""

    disc: Disc
    rotating: Integers
    non_rotating: Integers


def gather_wheels(tires: list[Disc], pieces: Pieces) -> tuple[list[Wheel], Flags]:
    """The wheels, and which triangles are left for the body."""
    in_a_wheel = np.zeros(pieces.count, bool)
    for tire in tires:
        along, aside = tire.locate(pieces.centroids)
        in_a_wheel |= (np.abs(along) < _reach(tire)) & (aside < tire.radius)
    has_own_node = ~np.isin(pieces.nodes, pieces.nodes[~in_a_wheel])
    free = np.ones(len(pieces.of_triangle), bool)
    wheels = []
    _, nearest_tire = KDTree([tire.center for tire in tires]).query(pieces.centroids)
    for index, tire in enumerate(tires):
        wheel = _gather_wheel(tire, pieces, has_own_node, is_nearest=nearest_tire == index)
        # Where two wheels are close, what lies between them goes to the first.
        own = [triangles[free[triangles]] for triangles in (wheel.rotating, wheel.non_rotating)]
        free[np.concatenate(own)] = False
        wheels.append(Wheel(wheel.disc, *own))
    return wheels, free


def _reach(tire: Disc) -> float:
    return tire.width / 2 + _HUB_REACH * tire.radius


def _gather_wheel(tire: Disc, pieces: Pieces, has_own_node: Flags, is_nearest: Flags) -> Wheel:
    near, reaches = _pieces_around(tire, pieces, is_nearest)
    offsets = (pieces.centroids[near] - tire.center) @ plane_across(tire.axis).T / tire.radius
    aside = np.linalg.norm(offsets, axis=1)
    copies = _copies_around_axis(offsets, pieces.areas[near])
    is_tread = copies >= _FEWEST_TREAD_BLOCKS
    scale = max(1.0, reaches[is_tread].max(initial=0.0))
    inside = reaches < 1.03 * scale
    balanced = (aside < _CENTERED) | (copies > 1)

    in_ring = (aside > _CALIPER_RING[0] * scale) & (aside < _CALIPER_RING[1] * scale)
    is_large = pieces.sizes[near] > _SMALLEST_CALIPER * scale * tire.radius
    is_caliper = inside & ((~balanced & in_ring & is_large) | _named_calipers(pieces, near))
    is_caliper |= inside & ~balanced & _within(pieces, near, near[is_caliper])
    # What is left off center is the wheel's valve or lettering, or else the frame's rim brake.
    spins = inside & ~is_caliper & (balanced | has_own_node[near] | _is_decal(tire, pieces, near))

    def triangles(chosen: Flags) -> list[Integers]:
        return [np.empty(0, np.intp), *(pieces.triangles(piece) for piece in near[chosen])]

    rotating = triangles(spins) + [_tire_triangles(tire, pieces, piece) for piece in tire.pieces]
    disc = replace(tire, radius=tire.radius * scale)
    return Wheel(disc, np.concatenate(rotating), np.concatenate(triangles(is_caliper)))


def _pieces_around(tire: Disc, pieces: Pieces, is_nearest: Flags) -> tuple[Integers, Floats]:
    """The other pieces within a wheel's reach, and how many radii from its axis each extends."""
    half_width = _reach(tire)
    farthest = _FARTHEST_TREAD * tire.radius
    along, aside = tire.locate(pieces.centroids)
    likely = (np.abs(along) < half_width) & (aside < farthest)
    likely &= is_nearest | (aside < tire.radius)  # the tread blocks of a close neighbor are its own
    likely &= pieces.sizes < 4 * np.hypot(farthest, half_width)
    likely[list(tire.pieces)] = False
    chosen = likely[pieces.of_point]
    along, aside = tire.locate(pieces.surface.points[chosen])
    reaches = np.zeros(pieces.count)
    np.maximum.at(
        reaches, pieces.of_point[chosen], np.where(abs(along) < half_width, aside, np.inf)
    )
    near = np.flatnonzero(likely & (reaches < farthest))
    return near, reaches[near] / tire.radius


def _copies_around_axis(offsets: Floats, areas: Floats) -> Integers:
    """For spokes, nuts and tread blocks, how many alike are spaced around the axis; else 1."""
    distances = np.linalg.norm(offsets, axis=1)
    families = np.zeros(len(areas), np.intp)
    for measure, tolerance in ((distances, 0.02), (np.log(areas + 1e-300), 0.1)):
        order = np.lexsort((measure, families))
        alike = (np.diff(families[order]) == 0) & (np.diff(measure[order]) < tolerance)
        families = connect(len(areas), np.column_stack([order[:-1], order[1:]])[alike]).astype(int)
    counts = np.bincount(families)
    imbalance = np.hypot(*(np.bincount(families, offset) for offset in offsets.T))
    is_even = imbalance < 0.15 * np.bincount(families, distances)
    return np.where(is_even, counts, 1)[families]


def _named_calipers(pieces: Pieces, near: Integers) -> Flags:
    parts = pieces.surface.parts
    named = [
        index
        for index in np.unique(pieces.parts[near])
        if _BRAKE_WORDS & (node_words(parts[index]) | words(parts[index].material.name))
    ]
    return np.isin(pieces.parts[near], named)


def _within(pieces: Pieces, near: Integers, hosts: Integers) -> Flags:
    """Which pieces sit on one of the largest `hosts`, as a caliper's bolts and badge do."""
    hosts = hosts[np.argsort(-pieces.sizes[hosts])[:8]]
    margins = 0.1 * pieces.sizes[hosts, None]
    centroids = pieces.centroids[near, None]
    lows, highs = pieces.lows[hosts] - margins, pieces.highs[hosts] + margins
    inside = (centroids > lows) & (centroids < highs)
    return np.asarray(np.any(inside.all(axis=2), axis=1))


def _is_decal(tire: Disc, pieces: Pieces, near: Integers) -> Flags:
    """Which pieces lie flat on a sidewall."""
    thickness = (pieces.highs[near] - pieces.lows[near]) @ np.abs(tire.axis)
    along = np.abs(tire.locate(pieces.centroids[near])[0])
    is_at_side = np.abs(along - tire.width / 2) < 0.04 * tire.radius
    return np.asarray((thickness < 0.02 * tire.radius) & is_at_side)


def _tire_triangles(tire: Disc, pieces: Pieces, piece: int) -> Integers:
    """The share of a piece that is this wheel. The rest may be an axle or a whole body."""
    along, aside = tire.locate(pieces.corners(piece))
    beside = np.abs(along) - tire.width / 2
    inside = (beside < _HUB_REACH * tire.radius) & (aside < 1.03 * tire.radius)
    if not inside.all():
        inside &= (beside < 0.05 * tire.radius) | (aside < 0.5 * tire.radius)
    return pieces.triangles(piece)[inside.all(axis=1)]
