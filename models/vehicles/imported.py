"""Builds an imported vehicle for drawing, with its moving parts split from the body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import NodePath

from models.convex import convex_polygon
from models.importing.drawing import Painter
from models.importing.geometry import Geometry, moved_points, transform
from models.importing.gltf.container import reading
from models.importing.gltf.materials import Material
from models.importing.gltf.textures import Images
from models.importing.vehicle.colors import sample_colors
from models.importing.vehicle.components import SceneMesh
from models.importing.vehicle.cylinders import Cylinder
from models.importing.vehicle.fork import find_fork
from models.importing.vehicle.frame import named_forward, preset_frame
from models.importing.vehicle.lamps import with_lamp_switch
from models.importing.vehicle.loading import load_model
from models.importing.vehicle.rig import rig_vehicle
from models.importing.vehicle.segmentation import Segmentation
from models.importing.vehicle.tracks import Track
from models.importing.vehicle.wheel_parts import Wheel
from models.mesh import DISPLAY_GAMMA, Floats, Integers, Paint, area_vectors, merge, unit
from models.vehicles.belt import PITCH, BeltShape, TrackParts, skinned_path
from models.vehicles.lod import NEAR_CELL, LodProxy, lod_proxy, thinned
from models.vehicles.rider import RidingPosition
from models.vehicles.riding_position import find_riding_position

LIGHT_MODEL = 5000  # triangles, about as many as an LOD proxy has
_MIN_BELT_THICKNESS = 0.12  # of the wheel radius, for a belt that was modeled as a ribbon
_INWARD_FRACTION = 0.2  # of the volume; a cartoon's outline faces inward on purpose, and has less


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
    riding_position: RidingPosition | None  # a two-wheeler's, unless it was modeled with a rider
    lod_proxy: LodProxy | None  # unless the model is light enough already
    moving: dict[str, NodePath]  # the turret and the rollers, each at its pivot
    tracks: list[TrackParts]


def load_vehicle_model(
    file: Path,
    hubs: ArrayLike,
    forward: str,
    scale: float,
    wheels: Sequence[str] = (),
    has_tracks: bool = False,
    has_turret: bool = False,
) -> VehicleModel:
    """Loads what a preset's `[model]` table names, for wheels at `hubs` in the preset's frame."""
    segments, images = load_model(file, wheels)
    with reading(file):
        rig = rig_vehicle(segments, has_tracks, has_turret)
        segments = rig.segments
        frame = preset_frame(segments.layout, named_forward(segments.layout, forward), scale)
    painter, submeshes = Painter(images), _Submeshes(segments.mesh)
    centers, steers = moved_points(segments.layout.hubs, frame), find_fork(segments, frame)
    places = np.asarray(hubs, float).reshape(-1, 3)
    built: list[WheelModel | None] = [None] * len(places)
    body: list[Integers] = [np.flatnonzero(segments.body & ~steers)]
    for wheel, center in zip(segments.wheels, centers, strict=True):
        slot = int(np.linalg.norm(places - center, axis=1).argmin())
        if built[slot] is None:
            built[slot] = _wheel_model(wheel, frame, scale, painter, submeshes)
        else:  # the preset has fewer wheels than the model
            body += [wheel.rotating, wheel.non_rotating]
    fork, moving, tracks = None, {}, []
    if steers.any():
        hub = centers[centers[:, 1].argmax()]
        fork = _pivoted("fork", np.flatnonzero(steers), frame, hub, painter, submeshes)
    if rig.turret:
        triangles = np.flatnonzero(rig.turret.triangles)
        pivot = moved_points(rig.turret.pivot, frame)
        straight = rig.turret_frame(frame)
        moving["turret"] = _pivoted("turret", triangles, straight, pivot, painter, submeshes)
    for track in rig.tracks:
        outline = moved_points(track.outline, frame)
        side, radii = "right" if outline[0, 0] > 0 else "left", {}
        for number, roller in enumerate(track.rollers):
            name, hub = f"{side} roller {number}", moved_points(roller.cylinder.center, frame)
            moving[name] = _pivoted(name, roller.rotating, frame, hub, painter, submeshes)
            radii[name] = (roller.cylinder.radius + track.thickness / 2) * scale
            body.append(roller.non_rotating)
        belt = None
        if len(track.triangles):
            belt = _belt(track, outline, scale, places, _belt_color(segments.mesh, track, images))
        tracks.append(TrackParts(side, belt, radii))
    riding_position = None
    if len(centers) == 2:
        points = moved_points(segments.body_samples.points, frame)
        riding_position = find_riding_position(points, segments.layout.wheelbase * scale)
    drawn = painter.draw("body", submeshes.extract(np.concatenate(body), frame))
    distant = _lod_proxy(segments, frame, painter, submeshes)
    return VehicleModel(drawn, built, fork, riding_position, distant, moving, tracks)


def _pivoted(
    name: str,
    triangles: Integers,
    frame: Floats,
    pivot: Floats,
    painter: Painter,
    submeshes: "_Submeshes",
) -> NodePath:
    """A node that is in its place on the body, and turns about `pivot`."""
    about_pivot = transform(frame[:3, :3], frame[:3, 3] - pivot)
    node = painter.draw(name, submeshes.extract(triangles, about_pivot))
    node.set_pos(*pivot)
    return node


def _belt(track: Track, outline: Floats, scale: float, hubs: Floats, color: Floats) -> BeltShape:
    """Moving links to replace a modeled belt, with its outline, size and color."""
    x = float(outline[0, 0])
    rest = np.asarray(hubs[hubs[:, 0] * x > 0] @ (0, 1, 1j), complex)
    radius = float(rest.imag.mean())
    thickness = max(track.thickness * scale, _MIN_BELT_THICKNESS * radius)
    profile = convex_polygon(outline[:, 1:])
    link, pad = (Paint(tuple(shade * color), gloss=0.2) for shade in (1.0, 0.65))
    path = skinned_path(profile, thickness, rest)
    return BeltShape(path, x, track.width * scale, thickness, PITCH * radius, link, pad)


def _belt_color(mesh: SceneMesh, track: Track, images: Images) -> Floats:
    """The mean, as sRGB."""
    chosen = np.zeros(len(mesh.triangles), bool)
    chosen[track.triangles] = True
    colors, _ = sample_colors(mesh, mesh.sample(chosen, 500), images)
    return np.asarray(np.clip(colors.mean(axis=0), 0, 1) ** (1 / DISPLAY_GAMMA))


def _wheel_model(
    wheel: Wheel, frame: Floats, scale: float, painter: Painter, submeshes: "_Submeshes"
) -> WheelModel:
    matrix = _hub_frame(wheel.cylinder, frame)
    shapes = [list(submeshes.extract(own, matrix)) for own in (wheel.rotating, wheel.non_rotating)]
    if _is_inside_out([geometry for geometry, _ in shapes[0]]):
        shapes = [[(part.inside_out(), material) for part, material in own] for own in shapes]
    return WheelModel(
        painter.draw("rotating", shapes[0]),
        painter.draw("non_rotating", shapes[1]),
        wheel.cylinder.radius * scale,
        wheel.cylinder.tire_width * scale,
    )


def _lod_proxy(
    segments: Segmentation, frame: Floats, painter: Painter, submeshes: "_Submeshes"
) -> LodProxy | None:
    shown = np.concatenate([np.flatnonzero(segments.body), *(w.rotating for w in segments.wheels)])
    if len(shown) <= LIGHT_MODEL:
        return None
    shapes = list(submeshes.extract(shown, frame))
    width = 2 * max(float(np.abs(geometry.positions[:, 0]).max()) for geometry, _ in shapes)
    meshes = []
    for geometry, material in shapes:  # decimated first, because colors take the most memory
        positions, kept = thinned(geometry.positions, geometry.triangles, NEAR_CELL * width)
        meshes.append(painter.painted(replace(geometry, positions=positions).only(kept), material))
    whole = merge(meshes)
    return lod_proxy(whole, width) if len(whole.triangles) else None


def _hub_frame(cylinder: Cylinder, frame: Floats) -> Floats:
    """The matrix that centers a wheel, and takes out the steer and camber it was modeled with."""
    axle = unit(frame[:3, :3] @ cylinder.axis)
    axle *= np.sign(axle[0])
    ahead = unit(np.cross((0.0, 0.0, 1.0), axle))
    linear = np.array([axle, ahead, np.cross(axle, ahead)]) @ frame[:3, :3]
    return transform(linear, -linear @ cylinder.center)


def _is_inside_out(wheel: list[Geometry]) -> bool:
    """Whether a centered wheel has a negative signed volume, as after a bad mirroring."""
    corners = np.concatenate([np.empty((0, 3, 3)), *(g.positions[g.triangles] for g in wheel)])
    volumes = (area_vectors(corners) * corners[:, 0]).sum(axis=1)
    return bool(volumes.sum() < -_INWARD_FRACTION * np.abs(volumes).sum())


class _Submeshes:
    """Extracts triangles of the scene mesh with their parts' materials and attributes."""

    def __init__(self, mesh: SceneMesh) -> None:
        looks = {own: with_lamp_switch(own) for own in {part.material for part in mesh.parts}}
        self._materials = [looks[part.material] for part in mesh.parts]
        self._placed = [part.placed() for part in mesh.parts]
        self._starts = np.cumsum([0] + [len(geometry.triangles) for geometry in self._placed])

    def extract(self, triangles: Integers, matrix: Floats) -> Iterator[tuple[Geometry, Material]]:
        triangles = np.sort(triangles)
        bounds = np.searchsorted(triangles, self._starts)
        for index in np.flatnonzero(np.diff(bounds)):
            own = triangles[bounds[index] : bounds[index + 1]] - self._starts[index]
            yield self._placed[index].only(own).moved(matrix), self._materials[index]
