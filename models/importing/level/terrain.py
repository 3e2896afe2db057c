"""Sorts a glTF scene into what is drawn, what collides, and where vehicles start."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from models.importing.geometry import Geometry, join
from models.importing.gltf.hierarchy import Node
from models.importing.gltf.materials import Material
from models.importing.gltf.scene import Part, Scene
from models.importing.level.surfaces import extra, surface_of
from models.importing.naming import finest_detail, is_for_collision, node_words, words
from models.mesh import Floats
from physics.core.library import catalog

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])

_SKY = frozenset({"skybox", "skydome", "skysphere"})  # the game draws its own
_WATER = frozenset({"water", "sea", "ocean", "lake", "river"})
_CLOUD = frozenset({"cloud", "clouds"})
_SPAWN = frozenset({"spawn", "spawnpoint"})
_ROAD = frozenset({"road", "track", "street", "asphalt", "tarmac", "circuit", "highway"})
_FALSE = (False, "false", "no", "none", "off")  # 0 equals False


@dataclass(frozen=True)
class Start:
    name: str
    position: tuple[float, float, float]
    heading: float  # degrees


@dataclass(eq=False)
class Terrain:
    """A level in Panda3D's axes. `roads` and `water` repeat some of the rest, to choose a start."""

    drawn: dict[Material, list[Geometry]] = field(default_factory=lambda: defaultdict(list))
    solid: dict[str | None, list[Geometry]] = field(default_factory=lambda: defaultdict(list))
    roads: list[Geometry] = field(default_factory=list)
    water: list[Geometry] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)


def sort_scene(scene: Scene, scale: float = 1.0) -> Terrain:
    """Places every part. Copies of a mesh that play the same role are placed in one step."""
    frame = np.diag([scale, scale, scale, 1.0]) @ Y_UP_TO_Z_UP
    known = list(catalog("surfaces"))
    copies: dict[tuple[Geometry, Material, _Role], list[Floats]] = defaultdict(list)
    for part in finest_detail(scene.parts):
        copies[part.geometry, part.material, _role(part, known)].append(part.matrices)
    # If nothing at all would show, the word "collision" is part of the level's title.
    is_all_hidden = not any(role.is_drawn for _, _, role in copies)
    terrain = Terrain(starts=list(_starts(scene.nodes, frame)))
    for (geometry, material, role), matrices in copies.items():
        placed = geometry.moved(frame @ np.concatenate(matrices))
        bare = Geometry(placed.positions, placed.triangles)
        if role.is_drawn or (is_all_hidden and role.is_solid):
            terrain.drawn[material].append(placed)
        if role.is_solid:
            terrain.solid[role.surface].append(bare)
        if role.is_solid and role.is_road:
            terrain.roads.append(bare)
        if role.is_water:
            terrain.water.append(bare)
    return terrain


def tiles(geometries: list[Geometry], most_triangles: int) -> Iterator[Geometry]:
    """The geometry in compact patches, by halving across its longest side."""
    whole = join(geometries)
    if len(whole.triangles) <= most_triangles:
        yield whole
        return
    places = whole.positions[whole.triangles[:, 0], :2].T.astype(np.float32)
    waiting = [np.arange(len(whole.triangles))]
    while waiting:
        members = waiting.pop()
        if len(members) <= most_triangles:
            yield whole.only(np.sort(members))
            continue
        along = max(places[:, members], key=lambda values: np.ptp(values[::16]))
        waiting.extend(np.array_split(members[np.argpartition(along, len(members) // 2)], 2))


@dataclass(frozen=True)
class _Role:
    is_drawn: bool
    is_solid: bool
    is_road: bool = False
    is_water: bool = False
    surface: str | None = None


def _role(part: Part, known_surfaces: list[str]) -> _Role:
    own = words(part.node.source.name) | words(part.material.name)
    if own & _SKY or any(map(_is_spawn, part.node.lineage())):
        return _Role(is_drawn=False, is_solid=False)
    surface = surface_of(part, known_surfaces)
    # A "river bridge" or a "water tower" is solid: water is see-through, or is called just that.
    names = (words(part.node.source.name), words(part.material.name))
    is_clear = part.material.alpha_mode == "BLEND"
    is_water = surface is None and any(n & _WATER and (is_clear or n <= _WATER) for n in names)
    is_solid = not is_water and not any(n and n <= _CLOUD for n in names)
    if (stated := extra(part, "collision")) is not None:
        is_solid = (stated.casefold() if isinstance(stated, str) else stated) not in _FALSE
    is_road = bool((node_words(part) | own) & _ROAD)
    return _Role(not is_for_collision(part), is_solid, is_road, is_water and not is_solid, surface)


def _is_spawn(node: Node) -> bool:
    """A marker is called just that, or is empty. A "spawn island" is ground."""
    named = words(node.source.name)
    is_empty = node.source.mesh is None and not node.source.children
    return bool(named & _SPAWN) and (is_empty or named <= _SPAWN | {"point", "player", "car"})


def _starts(nodes: list[Node], frame: Floats) -> Iterator[Start]:
    """Each spawn node, the plainly named one first. It faces its own -Z, as a glTF camera does."""
    spawns = sorted(filter(_is_spawn, nodes), key=lambda node: (len(node.name), node.name))
    for node in spawns:
        matrix = frame @ node.matrix
        x, y, z = matrix[:3, 3].tolist()
        ahead = -matrix[:2, 2]
        if np.linalg.norm(ahead) < 0.5 * np.linalg.norm(matrix[:3, 2]):  # left Z-up by an exporter
            ahead = matrix[:2, 1]
        yield Start(node.name, (x, y, z), math.degrees(math.atan2(-ahead[0], ahead[1])))
