"""Finds wheels that are connected to the body, as in a 3D scan.

The model is sliced just above the ground, and a circle is fitted to each region under the slice.
"""

from collections.abc import Iterator

import numpy as np

from models.convex import convex_polygon
from models.importing.labels import label_components
from models.importing.vehicle.components import Components
from models.importing.vehicle.cylinders import Cylinder
from models.mesh import Floats

_SLICE_HEIGHTS = np.geomspace(0.3, 0.02, 9)  # fractions of the model's height
_MAX_CONTACT_REGIONS = 64
_MIN_ARC_POINTS = 5  # any three lie on a circle, and so do the corners of a chamfered box
_ARC_TOLERANCE = 0.03  # of the radius


def find_fused_cylinders(components: Components) -> Iterator[tuple[Floats, list[Cylinder]]]:
    """For +Y and +Z as up, the cylinders from the slice that yields the most."""
    points = components.mesh.points
    for vertical in (1, 2):
        up = np.eye(3)[vertical]
        level = points - np.outer(points[:, vertical], up)
        along = np.linalg.eigh(np.cov(level.T, bias=True))[1][:, 2]
        if np.abs(along).max() > 0.995:
            along = np.rint(along)
        frame = np.array([np.cross(along, up), along, up])
        local = points @ frame.T
        heights = local[:, 2].min() + _SLICE_HEIGHTS * np.ptp(local[:, 2])
        yield (
            up,
            max(
                (_cylinders_below(components, local, frame, height) for height in heights), key=len
            ),
        )


def _cylinders_below(
    components: Components, local: Floats, frame: Floats, height: float
) -> list[Cylinder]:
    triangles = components.mesh.triangles
    edges = np.concatenate([triangles[:, :2], triangles[:, 1:], triangles[:, ::2]])
    is_low = local[:, 2] < height
    edges = np.concatenate([edges[is_low[edges].all(axis=1)], components.welds])
    low = np.flatnonzero(is_low)
    labels = label_components(len(local), edges)[low]
    names, sizes = np.unique(labels, return_counts=True)
    cylinders = []
    for label in names[np.argsort(-sizes)[:_MAX_CONTACT_REGIONS]]:
        members = low[labels == label]
        if (circle := _fit_arc(local[members, 1:], height)) is not None:
            middle, radius = circle
            left, right = local[members, 0].min(), local[members, 0].max()
            center = np.array([(left + right) / 2, *middle]) @ frame
            component = int(components.of_point[members[0]])
            cylinders.append(Cylinder(center, frame[0], radius, float(right - left), (component,)))
    return sorted(cylinders, key=lambda cylinder: -cylinder.radius)


def _fit_arc(points: Floats, height: float) -> tuple[Floats, float] | None:
    """A least-squares circle (Kåsa's method) through a region's side outline, if it is an arc."""
    outline = convex_polygon(points)
    if len(outline) < _MIN_ARC_POINTS:
        return None
    # The two ends of the cut are on the arc, but other points along the cut may not be.
    ends = outline[[outline[:, 0].argmin(), outline[:, 0].argmax()]]
    arc = outline[outline[:, 1] <= ends[:, 1].max()]
    if len(arc) < _MIN_ARC_POINTS:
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
