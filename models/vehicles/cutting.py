"""Cuts outlines out of a body, and lays patches such as lamps and seams onto its curved skin."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from models.mesh import Flags, Floats, Mesh, Paint, area_vectors, merge, unit

View = Literal["side", "front", "rear", "top"]

# The two axes that an outline is drawn in, and the direction toward the viewer.
VIEWS = {
    "side": ([1, 2], (1, 0, 0)),
    "front": ([0, 2], (0, 1, 0)),
    "rear": ([0, 2], (0, -1, 0)),
    "top": ([0, 1], (0, 0, 1)),
}
LAYER = 0.003  # m between patches: enough for the depth buffer at 80 m
GRAZING = 0.12  # the cosine below which a face is too edge-on to take a patch
SEAM_WIDTH = 0.012  # m


def rectangle(left: float, right: float, low: float, high: float) -> Floats:
    return np.array([(left, low), (right, low), (right, high), (left, high)])


def circle(first: float, second: float, radius: float, sides: int = 12) -> Floats:
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    return np.column_stack([first + radius * np.cos(turn), second + radius * np.sin(turn)])


class Skin:
    """A body and the patches on it. Outlines are convex: (y, z) on the side, (x, y) on the top,
    and (x, z) on the front and the rear."""

    def __init__(self, body: Mesh) -> None:
        self._parts = [body]
        self._corners = _corner_rows(body)
        self._facing = unit(area_vectors(body.corners()))
        self._low, self._high = body.corners().min(axis=1), body.corners().max(axis=1)

    def patch(self, view: View, outline: ArrayLike, paint: Paint, layer: int = 1) -> None:
        """A higher `layer` lies over a lower one."""
        axes, toward = VIEWS[view]
        points = np.asarray(outline, dtype=np.float64)
        near = _overlaps(self._low[:, axes], self._high[:, axes], points)
        corners = self._corners[near & (self._facing @ toward > GRAZING)]
        for normal, offset in _edges(points):
            corners, _ = _split(corners, corners[:, :, axes] @ normal - offset)
        corners[:, :, :3] += corners[:, :, 3:6] * (LAYER * layer)
        self._parts.append(_mesh(corners).painted(paint))

    def seam(
        self,
        view: View,
        line: Sequence[tuple[float, float]],
        paint: Paint,
        width: float = SEAM_WIDTH,
        layer: int = 1,
    ) -> None:
        points = np.array(line)
        for start, end in pairwise(points):
            aside = unit(end - start)[::-1] * (width / 2, -width / 2)
            self.patch(view, [start - aside, start + aside, end + aside, end - aside], paint, layer)

    def mesh(self) -> Mesh:
        return merge(self._parts).welded()


def without(body: Mesh, outline: Floats, beyond_x: float) -> Mesh:
    """The body less what is inside a convex (y, z) outline and right of `beyond_x`."""
    places = body.corners()
    low, high = places.min(axis=1), places.max(axis=1)
    near = _overlaps(low[:, 1:], high[:, 1:], outline) & (high[:, 0] > beyond_x)
    corners = _corner_rows(body.only(near))
    corners, inboard = _split(corners, corners[:, :, 0] - beyond_x)
    kept = [inboard]
    for normal, offset in _edges(outline):
        corners, outside = _split(corners, corners[:, :, 1:3] @ normal - offset)
        kept.append(outside)
    return body.only(~near) + _mesh(np.concatenate(kept))


def right_half(body: Mesh) -> Mesh:
    corners = _corner_rows(body)
    return _mesh(_split(corners, corners[:, :, 0] - 1e-9)[0])


def _overlaps(low: Floats, high: Floats, outline: Floats) -> Flags:
    return np.asarray(((high > outline.min(axis=0)) & (low < outline.max(axis=0))).all(axis=1))


def _edges(outline: Floats) -> list[tuple[Floats, float]]:
    """Each edge's inward normal, and its offset along that."""
    normals = (np.roll(outline, -1, axis=0) - outline)[:, ::-1] * (-1, 1)
    normals *= np.sign((normals * (outline.mean(axis=0) - outline)).sum())
    return list(zip(normals, (normals * outline).sum(axis=1), strict=True))


def _split(corners: Floats, distances: Floats) -> tuple[Floats, Floats]:
    """The parts of triangles on the positive and the negative side of a plane."""
    is_ahead = distances >= 0
    count = is_ahead.sum(axis=1)
    crossed = np.flatnonzero(count % 3)
    # One corner is alone on its side. It keeps a triangle, and the other two a quadrilateral.
    tip_is_ahead = count[crossed] == 1
    lone = (is_ahead[crossed] == tip_is_ahead[:, None]).argmax(axis=1)
    pick = crossed[:, None], (lone[:, None] + np.arange(3)) % 3
    whole, away = corners[pick], distances[pick][:, :, None]
    cuts = whole[:, :1] + (whole[:, 1:] - whole[:, :1]) * away[:, :1] / (away[:, :1] - away[:, 1:])
    pieces = np.concatenate([whole, cuts], axis=1)[:, [[0, 3, 4], [3, 1, 2], [3, 2, 4]]]
    goes_ahead = tip_is_ahead[:, None] == np.array([True, False, False])
    return (
        np.concatenate([corners[count == 3], pieces[goes_ahead]]),
        np.concatenate([corners[count == 0], pieces[~goes_ahead]]),
    )


def _corner_rows(mesh: Mesh) -> Floats:
    """(triangles, 3, position + normal + paint), all of which a cut interpolates."""
    return np.hstack([mesh.vertices, mesh.normals, mesh.paints])[mesh.triangles]


def _mesh(corners: Floats) -> Mesh:
    rows = corners.reshape(-1, corners.shape[-1])
    return Mesh(rows[:, :3], unit(rows[:, 3:6]), rows[:, 6:], np.arange(len(rows)).reshape(-1, 3))
