"""Makes a level from a user's glTF scene or heightmap."""

import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from panda3d.bullet import BulletWorld
from panda3d.core import Point3, TransformState, Vec3

from drivekit.level.level import Area, Level
from drivekit.level.shapes import heightfield_shape, mesh_shape
from drivekit.render.looks import cast_no_shadow, draw_as_ground
from models.importing import is_model
from models.importing.drawing import Painter
from models.importing.geometry import Geometry
from models.importing.gltf.container import reading
from models.importing.gltf.scene import read_scene
from models.importing.level.heightmap import Heightmap, read_heightmap
from models.importing.level.open_ground import find_open_ground, ground_under, lowest_ground
from models.importing.level.roads import Ground, RoadMap
from models.importing.level.terrain import Start, Terrain, sort_scene, tiles
from models.mesh import Floats, Mesh
from models.primitives import box
from models.scenery.palette import GROUND_PAINTS
from physics.core.errors import InputError
from physics.core.files import with_home

Progress = Callable[[str, float], None]
Report = Callable[[str], None]

SCALES = (1e-4, 1e4)  # m per unit or pixel, and m of height
WIDEST = 100_000.0  # m from the origin; there, Bullet's 32-bit numbers are 8 mm apart
SUSPICIOUS_SIZE = 10_000.0  # m; a level this large is more often in centimeters
# Bullet's quantized BVH holds at most 2 million triangles, and smaller shapes let progress show.
MOST_SHAPE_TRIANGLES = 2**18
DRAWN_TRIANGLES = 30_000  # in a patch that is culled as one
DRAWN_CELLS = 128  # the same for a heightmap, along a side
HEIGHTMAP_SURFACE = "dirt"
FALL = 15.0  # m below the lowest ground
APRON = 30.0  # m of floor around a level that has no room for a car
SPAWN_DEPTHS = (0.5, 3.0)  # m; a marker may be sunk this far into the ground that it means


def load_level(
    path: str | Path,
    world: BulletWorld,
    progress: Progress = lambda stage, fraction: None,
    report: Report = lambda note: None,
    scale: float | None = None,
    height: float | None = None,
) -> Level:
    """Adds a file's ground to `world`.

    `progress` is given a stage and the fraction of the load that is done, and `report` anything
    that the user should know. `scale` is meters per unit or pixel, and `height` a heightmap's.
    """
    for name, value in (("scale", scale), ("height", height)):
        if value is not None and not SCALES[0] <= value <= SCALES[1]:
            raise InputError(f"A level's {name} must be from {SCALES[0]:g} to {SCALES[1]:g}.")
    path = with_home(path)
    level = Level(world, path.stem)
    if not is_model(path):
        progress("Reading the heightmap", 0.0)
        heightmap = read_heightmap(path, scale, height)
        with reading(path):
            _check_reach(max(heightmap.size) / 2)
        _add_heightmap(level, heightmap, progress, report)
    elif height is None:
        _add_scene(level, path, scale or 1.0, progress, report)
    else:
        raise InputError(f"A height is for a heightmap, and {path} is a glTF scene.")
    progress("Ready", 1.0)
    return level


def _add_scene(level: Level, path: Path, scale: float, progress: Progress, report: Report) -> None:
    scene = read_scene(path, lambda fraction: progress("Reading meshes", 0.15 * fraction))
    with reading(path):
        terrain = sort_scene(scene, scale)
        ground = [each.geometry for each in terrain.grounds]
        if not ground:
            raise InputError("nothing in it is solid")
        bounds = _bounds(ground)
        _check_reach(np.abs(bounds).max())
    if (across := float(np.ptp(bounds, axis=0).max())) > SUSPICIOUS_SIZE and scale == 1:
        report(
            f"The level is {across / 1000:.0f} km across. For centimeters, pass --level-scale 0.01."
        )
    for name in terrain.skies:
        report(f"{name!r} looks like a sky, so it is left out. The extra `collision` keeps it.")
    roads = RoadMap(scene.images)
    _add_collision(
        level, terrain, roads, lambda done: progress("Building collision", 0.2 + 0.55 * done)
    )
    painter = Painter(scene.images)
    for number, (material, geometries) in enumerate(terrain.drawn.items()):
        progress("Building meshes and textures", 0.75 + 0.2 * number / len(terrain.drawn))
        for tile, _ in tiles(geometries, DRAWN_TRIANGLES):
            for part, drawn_as in painter.split_opaque(tile, material):
                node = painter.draw("scenery", [(part, drawn_as)])
                node.reparent_to(level.root)
                if drawn_as.alpha_mode == "BLEND":
                    cast_no_shadow(node)
    for problem in scene.images.problems:
        report(problem)
    progress("Finding a place to start", 0.95)
    starts = _grounded(level.world, terrain.starts, report)
    starts = starts or find_open_ground(level.world, terrain, roads)
    _finish(level, starts, ground, report)


