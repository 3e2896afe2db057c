"""Makes a level from a user's glTF scene or heightmap."""

import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from panda3d.bullet import BulletRigidBodyNode, BulletShape, BulletWorld
from panda3d.core import NodePath, Point3, TransformState, Vec3

from game.level.level import Area, Level
from game.level.proving_ground.assembly import FRICTION
from game.level.proving_ground.grounds import CONCRETE, DIRT, GRASS, GRAVEL
from game.render.looks import Look, cast_no_shadow, set_look
from models.importing import is_model
from models.importing.drawing import Painter
from models.importing.geometry import Geometry
from models.importing.gltf.container import reading
from models.importing.gltf.scene import read_scene
from models.importing.level.heightmap import Heightmap, read_heightmap
from models.importing.level.open_ground import find_open_ground, ground_under, lowest_ground
from models.importing.level.shapes import MOST_SHAPE_TRIANGLES, heightfield_shape, mesh_shape
from models.importing.level.terrain import Start, sort_scene, tiles
from models.mesh import Floats, Mesh
from models.primitives import box
from models.textures import ground_texture
from presets.errors import InputError

Progress = Callable[[str, float], None]

SCALES = (1e-4, 1e4)  # m per unit or pixel, and m of height
WIDEST = 100_000.0  # m from the origin; there, Bullet's 32-bit numbers are 8 mm apart
SUSPICIOUS_SIZE = 10_000.0  # m; a level this large is more often in centimeters
DRAWN_TRIANGLES = 30_000  # in a patch that is culled as one
DRAWN_CELLS = 128  # the same for a heightmap, along a side
FALL = 15.0  # m below the lowest ground
APRON = 30.0  # m of floor around a level that has no room for a car
SPAWN_DEPTHS = (0.5, 3.0)  # m; a marker may be sunk this far into the ground that it means


def load_level(
    path: Path,
    world: BulletWorld,
    progress: Progress = lambda stage, share: None,
    report: Callable[[str], None] = lambda note: None,
    scale: float | None = None,
    height: float | None = None,
) -> Level:
    """Adds a file's ground to `world`.

    `progress` is given a stage and the share of the load that is done, and `report` anything that
    the user should know. `scale` is meters per unit or pixel. `height` is a heightmap's, in meters.
    """
    for name, value in (("scale", scale), ("height", height)):
        if value is not None and not SCALES[0] <= value <= SCALES[1]:
            raise InputError(f"A level's {name} must be from {SCALES[0]:g} to {SCALES[1]:g}.")
    level = Level(world, path.stem)
    if not is_model(path):
        progress("Reading the heightmap", 0.0)
        _add_heightmap(level, read_heightmap(path, scale, height), progress, report)
    elif height is None:
        _add_scene(level, path, scale or 1.0, progress, report)
    else:
        raise InputError(f"A height is for a heightmap, and {path} is a glTF scene.")
    progress("Ready", 1.0)
    return level


def _add_scene(
    level: Level, path: Path, scale: float, progress: Progress, report: Callable[[str], None]
) -> None:
    scene = read_scene(path, lambda share: progress("Reading meshes", 0.15 * share))
    with reading(path):
        terrain = sort_scene(scene, scale)
        ground = [geometry for geometries in terrain.solid.values() for geometry in geometries]
        if not ground:
            raise InputError("nothing in it is solid")
        bounds = _bounds(ground)
        if np.abs(bounds).max() > WIDEST:
            raise InputError(
                f"it reaches over {WIDEST / 1000:g} km from its origin; pass --level-scale"
            )
    if (across := float(np.ptp(bounds, axis=0).max())) > SUSPICIOUS_SIZE and scale == 1:
        report(f"It is {across / 1000:.0f} km across. For centimeters, pass --level-scale 0.01.")
    total, done = sum(len(geometry.triangles) for geometry in ground), 0
    for surface, geometries in terrain.solid.items():
        for tile in tiles(geometries, MOST_SHAPE_TRIANGLES):
            progress("Building collision", 0.2 + 0.55 * done / total)
            _add_body(level, mesh_shape(tile), surface)
            done += len(tile.triangles)
    painter = Painter(scene.images)
    for number, (material, geometries) in enumerate(terrain.drawn.items()):
        progress("Building meshes and textures", 0.75 + 0.2 * number / len(terrain.drawn))
        for tile in tiles(geometries, DRAWN_TRIANGLES):
            node = painter.draw("scenery", [(tile, material)])
            node.reparent_to(level.root)
            if material.alpha_mode == "BLEND":
                cast_no_shadow(node)
    for problem in scene.images.problems:
        report(problem)
    progress("Finding a place to start", 0.95)
    starts = _grounded(level.world, terrain.starts, report)
    if not starts and (
        found := find_open_ground(level.world, ground, terrain.roads, terrain.water)
    ):
        starts = [found]
    _finish(level, starts, ground, report)


