"""Makes a level from a user's glTF scene or heightmap."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from panda3d.bullet import BulletWorld
from panda3d.core import LVecBase3f, Point3, TransformState, Vec3

from drivekit.level.level import Area, Level
from drivekit.level.nodes import build_nodes
from drivekit.level.shapes import heightfield_shape, mesh_shape
from drivekit.render.looks import cast_no_shadow, draw_as_ground
from models.importing import is_model
from models.importing.drawing import Painter
from models.importing.geometry import Geometry
from models.importing.gltf.container import reading
from models.importing.gltf.scene import read_scene
from models.importing.level.bodies import Body
from models.importing.level.heightmap import Heightmap, read_heightmap
from models.importing.level.open_ground import find_open_ground, ground_under, lowest_ground
from models.importing.level.roads import Ground, RoadMap
from models.importing.level.surfaces import names_of
from models.importing.level.terrain import Start, Terrain, level_frame, sort_scene, tiles
from models.mesh import Floats, Mesh
from models.name_patterns import matches
from models.primitives import box
from models.scenery.palette import GROUND_PAINTS
from physics.core.errors import InputError, check_kind, check_table, checked_names, nearest
from physics.core.fields import checked_flag, checked_number, checked_vector
from physics.core.files import with_home
from physics.core.library import catalog, find, name_key
from physics.surfaces import load_surface

Progress = Callable[[str, float], None]
Report = Callable[[str], None]
Surfaces = str | Path | Mapping[str, str | Path | None]

SCALES = (1e-4, 1e4)  # m per unit or pixel, and m of height
WIDEST = 100_000.0  # m from the origin; there, Bullet's 32-bit numbers are 8 mm apart
SUSPICIOUS_SIZE = 10_000.0  # m; a level this large is more often in centimeters
# Bullet's quantized BVH holds at most 2 million triangles, and smaller shapes let progress show.
MOST_SHAPE_TRIANGLES = 2**18
DRAWN_TRIANGLES = 30_000  # in a patch that is culled as one
DRAWN_CELLS = 128  # the same for a heightmap, along a side
MOST_HEADING = 3600.0  # degrees
PATH_TAG = "path"  # of a body: the names of its node and its ancestors, joined by slashes
HEIGHTMAP_SURFACE = "dirt"
FALL = 15.0  # m below the lowest ground
APRON = 30.0  # m of floor around a level that has no room for a car
SPAWN_DEPTHS = (0.5, 3.0)  # m; a marker may be sunk this far into the ground that it means


@dataclass(frozen=True)
class _Options:
    progress: Progress
    report: Report
    surfaces: dict[str, str | None]  # surface tags, by patterns of names
    separate: list[str]
    find_start: bool


def load_level(
    path: str | Path,
    world: BulletWorld,
    progress: Progress = lambda stage, fraction: None,
    report: Report = lambda note: None,
    scale: float | None = None,
    height: float | None = None,
    *,
    position: Sequence[float] | LVecBase3f = (0, 0, 0),
    heading: float = 0.0,
    surfaces: Surfaces | None = None,
    separate: str | Iterable[str] = (),
    find_start: bool = True,
) -> Level:
    """Adds a file's ground to `world`, with its origin at `position`. A failure adds nothing.

    `progress` is given a stage and the fraction of the load that is done, and `report` anything
    that the user should know. `scale` is meters per unit or pixel, and `height` a heightmap's.
    `surfaces` is one surface for all, or surfaces by patterns of node, mesh and material names.
    The nodes that match `separate` hold their own meshes, so that a game can hide or move them.
    Without `find_start`, as for a tile, the only areas are the file's spawn nodes.
    """
    check_kind("path", path, str, PathLike)
    check_kind("world", world, BulletWorld)
    for name, value in (("scale", scale), ("height", height)):
        if value is not None:
            checked_number(f"A level's {name}", value, SCALES, "")
    place = Point3(*checked_vector("position", position, (-WIDEST, WIDEST), "m"))
    heading = checked_number("heading", heading, (-MOST_HEADING, MOST_HEADING), "degrees")
    patterns, find_start = (
        checked_names("separate", separate),
        checked_flag("find_start", find_start),
    )
    options = _Options(progress, report, _surface_tags(surfaces), patterns, find_start)
    path = with_home(path)
    # In a world of its own, the search for a start meets nothing else.
    level = Level(BulletWorld(), path.stem)
    if not is_model(path):
        progress("Reading the heightmap", 0.0)
        heightmap = read_heightmap(path, scale, height)
        with reading(path):
            _check_reach(max(heightmap.size) / 2)
        _add_heightmap(level, heightmap, options)
    elif height is None:
        _add_scene(level, path, scale or 1.0, options)
    else:
        raise InputError(f"A height is for a heightmap, and {path} is a glTF scene.")
    progress("Ready", 1.0)
    _move_into(world, level, place, heading)
    return level


def _surface_tags(surfaces: Surfaces | None) -> dict[str, str | None]:
    if surfaces is None:
        return {}
    table = {"*": surfaces} if isinstance(surfaces, str | PathLike) else surfaces
    check_table("surfaces", table)
    return {pattern: _surface_tag(surface) for pattern, surface in table.items()}


def _surface_tag(surface: str | Path | None) -> str | None:
    """A known surface's name, or else the full path of its file."""
    if surface is None:
        return None
    load_surface(surface)  # so that a bad one fails now, and not under a wheel
    is_name = isinstance(surface, str) and name_key(surface) in catalog("surfaces")
    return name_key(str(surface)) if is_name else str(find(surface, "surfaces").resolve())


