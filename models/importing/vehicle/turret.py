"""Finds a turret, its pivot and the direction of its gun.

Seen from above, a turret is a compact plateau on a deck, with a thin gun reaching out of it. A
morphological opening of the body's height map removes the gun and aerials, and leaves the plateau.
Coordinates here are lateral, longitudinal and up, from the ground.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.importing.filters import dilated, without_peaks
from models.importing.geometry import moved_points
from models.importing.labels import label_cells
from models.importing.vehicle.frame import preset_frame
from models.importing.vehicle.outlines import HeightMap
from models.importing.vehicle.segmentation import Segmentation
from models.mesh import Flags, Floats, unit

_TURRET_WORDS = {"turret", "turm", "tourelle", "torreta"}
_GUN_WORDS = {"gun", "cannon"}
_CELLS = 28  # across the vehicle
_OPENINGS = (10, 7)  # cells; the first removes twin guns, and the second spares a small turret
_MIN_RISE = 0.07  # of a turret over its deck, in vehicle widths
_MAX_LENGTH = 0.75  # of a turret, over its hull's
_MAX_ASPECT = 2.2  # a turret's length over its width
_MIN_GUN_REACH = 1.35  # from the pivot, over the distance that holds most of the turret
_MAX_GUN_WIDTH = 0.3  # over that reach; twin barrels count as one
_SAMPLES = 12_000


@dataclass(frozen=True, eq=False)
class Turret:
    """In the file's axes and units."""

    triangles: Flags
    pivot: Floats
    gun: Floats | None  # its level direction
    core: Floats  # points on it, without the gun and aerials
    is_named: bool
    is_cut_out: bool  # whether it was connected to the hull


class _Plateau(NamedTuple):
    grid: HeightMap
    footprint: Flags  # for each cell
    reach: Flags  # the footprint with the gun, and a margin
    deck: float  # the height round it
    rise: float  # of its top, over the deck


def find_turret(segments: Segmentation) -> Turret | None:
    """The parts that are called a turret, or else a plateau that has a gun."""
    mesh, layout = segments.mesh, segments.layout
    if not len(segments.body_samples.points):
        return None
    frame = preset_frame(layout, layout.longitudinal, 1.0)
    points = moved_points(mesh.points, frame)
    triangles, is_cut_out = _plateau_triangles(segments, points, frame)
    named = segments.body & mesh.hinted(_TURRET_WORDS)[mesh.part_of_triangle]
    is_named = bool(0 < mesh.areas[named].sum() < 0.6 * mesh.areas[segments.body].sum())
    if is_named:
        # Its gun and hatches may be separate nodes with other names.
        if is_cut_out or mesh.areas[named & triangles].sum() < 0.5 * mesh.areas[named].sum():
            is_above = points[mesh.triangles[:, 0], 2] > points[mesh.triangles[named], 2].min()
            triangles = segments.body & is_above & mesh.hinted(_GUN_WORDS)[mesh.part_of_triangle]
        triangles, is_cut_out = triangles | named, False
    samples = moved_points(mesh.sample(triangles, _SAMPLES).points, frame)
    if not len(samples):
        return None
    core = _core(samples)
    pivot = _pivot(segments, triangles, core, frame)
    gun = _gun_direction(samples[:, :2] - pivot[:2])
    if gun is None and not is_named:
        return None
    to_file = np.asarray(np.linalg.inv(frame))
    direction = None if gun is None else gun @ layout.axes[:2]
    pivot, core = moved_points(pivot, to_file), moved_points(core, to_file)
    return Turret(triangles, pivot, direction, core, is_named, is_cut_out)


def _find_plateau(samples: Floats, width: float, opening: int) -> _Plateau | None:
    """The highest plateau of a body that is `width` wide, if it has a turret's proportions."""
    grid = HeightMap(samples, width / _CELLS)
    opened = without_peaks(grid.heights, opening)
    is_hull, summit = opened > 0, np.unravel_index(opened.argmax(), opened.shape)
    if not is_hull.any():
        return None

    def region_above(heights: Floats, level: float) -> Flags:
        labels = label_cells(heights > level)
        return np.asarray((labels == labels[summit]) & (labels > 0))

    upper = region_above(opened, (np.median(opened[is_hull]) + opened[summit]) / 2)
    ring = _grown(upper, 5) & ~_grown(upper, 2) & is_hull
    if not ring.any():
        return None
    deck = float(np.percentile(opened[ring], 70))  # the ring's lower cells are on the fenders
    rise = float(opened[summit]) - deck
    footprint = region_above(opened, deck + 0.3 * rise)
    if rise < _MIN_RISE * width or not _is_compact(footprint, is_hull):
        return None
    reach = _grown(region_above(grid.heights, deck + 0.3 * rise), 3)
    return _Plateau(grid, footprint, reach, deck, rise)