def _add_heightmap(
    level: Level, heightmap: Heightmap, progress: Progress, report: Callable[[str], None]
) -> None:
    rows, columns = heightmap.shares.shape
    length, width = (np.array([rows, columns]) - 1) * heightmap.cell
    report(
        f"The heightmap is {width:.0f} by {length:.0f} m, in cells of {heightmap.cell:.2f} m, "
        f"and white is {heightmap.height:.3g} m above black."
    )
    progress("Building collision", 0.15)
    pose = TransformState.make_pos(Vec3(0, 0, heightmap.height / 2))
    pose = pose.set_scale(Vec3(heightmap.cell, heightmap.cell, 1))
    _add_body(level, heightfield_shape(heightmap), DIRT.surface, pose)
    corners = list(itertools.product(*(range(0, n - 1, DRAWN_CELLS) for n in (rows, columns))))
    ground = []
    for number, corner in enumerate(corners):
        progress("Building meshes", 0.3 + 0.65 * number / len(corners))
        patch = heightmap.patch(*(slice(start, start + DRAWN_CELLS + 1) for start in corner))
        _draw_ground(level, _painted(patch, heightmap.height), DIRT.texture)
        ground.append(Geometry(patch.positions, patch.triangles))
    progress("Finding a place to start", 0.95)
    found = find_open_ground(level.world, ground, [], [])
    _finish(level, [found] if found else [], ground, report)


def _painted(patch: Geometry, height: float) -> Mesh:
    """Green in the hollows, bare on the heights and gray where it is steep, to show relief."""
    assert patch.normals is not None
    altitude = np.clip(2 * patch.positions[:, 2:] / height - 0.4, 0, 1)
    steepness = np.clip((0.95 - patch.normals[:, 2:]) / 0.15, 0, 1)
    soil = GRASS.paint.row() * (1 - altitude) + DIRT.paint.row() * altitude
    paints = soil * (1 - steepness) + 0.7 * GRAVEL.paint.row() * steepness
    paints[:, 3] = 1
    return Mesh(patch.positions, patch.normals, paints, patch.triangles.astype(np.int64))


def _grounded(
    world: BulletWorld, starts: list[Start], report: Callable[[str], None]
) -> list[Start]:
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
    level: Level, starts: list[Start], ground: list[Geometry], report: Callable[[str], None]
) -> None:
    low, high = _bounds(ground)
    if not starts:
        report("It has no open, level ground for a car, so it is set on a floor.")
        middle, size = (low + high) / 2, high - low + 2 * APRON
        top = low[2] - 0.01  # just under the level's own lowest faces, or the two would flicker
        floor = box((size[0], size[1], 1.0), CONCRETE.paint, (middle[0], middle[1], top - 0.5))
        _draw_ground(level, floor, CONCRETE.texture)
        _add_body(level, mesh_shape(Geometry(floor.vertices, floor.triangles)), None)
        starts = [Start("Start", (float(middle[0]), float(low[1] - APRON / 3), float(top)), 0.0)]
    level.areas.extend(Area(start.name, start.position, start.heading) for start in starts)
    level.fall_height = lowest_ground(ground, min(start.position[2] for start in starts)) - FALL


def _bounds(geometries: list[Geometry]) -> Floats:
    lows = np.min([geometry.positions.min(axis=0) for geometry in geometries], axis=0)
    highs = np.max([geometry.positions.max(axis=0) for geometry in geometries], axis=0)
    return np.array([lows, highs])


def _add_body(
    level: Level, shape: BulletShape, surface: str | None, pose: TransformState | None = None
) -> None:
    body = BulletRigidBodyNode(surface or "ground")
    body.add_shape(shape)
    body.friction = FRICTION
    if surface is not None:
        body.set_tag("surface", surface)
    level.add_body(body, pose)


def _draw_ground(level: Level, mesh: Mesh, texture: str) -> NodePath:
    node = mesh.attach_to(level.root, texture)
    node.set_texture(ground_texture(texture))
    set_look(node, Look.GROUND)
    return node
