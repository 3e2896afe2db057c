"""Makes a level from a user's glTF scene or heightmap."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from panda3d.bullet import BulletWorld
from panda3d.core import LVecBase3f, Point3, TransformState, Vec3

from drivekit.level.heightmap_view import draw_heightmap, patches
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
from models.importing.level.roads import Ground, PaintedRoads, RoadMap
from models.importing.level.surface_image import DEFAULT_COLORS, read_surface_image
from models.importing.level.surfaces import names_of
from models.importing.level.terrain import Start, Terrain, level_frame, sort_scene, tiles
from models.mesh import Floats
from models.name_patterns import matches
from models.primitives import box
from models.scenery.palette import GROUND_PAINTS
from physics.core.errors import InputError, check_kind, check_table, checked_names, nearest
from physics.core.fields import checked_flag, checked_number, checked_vector
from physics.core.files import with_home
from physics.surface_map import MOST_SURFACES, SurfaceMap
from physics.surfaces import surface_tag

Progress = Callable[[str, float], None]
Report = Callable[[str], None]
Colors = Mapping[str, str | Path | None]
Surfaces = str | Path | Mapping[str, str | Path | None]

SCALES = (1e-4, 1e4)  # m per unit or pixel, and m of height
WIDEST = 100_000.0  # m from the origin; there, Bullet's 32-bit numbers are 8 mm apart
SUSPICIOUS_SIZE = 10_000.0  # m; a level this large is more often in centimeters
# Bullet's quantized BVH holds at most 2 million triangles, and smaller shapes let progress show.
MOST_SHAPE_TRIANGLES = 2**18
DRAWN_TRIANGLES = 30_000  # in a patch that is culled as one
SAME_SHAPE = 0.1  # relative, between the proportions of a heightmap and its surface map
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
    surface_map: Path | None
    colors: dict[str, str | None]  # surface tags, by the colors of that map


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
    surface_map: str | Path | None = None,
    colors: Colors | None = None,
) -> Level:
    """Adds a file's ground to `world`, with its origin at `position`. A failure adds nothing.

    `progress` is given a stage and the fraction of the load that is done, and `report` anything
    that the user should know. `scale` is meters per unit or pixel, and `height` a heightmap's.
    `surfaces` is one surface for all, or surfaces by patterns of node, mesh and material names.
    The nodes that match `separate` hold their own meshes, so that a game can hide or move them.
    Without `find_start`, as for a tile, the only areas are the file's spawn nodes.
    `surface_map` is an image of a heightmap's surfaces, and `colors` says which color is which.
    """
    check_kind("path", path, str, PathLike)
    check_kind("world", world, BulletWorld)
    for name, value in (("scale", scale), ("height", height)):
        if value is not None:
            checked_number(f"A level's {name}", value, SCALES, "")
    place = Point3(*checked_vector("position", position, (-WIDEST, WIDEST), "m"))
    heading = checked_number("heading", heading, (-MOST_HEADING, MOST_HEADING), "degrees")
    patterns = checked_names("separate", separate)
    find_start = checked_flag("find_start", find_start)
    if surface_map is not None:
        check_kind("surface_map", surface_map, str, PathLike)
        surface_map = with_home(surface_map)
    tags, key = _surface_tags(surfaces), _color_key(colors, surface_map is not None)
    options = _Options(progress, report, tags, patterns, find_start, surface_map, key)
    path = with_home(path)
    # In a world of its own, the search for a start meets nothing else.
    level = Level(BulletWorld(), path.stem)
    if not is_model(path):
        progress("Reading the heightmap", 0.0)
        heightmap = read_heightmap(path, scale, height)
        with reading(path):
            _check_reach(max(heightmap.size) / 2)
        _add_heightmap(level, heightmap, options)
    elif height is None and surface_map is None:
        _add_scene(level, path, scale or 1.0, options)
    else:
        given = "surface map" if height is None else "height"
        raise InputError(f"A {given} is for a heightmap, and {path} is a glTF scene.")
    progress("Ready", 1.0)
    _move_into(world, level, place, heading)
    return level


def _surface_tags(surfaces: Surfaces | None) -> dict[str, str | None]:
    if surfaces is None:
        return {}
    table = {"*": surfaces} if isinstance(surfaces, str | PathLike) else surfaces
    check_table("surfaces", table)
    return {pattern: surface_tag(surface) for pattern, surface in table.items()}


def _color_key(colors: Colors | None, has_map: bool) -> dict[str, str | None]:
    if colors is None:
        return DEFAULT_COLORS
    check_table("colors", colors)
    if not has_map or not 0 < len(colors) < MOST_SURFACES:
        raise InputError(f"colors needs a surface_map, and from 1 to {MOST_SURFACES - 1} colors.")
    return {color: surface_tag(surface) for color, surface in colors.items()}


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
    width, length = heightmap.size
    cells, legend = np.zeros((1, 1), np.uint8), list[str | None]([None])
    if options.surface_map:
        cells, legend = read_surface_image(options.surface_map, options.colors)
        if not math.isclose(cells.shape[1] / cells.shape[0], width / length, rel_tol=SAME_SHAPE):
            report("The surface map has other proportions than the heightmap, so it is stretched.")
    report(
        f"The heightmap is {width:.0f} by {length:.0f} m, in cells of {heightmap.cell:.2f} m, "
        f"and white is {heightmap.height:.3g} m above black."
    )
    progress("Building collision", 0.15)
    pose = TransformState.make_pos(Vec3(0, 0, heightmap.height / 2))
    pose = pose.set_scale(Vec3(heightmap.cell, heightmap.cell, 1))
    shape = heightfield_shape(heightmap.samples, heightmap.height)
    body = level.add_ground(shape, surface, pose, level.name)
    if options.surface_map:
        SurfaceMap(cells, legend).apply(body)
    looks = [each or (surface if stated or options.surface_map else None) for each in legend]
    draw_heightmap(
        heightmap,
        cells,
        looks,
        level.root,
        lambda done: progress("Building meshes", 0.3 + 0.65 * done),
    )
    ground = [Geometry(patch.positions, patch.triangles) for patch in patches(heightmap)]
    progress("Finding a place to start", 0.95)
    terrain = Terrain(solid={Body((level.name,), surface): [Ground(patch) for patch in ground]})
    roads = PaintedRoads(heightmap, cells, looks) if options.surface_map else RoadMap()
    _finish(level, [], terrain, roads, options)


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
