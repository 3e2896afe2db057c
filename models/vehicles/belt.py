"""A track's belt: links laid round its wheels, in a Geom that is rewritten as they move."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import BoundingBox, Geom, NodePath

from models.mesh import Floats, Mesh, Paint, merge
from models.primitives import box

Places = NDArray[np.complex128]  # y + i z, so that a product turns a link

THICKNESS = 0.17  # of the radius, which is to the belt's outside
PITCH = 0.5  # radii from link to link
MAX_LINKS = 200
WRAP = np.linspace(0, 1, 7)  # of its turn round a wheel, at which the path has a point
OUTLINE_POINTS = 160  # on the path of a belt that was modeled
LINK = Paint("#55524d", gloss=0.35, metal=0.3)
PAD = Paint("#2a2a2b")


class BeltShape(NamedTuple):
    """`path` takes the road wheels' hubs, from the front, to the belt's closed center line.

    That line starts in the middle of the ground run, and runs rearward from there.
    """

    path: Callable[[Places], Places]
    x: float
    width: float
    thickness: float
    pitch: float
    link: Paint = LINK
    pad: Paint = PAD


class TrackParts(NamedTuple):
    side: str  # left or right
    belt: BeltShape | None
    rollers: dict[str, float]  # the moving parts that it spins, by name, and their radii


def wrapped_belt(ends: Places, x: float, radius: float, width: float) -> BeltShape:
    """A belt round the road wheels and two `ends`, the idler and the sprocket, of one radius."""

    def path(hubs: Places) -> Places:
        hubs = np.concatenate([ends[:1], hubs, ends[1:]])
        points = belt_path(hubs, radius * (1 - THICKNESS / 2))
        return _closed(points, start=len(hubs) // 2 * len(WRAP))

    return BeltShape(path, x, width, THICKNESS * radius, PITCH * radius)


def skinned_path(outline: Floats, thickness: float, rest: Places) -> Callable[[Places], Places]:
    """The path of a belt with a modeled `outline` (y, z), whose lower run follows the hubs.

    The outline is convex and counterclockwise, and `rest` has the hubs as they were modeled.
    """
    corners = _closed(np.asarray(outline[::-1] @ (1, 1j), complex), start=0)
    along = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(corners)))])
    points = np.interp(np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False), along, corners)
    tangents = np.roll(points, -1) - np.roll(points, 1)
    points -= 0.5j * thickness * tangents / np.abs(tangents)
    points = _closed(points, start=int(np.abs(points - rest.real.mean()).argmin()))
    # Each point follows the two nearest hubs, fully on the ground and not at all from the height
    # of the belt's nearer end.
    y, z = points.real, points.imag
    end_height = np.where(y > rest.real.mean(), z[y.argmax()], z[y.argmin()])
    fade = np.clip((end_height - z) / np.maximum(end_height - z.min(), thickness), 0, 1)
    weights = np.array([np.interp(-y, -rest.real, own) for own in np.eye(len(rest))]) * fade
    return lambda hubs: points + 1j * ((hubs - rest).imag @ weights)


def _closed(points: Places, start: int) -> Places:
    return np.concatenate([points[start:], points[: start + 1]])


def belt_path(hubs: Places, radius: float) -> Places:
    """A line at `radius` outside hubs that run rearward below and forward above."""
    runs = np.concatenate([hubs[1:], hubs[:1]]) - hubs
    outward = 1j * runs / np.maximum(np.abs(runs), 1e-9)
    arriving = np.concatenate([outward[-1:], outward[:-1]])
    turn = np.angle(outward * arriving.conj())[:, None]
    # The belt wraps a wheel that pushes it out. At one that has risen it only kinks.
    wrapped = np.where(turn < 0, turn * WRAP, turn / 2)
    return np.ravel(hubs[:, None] + radius * arriving[:, None] * np.exp(1j * wrapped))


class Belt:
    """`hubs` are those of the road wheels, from the front."""

    def __init__(self, shape: BeltShape, hubs: Places) -> None:
        x, width, thickness = shape.x, shape.width, shape.thickness
        self._path, path = shape.path, shape.path(hubs)
        length = float(np.abs(np.diff(path)).sum())
        count = min(round(length / shape.pitch), MAX_LINKS)
        self._pitch, self._numbers = length / count, np.arange(count)
        plate = box((width, 0.9 * self._pitch, thickness / 2), shape.link, (x, 0, -thickness / 4))
        pad = box((0.8 * width, 0.5 * self._pitch, thickness / 2), shape.pad, (x, 0, thickness / 4))
        link = plate + pad.only(pad.face_normals()[:, 2] > -0.5)
        self._link, self._poses = _linear_link(link), np.ones((count, 5), np.float32)
        self._geoms = merge([link] * count).node("belt")
        self._geoms.modify_geom(0).modify_vertex_data().set_usage_hint(Geom.UH_dynamic)
        # Fixed bounds, with room for any travel, spare Panda3D a pass over the vertices each frame.
        room = 2 * np.ptp(path.imag)
        bounds = BoundingBox(
            (x - width, path.real.min() - room, path.imag.min() - room),
            (x + width, path.real.max() + room, path.imag.max() + room),
        )
        self._geoms.modify_geom(0).set_bounds(bounds)
        self.node: NodePath = NodePath(self._geoms)
        self.lay(hubs, 0.0)

    def lay(self, hubs: Places, distance: float) -> None:
        """Lays the links as they are when the belt has run `distance`."""
        path = self._path(hubs)
        along = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(path)))])
        # The path's length changes with the suspension. Counting from the middle of the ground
        # run puts that change into the top run, so links on the ground stand still.
        length = along[-1]
        joints = (self._numbers + distance / self._pitch % 1) * (length / len(self._numbers))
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