def _report_unused(option: str, patterns: Iterable[str], names: set[str], report: Report) -> None:
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            offer = nearest(pattern, sorted(filter(None, names)))
            report(f"Nothing matches {pattern!r} in `{option}`. {offer}")


def _move_into(world: BulletWorld, level: Level, position: Point3, heading: float) -> None:
    pose = TransformState.make_pos_hpr(position, (heading, 0, 0))
    for body in level.bodies.children:
        level.world.remove(body.node())
        body.set_transform(pose.compose(body.get_transform()))
        world.attach(body.node())
    level.world = world
    level.root.set_transform(pose)
    level.fall_height += position.z
    for index, area in enumerate(level.areas):
        x, y, z = pose.get_mat().xform_point(Point3(*area.position))
        level.areas[index] = Area(area.name, (x, y, z), area.heading + heading)


def _add_scene(level: Level, path: Path, scale: float, options: _Options) -> None:
    progress, report = options.progress, options.report
    scene = read_scene(path, lambda fraction: progress("Reading meshes", 0.15 * fraction))
    with reading(path):
        terrain = sort_scene(scene, scale, options.surfaces, options.separate)
        ground = [each.geometry for each in terrain.grounds]
        if not ground and options.find_start:
            raise InputError("nothing in it is solid")
        bounds = _bounds(ground) if ground else np.zeros((2, 3))
        _check_reach(np.abs(bounds).max())
    if (across := float(np.ptp(bounds, axis=0).max())) > SUSPICIOUS_SIZE and scale == 1:
        report(
            f"The level is {across / 1000:.0f} km across. For centimeters, "
            "pass --level-scale 0.01, or scale=0.01 in Python."
        )
    for name in terrain.skies:
        report(f"{name!r} looks like a sky, so it is left out. The extra `collision` keeps it.")
    if options.surfaces or options.separate:
        names = {name for part in scene.parts for name in names_of(part)}
        _report_unused("surfaces", options.surfaces, names, report)
        _report_unused("separate", options.separate, {node.name for node in scene.nodes}, report)
    roads = RoadMap(scene.images)
    _add_collision(
        level, terrain, roads, lambda done: progress("Building collision", 0.2 + 0.55 * done)
    )
    paths = build_nodes(scene.nodes, level_frame(scale), level.root)
    level.nodes.extend(paths.values())
    painter = Painter(scene.images)
    for number, ((material, owner), geometries) in enumerate(terrain.drawn.items()):
        progress("Building meshes and textures", 0.75 + 0.2 * number / len(terrain.drawn))
        for tile, _ in tiles(geometries, DRAWN_TRIANGLES):
            for part, drawn_as in painter.split_opaque(tile, material):
                node = painter.draw("scenery", [(part, drawn_as)])
                node.reparent_to(level.root)
                if owner:
                    node.wrt_reparent_to(paths[owner])
                if drawn_as.alpha_mode == "BLEND":
                    cast_no_shadow(node)
    for problem in scene.images.problems:
        report(problem)
    progress("Finding a place to start", 0.95)
    starts = _grounded(level.world, terrain.starts, report)
    _finish(level, starts, terrain, roads, options)


def _check_reach(reach: float) -> None:
    if reach > WIDEST:
        raise InputError(
            f"it reaches over {WIDEST / 1000:g} km from its origin; give it a smaller scale"
        )


def _add_collision(
    level: Level, terrain: Terrain, roads: RoadMap, progress: Callable[[float], None]
) -> None:
    total = sum(len(each.geometry.triangles) for each in terrain.grounds)
    done = 0
    for key, grounds in terrain.solid.items():
        bare = [Geometry(each.geometry.positions, each.geometry.triangles) for each in grounds]
        for tile, triangles in tiles(bare, MOST_SHAPE_TRIANGLES):
            progress(done / total)
            shape = mesh_shape(tile.positions, tile.triangles)
            body = level.add_ground(shape, key.surface, name=key.name)
            for name, value in (terrain.tags[key] | {PATH_TAG: "/".join(key.names)}).items():
                if name != "surface":  # the extra is as typed, and Python may have overridden it
                    body.set_tag(name, value)
            roads.add_tile(body, grounds, triangles)
            done += len(tile.triangles)


