"""Finds wheels that are one skin with the body, as in a scan, from the arcs that they stand on."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from models.importing.vehicle.discs import Disc
from models.importing.vehicle.pieces import Pieces, connect
from models.mesh import Floats

_CUTS = np.geomspace(0.3, 0.02, 9)  # heights to cut the feet off at, as shares of the model's
_MOST_FEET = 64
_FEWEST_ARC_POINTS = 5  # any three lie on a circle, and so do the corners of a chamfered box
_ARC_TOLERANCE = 0.03  # of the radius


def find_fused_discs(pieces: Pieces) -> Iterator[tuple[Floats, list[Disc]]]:
    """Each way up to try, with the discs from the cut that shows the most."""
    points = pieces.surface.points
    for vertical in (1, 2):
        up = np.eye(3)[vertical]
        level = points - np.outer(points[:, vertical], up)
        along = np.linalg.eigh(np.cov(level.T, bias=True))[1][:, 2]
        if np.abs(along).max() > 0.995:
            along = np.rint(along)
        frame = np.array([np.cross(along, up), along, up])
        local = points @ frame.T
        heights = local[:, 2].min() + _CUTS * np.ptp(local[:, 2])
        yield up, max((_discs_below(pieces, local, frame, height) for height in heights), key=len)


def _discs_below(pieces: Pieces, local: Floats, frame: Floats, height: float) -> list[Disc]:
    triangles = pieces.surface.triangles
    edges = np.concatenate([triangles[:, :2], triangles[:, 1:], triangles[:, ::2]])
    is_low = local[:, 2] < height
    edges = np.concatenate([edges[is_low[edges].all(axis=1)], pieces.welds])
    low = np.flatnonzero(is_low)
    feet = connect(len(local), edges)[low]
    names, sizes = np.unique(feet, return_counts=True)
    discs = []
    for foot in names[np.argsort(-sizes)[:_MOST_FEET]]:
        members = low[feet == foot]
        if (circle := _fit_arc(local[members, 1:], height)) is not None:
            middle, radius = circle
            left, right = local[members, 0].min(), local[members, 0].max()
            center = np.array([(left + right) / 2, *middle]) @ frame
            piece = int(pieces.of_point[members[0]])
            discs.append(Disc(center, frame[0], radius, float(right - left), (piece,)))
    return sorted(discs, key=lambda disc: -disc.radius)


def _fit_arc(points: Floats, height: float) -> tuple[Floats, float] | None:
    """The circle under a foot seen from the side, if its outline is an arc."""
    try:
        outline = points[ConvexHull(points).vertices]
    except QhullError:
        return None
    # The two ends of the cut are on the arc, but other points along the cut may not be.
    ends = outline[[outline[:, 0].argmin(), outline[:, 0].argmax()]]
    arc = outline[outline[:, 1] <= ends[:, 1].max()]
    if len(arc) < _FEWEST_ARC_POINTS:
        return None
    # |p - c|² = r² is linear in c and in r² - |c|².
    mean = arc.mean(axis=0)
    terms = np.column_stack([2 * (arc - mean), np.ones(len(arc))])
    center = mean + np.linalg.lstsq(terms, ((arc - mean) ** 2).sum(axis=1))[0][:2]
    distances = np.linalg.norm(arc - center, axis=1)
    radius = float(distances.mean())
    is_arc = np.abs(distances - radius).max() < _ARC_TOLERANCE * radius
    is_deep = height - (center[1] - radius) > 0.15 * radius and center[1] > mean[1]
    return (center, radius) if is_arc and is_deep else None
