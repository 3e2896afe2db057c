"""A track's belt: links laid round its wheels, in a Geom that is rewritten as they move."""

import numpy as np
from numpy.typing import NDArray
from panda3d.core import BoundingBox, Geom, NodePath

from models.mesh import Mesh, Paint, merge
from models.primitives import box

Places = NDArray[np.complex128]  # y + i z, so that a product turns a link

THICKNESS = 0.17  # of the radius, which is to the belt's outside
PITCH = 0.5  # radii from link to link
MAX_LINKS = 200
WRAP = np.linspace(0, 1, 7)  # of its turn round a wheel, at which the path has a point
LINK = Paint("#55524d", gloss=0.35, metal=0.3)
PAD = Paint("#2a2a2b")


def belt_path(hubs: Places, radius: float) -> Places:
    """A closed line at `radius` outside hubs that run rearward below and forward above."""
    runs = np.concatenate([hubs[1:], hubs[:1]]) - hubs
    outward = 1j * runs / np.maximum(np.abs(runs), 1e-9)
    arriving = np.concatenate([outward[-1:], outward[:-1]])
    turn = np.angle(outward * arriving.conj())[:, None]
    # The belt wraps a wheel that pushes it out. At one that has risen it only kinks.
    wrapped = np.where(turn < 0, turn * WRAP, turn / 2)
    points = (hubs[:, None] + radius * arriving[:, None] * np.exp(1j * wrapped)).ravel()
    return np.append(points, points[0])


class Belt:
    """`hubs` are those of the idler, the road wheels from the front, and the sprocket."""

    def __init__(self, hubs: Places, x: float, radius: float, width: float) -> None:
        thickness = THICKNESS * radius
        self._radius = radius - thickness / 2
        length = float(np.abs(np.diff(belt_path(hubs, self._radius))).sum())
        count = min(round(length / (PITCH * radius)), MAX_LINKS)
        self._pitch, self._numbers = length / count, np.arange(count)
        plate = box((width, 0.9 * self._pitch, thickness / 2), LINK, (x, 0, -thickness / 4))
        pad = box((0.8 * width, 0.5 * self._pitch, thickness / 2), PAD, (x, 0, thickness / 4))
        link = plate + pad.only(pad.face_normals()[:, 2] > -0.5)
        self._link, self._poses = _linear_link(link), np.ones((count, 5), np.float32)
        self._geoms = merge([link] * count).node("belt")
        self._geoms.modify_geom(0).modify_vertex_data().set_usage_hint(Geom.UH_dynamic)
        # Fixed bounds, with room for any travel, spare Panda3D a pass over the vertices each frame.
        room = 4 * radius
        bounds = BoundingBox(
            (x - width, hubs.real.min() - room, hubs.imag.min() - room),
            (x + width, hubs.real.max() + room, hubs.imag.max() + room),
        )
        self._geoms.modify_geom(0).set_bounds(bounds)
        self.node: NodePath = NodePath(self._geoms)
        self.lay(hubs, 0.0)

    def lay(self, hubs: Places, distance: float) -> None:
        """Lays the links as they are when the belt has run `distance`."""
        path = belt_path(hubs, self._radius)
        along = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(path)))])
        # The path's length changes with the suspension. Counting from the middle of the ground
        # run puts that change into the top run, so links on the ground stand still.
        start, length = along[len(hubs) // 2 * len(WRAP)], along[-1]
        joints = start + (self._numbers + distance / self._pitch % 1) * (
            length / len(self._numbers)
        )
        rear = np.interp(joints % length, along, path)
        chords = np.concatenate([rear[1:], rear[:1]]) - rear
        heading, middle = chords / np.maximum(np.abs(chords), 1e-9), rear + chords / 2
        self._poses[:, :4] = np.column_stack([heading, middle]).view(np.float64)
        data = self._geoms.modify_geom(0).modify_vertex_data().modify_array(0)
        rows = np.frombuffer(memoryview(data).cast("B"), np.float32)  # type: ignore[arg-type]
        np.matmul(self._poses, self._link, out=rows.reshape(len(rear), -1))


def _linear_link(link: Mesh) -> NDArray[np.float32]:
    """A link's vertex rows are linear in its pose: (cosine, sine, y, z, 1) times this matrix."""
    rows = np.hstack([link.vertices, link.normals, link.paints])
    terms = np.zeros((5, *rows.shape), np.float32)
    ys, zs = [1, 4], [2, 5]  # the columns that turn
    terms[0][:, ys + zs] = rows[:, ys + zs]
    terms[1][:, ys], terms[1][:, zs] = -rows[:, zs], rows[:, ys]
    terms[2][:, 1] = terms[3][:, 2] = 1.0
    terms[4] = rows - terms[0]
    return terms.reshape(5, -1)