def _check_reach(reach: float) -> None:
    if reach > WIDEST:
        raise InputError(
            f"it reaches over {WIDEST / 1000:g} km from its origin; pass a smaller --level-scale"
        )


def _add_collision(
    level: Level, terrain: Terrain, roads: RoadMap, progress: Callable[[float], None]
) -> None:
    total = sum(len(each.geometry.triangles) for each in terrain.grounds)
    done = 0
    for surface, grounds in terrain.solid.items():
        bare = [Geometry(each.geometry.positions, each.geometry.triangles) for each in grounds]
        for tile, triangles in tiles(bare, MOST_SHAPE_TRIANGLES):
            progress(done / total)
            body = level.add_ground(mesh_shape(tile.positions, tile.triangles), surface)
            roads.add_tile(body, grounds, triangles)
            done += len(tile.triangles)


def _add_heightmap(level: Level, heightmap: Heightmap, progress: Progress, report: Report) -> None:
    (rows, columns), (width, length) = heightmap.samples.shape, heightmap.size
    report(
        f"The heightmap is {width:.0f} by {length:.0f} m, in cells of {heightmap.cell:.2f} m, "
        f"and white is {heightmap.height:.3g} m above black."
    )
    progress("Building collision", 0.15)
    pose = TransformState.make_pos(Vec3(0, 0, heightmap.height / 2))
    pose = pose.set_scale(Vec3(heightmap.cell, heightmap.cell, 1))
    level.add_ground(
        heightfield_shape(heightmap.samples, heightmap.height), HEIGHTMAP_SURFACE, pose
    )
    corners = list(itertools.product(*(range(0, n - 1, DRAWN_CELLS) for n in (rows, columns))))
    ground = []
    for number, corner in enumerate(corners):
        progress("Building meshes", 0.3 + 0.65 * number / len(corners))
        patch = heightmap.patch(*(slice(start, start + DRAWN_CELLS + 1) for start in corner))
        draw_as_ground(_painted(patch, heightmap.height).attach_to(level.root), "dirt")
        ground.append(Geometry(patch.positions, patch.triangles))
    progress("Finding a place to start", 0.95)
    terrain = Terrain(solid={HEIGHTMAP_SURFACE: [Ground(patch) for patch in ground]})
    _finish(level, find_open_ground(level.world, terrain, RoadMap()), ground, report)


def _painted(patch: Geometry, height: float) -> Mesh:
    """Green in the hollows, bare on the heights and gray where it is steep, to show relief."""
    assert patch.normals is not None
    altitude = np.clip(2 * patch.positions[:, 2:] / height - 0.4, 0, 1)
    steepness = np.clip((0.95 - patch.normals[:, 2:]) / 0.15, 0, 1)
    grass, dirt, gravel = (GROUND_PAINTS[name].row() for name in ("grass", "dirt", "gravel"))
    soil = grass * (1 - altitude) + dirt * altitude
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


def _finish(level: Level, starts: list[Start], ground: list[Geometry], report: Report) -> None:
    low, high = _bounds(ground)
    if not starts:
        report("The level has no open, flat ground for a car, so it is set on a floor.")
        middle, size = (low + high) / 2, high - low + 2 * APRON
        top = low[2] - 0.01  # just under the level's own lowest faces, or the two would flicker
        floor = box(
            (size[0], size[1], 1.0), GROUND_PAINTS["concrete"], (middle[0], middle[1], top - 0.5)
        )
        draw_as_ground(floor.attach_to(level.root), "concrete")
        level.add_ground(mesh_shape(floor.vertices, floor.triangles), None)
        starts = [Start("Start", (float(middle[0]), float(low[1] - APRON / 3), float(top)), 0.0)]
    level.areas.extend(Area(start.name, start.position, start.heading) for start in starts)
    level.fall_height = lowest_ground(ground, min(start.position[2] for start in starts)) - FALL


def _bounds(geometries: list[Geometry]) -> Floats:
    lows = np.min([geometry.positions.min(axis=0) for geometry in geometries], axis=0)
    highs = np.max([geometry.positions.max(axis=0) for geometry in geometries], axis=0)
    return np.array([lows, highs])