def _add_heightmap(level: Level, heightmap: Heightmap, options: _Options) -> None:
    progress, report = options.progress, options.report
    _report_unused("surfaces", options.surfaces, {level.name}, report)
    stated = [tag for pattern, tag in options.surfaces.items() if matches(level.name, pattern)]
    surface = stated[0] if stated else HEIGHTMAP_SURFACE
    look = surface if stated and surface in GROUND_PAINTS else None
    (rows, columns), (width, length) = heightmap.samples.shape, heightmap.size
    report(
        f"The heightmap is {width:.0f} by {length:.0f} m, in cells of {heightmap.cell:.2f} m, "
        f"and white is {heightmap.height:.3g} m above black."
    )
    progress("Building collision", 0.15)
    pose = TransformState.make_pos(Vec3(0, 0, heightmap.height / 2))
    pose = pose.set_scale(Vec3(heightmap.cell, heightmap.cell, 1))
    level.add_ground(
        heightfield_shape(heightmap.samples, heightmap.height), surface, pose, level.name
    )
    corners = list(itertools.product(*(range(0, n - 1, DRAWN_CELLS) for n in (rows, columns))))
    ground = []
    for number, corner in enumerate(corners):
        progress("Building meshes", 0.3 + 0.65 * number / len(corners))
        patch = heightmap.patch(*(slice(start, start + DRAWN_CELLS + 1) for start in corner))
        draw_as_ground(
            _painted(patch, heightmap.height, look).attach_to(level.root), look or "dirt"
        )
        ground.append(Geometry(patch.positions, patch.triangles))
    progress("Finding a place to start", 0.95)
    terrain = Terrain(solid={Body((level.name,), surface): [Ground(patch) for patch in ground]})
    _finish(level, [], terrain, RoadMap(), options)


def _painted(patch: Geometry, height: float, surface: str | None) -> Mesh:
    """Gray where it is steep. With no `surface`, it is green in hollows and bare on heights."""
    assert patch.normals is not None
    altitude = np.clip(2 * patch.positions[:, 2:] / height - 0.4, 0, 1)
    steepness = np.clip((0.95 - patch.normals[:, 2:]) / 0.15, 0, 1)
    grass, dirt, gravel = (GROUND_PAINTS[name].row() for name in ("grass", "dirt", "gravel"))
    soil = grass * (1 - altitude) + dirt * altitude
    soil = GROUND_PAINTS[surface].row() if surface else soil
    paints = soil * (1 - steepness) + 0.7 * gravel * steepness
    paints[:, 3] = 1
    return Mesh(patch.positions, patch.normals, paints, patch.triangles)


def _grounded(world: BulletWorld, starts: list[Start], report: Report) -> list[Start]:
    """The spawn nodes, each dropped onto the ground under it."""
    grounded = []
    for start in starts:
        hits = (ground_under(world, Point3(*start.position), up, WIDEST) for up in SPAWN_DEPTHS)
        if (point := next((hit for hit in hits if hit is not None), None)) is None:
            report(f"There is no ground under {start.name!r}, so it is not used.")
        else:
            grounded.append(Start(start.name, (point.x, point.y, point.z), start.heading))
    return grounded


def _finish(
    level: Level, starts: list[Start], terrain: Terrain, roads: RoadMap, options: _Options
) -> None:
    """Sets the level's areas and its fall height."""
    ground = [each.geometry for each in terrain.grounds]
    if not ground:
        return
    low, high = _bounds(ground)
    if options.find_start:
        starts = starts or find_open_ground(level.world, terrain, roads)
    if options.find_start and not starts:
        options.report("The level has no open, flat ground for a car, so it is set on a floor.")
        middle, size = (low + high) / 2, high - low + 2 * APRON
        top = low[2] - 0.01  # just under the level's own lowest faces, or the two would flicker
        floor = box(
            (size[0], size[1], 1.0), GROUND_PAINTS["concrete"], (middle[0], middle[1], top - 0.5)
        )
        draw_as_ground(floor.attach_to(level.root), "concrete")
        level.add_ground(mesh_shape(floor.vertices, floor.triangles), None)
        starts = [Start("Start", (float(middle[0]), float(low[1] - APRON / 3), float(top)), 0.0)]
    level.areas.extend(Area(start.name, start.position, start.heading) for start in starts)
    level.fall_height = (
        lowest_ground(ground, min((start.position[2] for start in starts), default=high[2])) - FALL
    )


def _bounds(geometries: list[Geometry]) -> Floats:
    lows = np.min([geometry.positions.min(axis=0) for geometry in geometries], axis=0)
    highs = np.max([geometry.positions.max(axis=0) for geometry in geometries], axis=0)
    return np.array([lows, highs])
