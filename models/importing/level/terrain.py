"""Sorts a glTF scene into what is drawn, what collides, and where vehicles start."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from models.importing.geometry import Geometry, join
from models.importing.gltf.hierarchy import Node
from models.importing.gltf.materials import Material
from models.importing.gltf.scene import Part, Scene
from models.importing.level.bodies import Body, assign_bodies, shared_tags
from models.importing.level.enclosure import find_enclosure
from models.importing.level.roads import Ground, score_names
from models.importing.level.surfaces import extra, names_of, surface_of
from models.importing.naming import finest_detail, is_for_collision, words
from models.mesh import Floats, Integers
from models.name_patterns import matches
from physics.core.library import catalog
from physics.core.vectors import heading_of

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])

_SKY = frozenset({"skybox", "skydome", "skysphere"})  # the game draws its own
_SKY_QUALIFIERS = frozenset({"sky", "box", "dome", "sphere", "m", "sm", "mat", "material", "mesh"})
_WATER = frozenset({"water", "sea", "ocean", "lake", "river"})
_CLOUD = frozenset({"cloud", "clouds"})
_SPAWN = frozenset({"spawn", "spawnpoint"})
_FALSE = (False, "false", "no", "none", "off")  # 0 equals False


@dataclass(frozen=True)
class Start:
    name: str
    position: tuple[float, float, float]
    heading: float  # degrees


@dataclass(eq=False)
class Terrain:
    """A level's meshes in Panda3D's axes: `solid` by body, and `drawn` by material.

    A drawn mesh's node is None, unless it was asked to be kept apart from the rest.
    """

    drawn: dict[tuple[Material, Node | None], list[Geometry]] = field(
        default_factory=lambda: defaultdict(list)
    )
    solid: dict[Body, list[Ground]] = field(default_factory=lambda: defaultdict(list))
    tags: dict[Body, dict[str, str]] = field(default_factory=dict)
    water: list[Geometry] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)
    ceiling: float = math.inf  # m; above it is only the roof of what encloses the level
    skies: list[str] = field(default_factory=list)  # left out for their shape

    @property
    def grounds(self) -> list[Ground]:
        return [ground for grounds in self.solid.values() for ground in grounds]


def level_frame(scale: float) -> Floats:
    """The matrix from a file's axes and units to Panda3D's axes and meters."""
    return np.asarray(np.diag([scale, scale, scale, 1.0]) @ Y_UP_TO_Z_UP)


def sort_scene(
    scene: Scene, scale: float, surfaces: Mapping[str, str | None], separate: Sequence[str]
) -> Terrain:
    """Places every part. Instances of a mesh that have the same role are placed in one step.

    `surfaces` overrides the file's, by patterns of names. `separate` has patterns of nodes.
    """
    frame, known = level_frame(scale), list(catalog("surfaces"))
    roles = {part: _role(part, known, surfaces, separate) for part in finest_detail(scene.parts)}
    solid = [part for part, role in roles.items() if role.is_solid]
    apart = {part for part in solid if roles[part].owner}
    assigned = assign_bodies(solid, [roles[part].surface for part in solid], apart)
    bodies = dict(zip(solid, assigned, strict=True))
    instances: dict[tuple[object, ...], list[Part]] = defaultdict(list)
    members = defaultdict(list)
    for part, role in roles.items():
        instances[part.geometry, part.material, role, bodies.get(part)].append(part)
        if role.is_solid:
            members[bodies[part]].append(part)
    placed: dict[Geometry, tuple[Part, _Role]] = {}
    for parts in instances.values():
        matrices = frame @ np.concatenate([part.matrices for part in parts])
        placed[parts[0].geometry.moved(matrices)] = parts[0], roles[parts[0]]
    terrain = Terrain(starts=list(_starts(scene.nodes, frame)))
    terrain.tags = {body: shared_tags(parts) for body, parts in members.items()}
    solids = [geometry for geometry, (_, role) in placed.items() if role.is_solid]
    while enclosure := find_enclosure(solids):  # a dome of clouds may lie inside the sky's
        solids.remove(enclosure.mesh)
        part, role = placed[enclosure.mesh]
        if enclosure.is_sky and role.is_drawn and extra(part, "collision") is None:
            terrain.skies.append(part.node.name)
            del placed[enclosure.mesh]
        else:
            terrain.ceiling = enclosure.ceiling
    # If nothing at all would show, the word "collision" is part of the level's title.
    is_all_hidden = not any(role.is_drawn for _, role in placed.values())
    for geometry, (part, role) in placed.items():
        is_drawn = role.is_drawn or (is_all_hidden and role.is_solid)
        if is_drawn:
            terrain.drawn[part.material, role.owner].append(geometry)
        if role.is_solid:
            material = part.material if is_drawn else None
            terrain.solid[bodies[part]].append(Ground(geometry, material, role.name_score))
        if role.is_water:
            terrain.water.append(geometry)
    return terrain


def tiles(geometries: list[Geometry], max_triangles: int) -> Iterator[tuple[Geometry, Integers]]:
    """The joined meshes in compact tiles, made by median splits along the longer side.

    With each tile come the indices of its triangles in the joined mesh.
    """
    whole = join(geometries)
    stack: list[Integers] = [np.arange(len(whole.triangles), dtype=np.int32)]
    if len(whole.triangles) <= max_triangles:
        yield whole, stack[0]
        return
    places = whole.positions[whole.triangles[:, 0], :2].T.astype(np.float32)
    while stack:
        members = stack.pop()
        if len(members) <= max_triangles:
            members = np.sort(members)
            yield whole.only(members), members
            continue
        along = max(places[:, members], key=lambda values: np.ptp(values[::16]))
        stack.extend(np.array_split(members[np.argpartition(along, len(members) // 2)], 2))


@dataclass(frozen=True)
class _Role:
    is_drawn: bool
    is_solid: bool
    name_score: float = 0.0
    is_water: bool = False
    surface: str | None = None
    owner: Node | None = None  # the node that it is drawn under, if it is kept apart


def _role(
    part: Part,
    known_surfaces: list[str],
    surfaces: Mapping[str, str | None],
    separate: Sequence[str],
) -> _Role:
    names = (words(part.node.source.name), words(part.material.name))
    if any(map(_is_sky, names)) or any(map(_is_spawn, part.node.lineage())):
        return _Role(is_drawn=False, is_solid=False)
    pattern = next((p for p in surfaces if any(matches(n, p) for n in names_of(part))), None)
    surface = surface_of(part, known_surfaces) if pattern is None else surfaces[pattern]
    # The pattern `*` is the surface of all that is solid, and does not make water so.
    is_ground = surface is not None and pattern != "*"
    # A "river bridge" or a "water tower" is solid: water is blended, or has no other word.
    is_clear = part.material.alpha_mode == "BLEND"
    is_water = not is_ground and any(n & _WATER and (is_clear or n <= _WATER) for n in names)
    is_solid = not is_water and not any(n and n <= _CLOUD for n in names)
    if (stated := extra(part, "collision")) is not None:
        is_solid = (stated.casefold() if isinstance(stated, str) else stated) not in _FALSE
    score = score_names(part, surface)
    named = (node for node in part.node.lineage() if node.source.name) if separate else ()
    owner = next((node for node in named if any(matches(node.name, p) for p in separate)), None)
    is_drawn = not is_for_collision(part)
    return _Role(is_drawn, is_solid, score, is_water and not is_solid, surface, owner)


def _is_sky(named: frozenset[str]) -> bool:
    """`SkyDome` and `M_Sky` are the sky. A "sky bridge" is ground."""
    return bool(named & _SKY) or ("sky" in named and named <= _SKY_QUALIFIERS)


def _is_spawn(node: Node) -> bool:
    """Whether a node is an empty with `spawn` in its name, or has no other name than that."""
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
        yield Start(node.name, (x, y, z), heading_of(ahead[0], ahead[1]))