def _plateau_triangles(segments: Segmentation, points: Floats, frame: Floats) -> tuple[Flags, bool]:
    """The triangles of a plateau and its fittings, and whether they had to be cut from the hull."""
    mesh, components, layout = segments.mesh, segments.components, segments.layout
    samples = moved_points(segments.body_samples.points, frame)
    width = float(np.ptp(layout.hubs @ layout.lateral)) + layout.wheels[0].width
    plateaus = (_find_plateau(samples, width, opening) for opening in _OPENINGS)
    if not (plateau := next(filter(None, plateaus), None)):
        return np.zeros_like(segments.body), False
    grid, footprint, reach, deck, rise = plateau
    lows, highs = components.bounds(points)
    middles, in_reach = (lows + highs) / 2, reach[grid.cells(points)]
    stands = (middles[:, 2] > deck) | (highs[:, 2] > deck + 0.5 * rise)
    stands &= footprint[grid.cells(middles)] & (np.bincount(components.of_point, ~in_reach) == 0)
    # A gun or a basket hangs over the deck, whereas stowage lies on it or on other stowage.
    owners = components.of_triangle[segments.body_samples.triangles]
    hangs = (lows[:, 2] > deck) & reach[grid.cells(middles)]
    for _ in range(2):
        beneath = grid.heights_of(samples[~(stands | hangs)[owners]])[grid.cells(middles)]
        hangs &= (lows[:, 2] > beneath + 0.03 * rise) | (lows[:, 2] > deck + 0.5 * rise)
    triangles = segments.body & (stands | hangs)[components.of_triangle]
    is_upper = footprint[grid.cells(samples)] & (samples[:, 2] > deck + 0.3 * rise)
    if (stands | hangs)[owners[is_upper]].sum() > 0.6 * is_upper.sum():
        return triangles, False
    is_raised = (points[:, 2] > deck + 0.15 * rise)[mesh.triangles].any(axis=1)
    is_joined = (lows[:, 2] < deck - 0.1 * rise)[components.of_triangle]
    cut = segments.body & is_joined & is_raised & in_reach[mesh.triangles].all(axis=1)
    return triangles | cut, True


def _grown(region: Flags, cells: int) -> Flags:
    return dilated(region, 2 * cells + 1)


def _is_compact(plateau: Flags, hull: Flags) -> bool:
    width, length = (plateau.any(axis=axis).sum() for axis in (1, 0))
    return bool(0 < length < min(_MAX_LENGTH * hull.any(axis=0).sum(), _MAX_ASPECT * width))


def _core(samples: Floats) -> Floats:
    """The samples that are not on thin parts, or all of them if it has only thin parts."""
    size = np.ptp(np.percentile(samples[:, :2], [15, 85], axis=0), axis=0).min()
    grid = HeightMap(samples, max(size / 24, 1e-9))
    opened = dilated(without_peaks(grid.heights, 12), 5)
    core: Floats = samples[samples[:, 2] <= opened[grid.cells(samples)] + grid.cell]
    return core if 4 * len(core) > len(samples) else samples


def _pivot(segments: Segmentation, triangles: Flags, core: Floats, frame: Floats) -> Floats:
    """The origin of the turret's node if it has one of its own, or else the middle of its base."""
    base = core[core[:, 2] <= core[:, 2].min() + 0.08 * np.ptp(core[:, 2])]
    pivot: Floats = (base.min(axis=0) + base.max(axis=0)) / 2
    mesh = segments.mesh
    own, hull = (
        mesh.parts[np.bincount(mesh.part_of_triangle, mesh.areas * chosen).argmax()].node.matrix
        for chosen in (triangles, segments.body & ~triangles)
    )
    origin = moved_points(own[:3, 3], frame)
    is_near = (np.abs(origin - pivot) < 0.3 * np.ptp(core, axis=0))[:2].all()
    if is_near and not np.allclose(own[:3, 3], hull[:3, 3]):
        pivot[:2] = origin[:2]
    return pivot


def _gun_direction(offsets: Floats) -> Floats | None:
    """From points on a turret as seen from above, relative to its pivot. None if it has no gun."""
    distances = np.linalg.norm(offsets, axis=1)
    reach, bulk = distances.max(), np.percentile(distances, 75)
    if reach <= _MIN_GUN_REACH * bulk:
        return None
    barrel = offsets[distances > max(0.7 * reach, 1.2 * bulk)]
    direction = unit(barrel.mean(axis=0))
    length, width = np.ptp(barrel @ direction), np.ptp(barrel @ (direction[1], -direction[0]))
    if width > _MAX_GUN_WIDTH * reach:
        return None
    if length > 3 * width:  # its own axis is then better, as it may be mounted off center
        axis = np.linalg.eigh(np.cov(barrel.T))[1][:, 1]
        direction = axis * np.sign(axis @ direction)
    return direction
