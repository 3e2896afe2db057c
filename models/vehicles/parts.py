"""A blueprint's drawn parts as nodes, built or imported once and then copied for each vehicle."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from models.mesh import Mesh
from models.vehicles import running_gear
from models.vehicles.belt import TrackParts, wrapped_belt
from models.vehicles.dimensions import Dimensions, Tire, roof_eye
from models.vehicles.lod import LodProxy, body_caster, lod_proxy, tire_caster, wheel_lod
from models.vehicles.model import Model, Pivoted, WheelMeshes
from models.vehicles.rider import rider, seated
from models.vehicles.road_wheels import road_wheel, sprocket
from models.vehicles.styles import build_model
from models.vehicles.wheels import WheelStyle, wheel
from physics.blueprint import Blueprint
from physics.core.errors import InputError
from physics.core.files import Table
from physics.core.vectors import Vec3

PLAIN_WHEEL = WheelStyle(0.65, 5, 0.3)  # for a hub at which an imported model has none


class ModelFile(NamedTuple):
    """A preset's `[model]` table."""

    path: Path
    saved_at: int  # so that a file that was saved again is read again
    forward: str
    scale: float
    wheels: tuple[str, ...]


class WheelNodes(NamedTuple):
    rotating: NodePath
    non_rotating: NodePath | None = None
    caster: NodePath | None = None  # casts the shadow in their place


@dataclass(frozen=True, eq=False)
class Parts:
    """In the preset's frame. Copies of a node share its Geoms."""

    dimensions: Dimensions
    body: NodePath
    wheels: list[WheelNodes]
    eye: Vec3
    beams: list[NodePath] = field(default_factory=list)
    moving: dict[str, NodePath] = field(default_factory=dict)  # each at its pivot, by its name
    caster: NodePath | None = None  # casts the body's shadow in its place
    lod_proxy: LodProxy | None = None  # for the body, the wheels, the beams and the handlebar
    tracks: list[TrackParts] = field(default_factory=list)


def parts_of(blueprint: Blueprint, color: Vec3 | None = None) -> Parts:
    """The same object for all blueprints that look the same. `color` replaces the look's own."""
    dimensions = Dimensions.of(blueprint)
    try:
        if blueprint.model:
            return _imported(dimensions, _model_file(blueprint.model))
        return _built(replace(dimensions, color=color) if color else dimensions)
    except InputError as error:
        raise InputError(f"{blueprint.path}: {error}") from None


def _model_file(table: Table) -> ModelFile:
    path = Path(table["file"])
    saved_at = path.stat().st_mtime_ns if path.is_file() else 0
    forward, scale = table.get("forward", "+Z"), float(table.get("scale", 1.0))
    return ModelFile(path, saved_at, forward, scale, tuple(table.get("wheels", ())))


@lru_cache(maxsize=32)
def _built(dimensions: Dimensions) -> Parts:
    model, tires = build_model(dimensions), dimensions.tires
    body = model.body + model.fittings
    if dimensions.hitch:
        body += running_gear.hitch(dimensions.hitch, dimensions)
    wheels = model.wheels
    if dimensions.belt_ends:
        wheels = [road_wheel(tire.radius, tire.width, dimensions.matte_paint) for tire in tires]
    bar, width = model.handlebar, float(np.ptp(body.vertices[:, 0]))
    return Parts(
        dimensions,
        _node(body, "body"),
        [_wheel_nodes(tire, meshes) for tire, meshes in zip(tires, wheels, strict=True)],
        model.eye,
        beams=[
            _node(running_gear.axle_beam(tires[beam.right], beam.is_driven), "beam")
            for beam in dimensions.beams
        ],
        moving=_moving_nodes(model, dimensions),
        caster=None if model.rider else _node(body_caster(body), "caster"),
        lod_proxy=lod_proxy(body + bar.mesh.moved(*bar.pivot) if bar else body, width, tires),
        tracks=_tracks(tires, *dimensions.belt_ends) if dimensions.belt_ends else [],
    )


