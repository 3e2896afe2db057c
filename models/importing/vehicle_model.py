"""Builds an imported vehicle for drawing, with each wheel split from the body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import NodePath

from models.importing.drawing import Painter
from models.importing.geometry import Geometry, moved_points, transform
from models.importing.gltf.container import reading
from models.importing.gltf.materials import Material
from models.importing.vehicle.discs import Disc
from models.importing.vehicle.fork import find_fork
from models.importing.vehicle.frame import named_forward, preset_frame
from models.importing.vehicle.lamps import wired
from models.importing.vehicle.opening import open_model
from models.importing.vehicle.perch import find_perch
from models.importing.vehicle.pieces import Surface
from models.importing.vehicle.wheel_finder import Anatomy
from models.importing.vehicle.wheel_parts import Wheel
from models.mesh import Floats, Integers, area_vectors, merge, unit
from models.vehicles.rider import Perch
from models.vehicles.stand_ins import NEAR_CELL, StandIn, stand_in, thinned

LIGHT_MODEL = 5000  # triangles, about as many as a stand-in has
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
    perch: Perch | None  # a two-wheeler's, unless it was modeled with a rider
    stand_in: StandIn | None  # unless the model is light enough already


def load_vehicle_model(
    file: Path, hubs: ArrayLike, forward: str, scale: float, wheels: Sequence[str] = ()
) -> VehicleModel:
    """Loads what a preset's `[model]` table names, for wheels at `hubs` in the preset's frame."""
    anatomy, images = open_model(file, wheels)
    with reading(file):
        frame = preset_frame(anatomy.stance, named_forward(anatomy.stance, forward), scale)
    painter, cutter = Painter(images), _Cutter(anatomy.surface)
    centers, steers = moved_points(anatomy.stance.hubs, frame), find_fork(anatomy, frame)
    places = np.asarray(hubs, float).reshape(-1, 3)
    built: list[WheelModel | None] = [None] * len(places)
    body: list[Integers] = [np.flatnonzero(anatomy.body & ~steers)]
    for wheel, center in zip(anatomy.wheels, centers, strict=True):
        slot = int(np.linalg.norm(places - center, axis=1).argmin())
        if built[slot] is None:
            built[slot] = _wheel_model(wheel, frame, scale, painter, cutter)
        else:  # the preset has fewer wheels than the model
            body += [wheel.rotating, wheel.non_rotating]
    fork = None
    if steers.any():
        hub = centers[centers[:, 1].argmax()]
        about_hub = transform(frame[:3, :3], frame[:3, 3] - hub)
        fork = painter.draw("fork", cutter.cut(np.flatnonzero(steers), about_hub))
        fork.set_pos(*hub)
    perch = None
    if len(centers) == 2:
        points = moved_points(anatomy.body_samples.points, frame)
        perch = find_perch(points, anatomy.stance.wheelbase * scale)
    drawn = painter.draw("body", cutter.cut(np.concatenate(body), frame))
    return VehicleModel(drawn, built, fork, perch, _stand_in(anatomy, frame, painter, cutter))


def _wheel_model(
    wheel: Wheel, frame: Floats, scale: float, painter: Painter, cutter: "_Cutter"
) -> WheelModel:
    matrix = _hub_frame(wheel.disc, frame)
    shapes = [list(cutter.cut(own, matrix)) for own in (wheel.rotating, wheel.non_rotating)]
    if _is_inside_out([geometry for geometry, _ in shapes[0]]):
        shapes = [[(part.inside_out(), material) for part, material in own] for own in shapes]
    return WheelModel(
        painter.draw("rotating", shapes[0]),
        painter.draw("non_rotating", shapes[1]),
        wheel.disc.radius * scale,
        wheel.disc.tire_width * scale,
    )


def _stand_in(
    anatomy: Anatomy, frame: Floats, painter: Painter, cutter: "_Cutter"
) -> StandIn | None:
    shown = np.concatenate([np.flatnonzero(anatomy.body), *(w.rotating for w in anatomy.wheels)])
    if len(shown) <= LIGHT_MODEL:
        return None
    shapes = list(cutter.cut(shown, frame))
    width = 2 * max(float(np.abs(geometry.positions[:, 0]).max()) for geometry, _ in shapes)
    meshes = []
    for geometry, material in shapes:  # thinned first, as paint takes far more memory than places
        positions, kept = thinned(geometry.positions, geometry.triangles, NEAR_CELL * width)
        meshes.append(painter.painted(replace(geometry, positions=positions).only(kept), material))
    whole = merge(meshes)
    return stand_in(whole, width) if len(whole.triangles) else None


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
        looks = {own: wired(own) for own in {part.material for part in surface.parts}}
        self._materials = [looks[part.material] for part in surface.parts]
        self._placed = [part.placed() for part in surface.parts]
        self._starts = np.cumsum([0] + [len(geometry.triangles) for geometry in self._placed])

    def cut(self, triangles: Integers, matrix: Floats) -> Iterator[tuple[Geometry, Material]]:
        triangles = np.sort(triangles)
        bounds = np.searchsorted(triangles, self._starts)
        for index in np.flatnonzero(np.diff(bounds)):
            own = triangles[bounds[index] : bounds[index + 1]] - self._starts[index]
            yield self._placed[index].only(own).moved(matrix), self._materials[index]
