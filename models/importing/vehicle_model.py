"""Builds an imported vehicle for drawing, with each wheel split from the body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import NodePath

from models.importing.drawing import Painter
from models.importing.geometry import Geometry, transform
from models.importing.gltf.container import reading
from models.importing.gltf.materials import Material
from models.importing.vehicle.discs import Disc
from models.importing.vehicle.fork import find_fork
from models.importing.vehicle.frame import named_forward, preset_frame
from models.importing.vehicle.opening import open_model
from models.importing.vehicle.pieces import Surface
from models.mesh import Floats, Integers, area_vectors, unit
from presets.errors import InputError

_LARGEST_SCALE = 1e12
_INWARD_SHARE = 0.2  # of the volume; a cartoon's outline faces inward on purpose, and has less


@dataclass(frozen=True)
class WheelModel:
    """Both nodes are centered on the hub with the axle along X, and suit their own side."""

    rotating: NodePath
    non_rotating: NodePath
    radius: float
    width: float


@dataclass(frozen=True)
class VehicleModel:
    body: NodePath  # in the preset's frame
    wheels: list[WheelModel | None]  # for each hub that was asked for
    fork: NodePath | None  # a two-wheeler's, at its front hub


def load_vehicle_model(
    file: Path, hubs: ArrayLike, forward: str, scale: float, wheels: Sequence[str] = ()
) -> VehicleModel:
    """Loads what a preset's `[model]` table names, for wheels at `hubs` in the preset's frame."""
    if not isinstance(scale, int | float) or not 0 < scale < _LARGEST_SCALE:
        raise InputError(f"model.scale must be a positive number, not {scale!r}.")
    if not isinstance(wheels, list | tuple) or not all(isinstance(name, str) for name in wheels):
        raise InputError(f'model.wheels must be a list of names, as in ["tire*"], not {wheels!r}.')
    anatomy, images = open_model(file, wheels)
    with reading(file):
        frame = preset_frame(anatomy.stance, named_forward(anatomy.stance, forward), scale)
    painter, cutter = Painter(images), _Cutter(anatomy.surface)
    places = np.asarray(hubs, float).reshape(-1, 3)
    centers = np.array([w.disc.center for w in anatomy.wheels]) @ frame[:3, :3].T + frame[:3, 3]
    built: list[WheelModel | None] = [None] * len(places)
    steers, fork = find_fork(anatomy, frame), None
    if steers.any():
        hub = centers[centers[:, 1].argmax()]
        about_hub = transform(frame[:3, :3], frame[:3, 3] - hub)
        fork = painter.draw("fork", cutter.cut(np.flatnonzero(steers), about_hub))
        fork.set_pos(*hub)
    body: list[Integers] = [np.flatnonzero(anatomy.body & ~steers)]
    for wheel, center in zip(anatomy.wheels, centers, strict=True):
        slot = int(np.linalg.norm(places - center, axis=1).argmin())
        if built[slot] is not None:  # the preset has fewer wheels than the model
            body += [wheel.rotating, wheel.non_rotating]
            continue
        matrix = _hub_frame(wheel.disc, frame)
        shapes = [list(cutter.cut(own, matrix)) for own in (wheel.rotating, wheel.non_rotating)]
        if _is_inside_out([geometry for geometry, _ in shapes[0]]):
            shapes = [[(part.inside_out(), material) for part, material in own] for own in shapes]
        built[slot] = WheelModel(
            painter.draw("rotating", shapes[0]),
            painter.draw("non_rotating", shapes[1]),
            wheel.disc.radius * scale,
            wheel.disc.tire_width * scale,
        )
    drawn = painter.draw("body", cutter.cut(np.concatenate(body), frame))
    return VehicleModel(drawn, built, fork)


def _hub_frame(disc: Disc, frame: Floats) -> Floats:
    """The matrix that centers a wheel, and takes out the steer and camber it was modeled with."""
    axle = unit(frame[:3, :3] @ disc.axis)
    axle *= np.sign(axle[0])
    ahead = unit(np.cross((0.0, 0.0, 1.0), axle))
    linear = np.array([axle, ahead, np.cross(axle, ahead)]) @ frame[:3, :3]
    return transform(linear, -linear @ disc.center)


def _is_inside_out(wheel: list[Geometry]) -> bool:
    """Whether a centered wheel faces inward, as one does whose mirroring was baked carelessly."""
    corners = np.concatenate([np.empty((0, 3, 3)), *(g.positions[g.triangles] for g in wheel)])
    volumes = (area_vectors(corners) * corners[:, 0]).sum(axis=1)
    return bool(volumes.sum() < -_INWARD_SHARE * np.abs(volumes).sum())


class _Cutter:
    """Takes triangles of the whole surface back to the parts that give them their looks."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._placed = [part.placed() for part in surface.parts]
        self._starts = np.cumsum([0] + [len(geometry.triangles) for geometry in self._placed])

    def cut(self, triangles: Integers, matrix: Floats) -> Iterator[tuple[Geometry, Material]]:
        triangles = np.sort(triangles)
        bounds = np.searchsorted(triangles, self._starts)
        for index in np.flatnonzero(np.diff(bounds)):
            own = triangles[bounds[index] : bounds[index + 1]] - self._starts[index]
            yield self._placed[index].only(own).moved(matrix), self._surface.parts[index].material