def _tracks(tires: tuple[Tire, ...], idler: Vec3, drive: Vec3) -> list[TrackParts]:
    ends, (hub, radius, width, _) = np.array([idler, drive]) @ (0, 1, 1j), tires[-1]
    return [
        TrackParts(
            side,
            wrapped_belt(ends, x, radius, width),
            {f"{side} idler": radius, f"{side} sprocket": radius},
        )
        for side, x in (("left", -hub.x), ("right", hub.x))
    ]


def _wheel_nodes(tire: Tire, meshes: WheelMeshes) -> WheelNodes:
    is_left = tire.hub.x < 0
    return WheelNodes(
        wheel_lod(_sided(meshes.rotating, "tire", is_left), tire),
        _sided(meshes.non_rotating, "brake", is_left) if meshes.non_rotating else None,
        # Light shines through the spokes of a wheel that stands alone.
        _node(tire_caster(tire), "caster") if tire.hub.x else None,
    )


@lru_cache(maxsize=16)
def _sided(right_side: Mesh, name: str, is_left: bool) -> NodePath:
    return _node(right_side.mirrored() if is_left else right_side, name)


def _moving_nodes(model: Model, dimensions: Dimensions) -> dict[str, NodePath]:
    moving = {"turret": model.turret, "handlebar": model.handlebar, "swingarm": model.swingarm}
    if model.rider:
        moving["rider"] = Pivoted(model.rider, Vec3(0.0, 0.0, 0.0))
    if coupler := dimensions.coupler:
        top = Vec3(0.0, 0.0, coupler.position.z)
        moving["legs"] = Pivoted(running_gear.legs(coupler, dimensions), top)
    if dimensions.belt_ends:
        moving |= _end_wheels(dimensions, *dimensions.belt_ends)
    return {name: _node(part.mesh, name, part.pivot) for name, part in moving.items() if part}


def _end_wheels(dimensions: Dimensions, idler: Vec3, drive: Vec3) -> dict[str, Pivoted]:
    tire, paint = dimensions.tires[-1], dimensions.matte_paint
    ends = {
        "idler": (road_wheel(tire.radius, tire.width, paint).rotating, idler),
        "sprocket": (sprocket(tire.radius, tire.width, paint), drive),
    }
    parts = {}
    for name, (mesh, place) in ends.items():
        parts[f"right {name}"] = Pivoted(mesh, place._replace(x=tire.hub.x))
        parts[f"left {name}"] = Pivoted(mesh.mirrored(), place._replace(x=-tire.hub.x))
    return parts


@lru_cache(maxsize=4)
def _imported(dimensions: Dimensions, file: ModelFile) -> Parts:
    # The importer takes a while to load, and most games never need it.
    from models.vehicles.imported import load_vehicle_model

    tires, bounds = dimensions.tires, dimensions.bounds
    hubs = [tire.hub for tire in tires]
    parts = dimensions.belt_ends is not None, dimensions.has_turret
    model = load_vehicle_model(file.path, hubs, file.forward, file.scale, file.wheels, *parts)
    wheels = []
    for tire, found in zip(tires, model.wheels, strict=True):
        if found:
            # A preset may have been given other tires since it was imported.
            size = tire.radius / found.radius
            found.rotating.set_scale(tire.width / found.width, size, size)
            wheels.append(WheelNodes(found.rotating, found.non_rotating))
        else:
            mesh = wheel(tire.radius, tire.width, PLAIN_WHEEL).rotating
            wheels.append(WheelNodes(_sided(mesh, "tire", tire.hub.x < 0)))
    eye = roof_eye(bounds.low, bounds.high)
    moving = model.moving | ({"handlebar": model.fork} if model.fork else {})
    if dimensions.has_rider and model.riding_position:
        moving["rider"] = _node(rider(dimensions.paint, seated(model.riding_position)), "rider")
    return Parts(
        dimensions,
        model.body,
        wheels,
        eye,
        moving=moving,
        lod_proxy=model.lod_proxy,
        tracks=model.tracks,
    )


def _node(mesh: Mesh, name: str, position: tuple[float, float, float] = (0, 0, 0)) -> NodePath:
    node = NodePath(mesh.node(name))
    node.set_pos(*position)
    return node
