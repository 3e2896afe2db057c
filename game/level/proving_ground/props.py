"""Makes the bodies that move, each shaped by the mesh that shows it."""

import math
from collections.abc import Callable, Iterable, Sequence

from panda3d.bullet import BulletBoxShape, BulletConvexHullShape, BulletRigidBodyNode, BulletShape
from panda3d.core import LODNode, NodePath, Point3, TransformState, Vec3

from drivekit.level.level import Prop
from drivekit.render.looks import Layer, Look, draw_after_solids, draw_as_decal, set_look
from game.level.proving_ground.site import Plot
from models.mesh import Floats, Mesh, Paint, distinct_rows, merge
from models.scenery import structures
from models.scenery.lettering import Lettering, lettering_node
from models.scenery.loose import CONE_CENTER_HEIGHT, traffic_cone

HULL_MARGIN = 0.005  # m; Bullet's default would make every hull 4 cm larger than it looks
CONE_MASS = 4.0  # kg
FLAG_MASS, FENCE_MASS = 45.0, 40.0  # kg; the second is of one panel
FENCE_PANEL, FENCE_GAP = 4.0, 0.1  # m
FRICTION = 0.7
SEEN_FROM = 160.0  # times its size, at the lowest quality; it then covers under 9 pixels
BALLAST = 0.3  # of a standing thing's height, where heavy feet put its center of mass
THINNEST = 0.1  # m; a thinner box could fall through the ground within one tick
MARKER_MASS, MARKER_CENTER = 12.0, 0.25  # kg, and m up; a heavy foot keeps it up on a slope
MARKER_REACH = 80.0  # m within which one is drawn, at the lowest quality

PosedShape = tuple[BulletShape, TransformState]


def hull_around(mesh: Mesh) -> BulletShape:
    hull = BulletConvexHullShape()
    for point in mesh.vertices[distinct_rows(mesh.vertices)[0]].tolist():
        hull.add_point(Point3(*point))
    hull.margin = HULL_MARGIN
    return hull


def box_around(mesh: Mesh) -> BulletShape:
    """For a mesh that is centered on its origin."""
    return BulletBoxShape(Vec3(*mesh.bounds()[1]))


def add_prop(
    plot: Plot,
    name: str,
    mesh: Mesh,
    shapes: Sequence[BulletShape],
    home: TransformState,
    mass: float = 0.0,
    motion: Callable[[float], TransformState] | None = None,
    max_force: float = math.inf,
) -> Prop:
    body = _body_of(name, [(shape, TransformState.make_identity()) for shape in shapes], mass)
    drawn = _drawn_within(_seen_from(mesh), name, mesh)
    return plot.site.level.add_prop(body, drawn, home, motion, max_force=max_force)


def add_cones(plot: Plot, places: Iterable[tuple[float, float]]) -> list[Prop]:
    parts, cones = traffic_cone(), []
    mesh, shapes = merge(parts), [hull_around(part) for part in parts]
    for x, y in places:
        home = plot.pose(x, y, CONE_CENTER_HEIGHT + HULL_MARGIN)
        cone = add_prop(plot, "cone", mesh, shapes, home, CONE_MASS)
        set_look(cone.drawn, Look.MATTE)
        # Soft plastic does not roll for long.
        cone.body.node().angular_damping = 0.4
        cones.append(cone)
    return cones


def add_standing(
    plot: Plot, name: str, parts: Sequence[Mesh], mass: float, words: Sequence[Lettering] = ()
) -> Prop:
    """Something that stands on the plot's origin until it is knocked down."""
    height = BALLAST * max(part.bounds()[1][2] for part in parts)
    parts = [part.moved(z=-height) for part in parts]
    mesh = merge(parts).welded()
    drawn = _drawn_within(_seen_from(mesh), name, mesh)
    set_look(model := drawn.get_child(0), Look.MATTE)
    draw_after_solids(model, Layer.SCENERY)
    if words:
        letters = lettering_node([line.moved(z=-height) for line in words])
        letters.reparent_to(model)
        draw_after_solids(letters, Layer.LETTERING)
        draw_as_decal(letters)
    body = _body_of(name, _boxes_around(parts), mass)
    return plot.site.level.add_prop(body, drawn, plot.pose(0, 0, height), is_scenery=True)


def add_markers(plot: Plot, places: Floats, normals: Floats, paint: Paint) -> None:
    """Poles that stand square to uneven ground, and are drawn only from nearby."""
    parts = [part.moved(z=-MARKER_CENTER) for part in structures.marker(paint)]
    boxes, model = _boxes_around(parts), _drawn_within(MARKER_REACH, "marker", merge(parts))
    set_look(model, Look.MATTE)
    for center, (x, y, z) in zip(places + MARKER_CENTER * normals, normals.tolist(), strict=True):
        pitch, roll = -math.degrees(math.asin(y)), math.degrees(math.atan2(x, z))
        home = plot.pose(*center).compose(TransformState.make_hpr(Vec3(0, pitch, roll)))
        body, drawn = _body_of("marker", boxes, MARKER_MASS), model.copy_to(NodePath())
        plot.site.level.add_prop(body, drawn, home, is_scenery=True)


def add_flag(plot: Plot, paint: Paint) -> None:
    add_standing(plot, "flag", structures.flag(paint), FLAG_MASS)


def add_fence(plot: Plot, panels: int, paint: Paint) -> None:
    """A row of panels along the plot's +Y, which fall one by one."""
    parts = structures.fence_panel(FENCE_PANEL - FENCE_GAP, paint)
    for panel in range(panels):
        add_standing(plot.at(0, (panel + 0.5) * FENCE_PANEL), "fence", parts, FENCE_MASS)


def _seen_from(mesh: Mesh) -> float:
    low, high = mesh.bounds()
    return SEEN_FROM * math.sqrt(math.prod(sorted(high - low)[1:]))


def _drawn_within(reach: float, name: str, mesh: Mesh) -> NodePath:
    switch = LODNode(name)
    switch.add_switch(reach, 0)
    mesh.attach_to(drawn := NodePath(switch), name)
    return drawn


def _boxes_around(parts: Sequence[Mesh]) -> list[PosedShape]:
    boxes: list[PosedShape] = []
    for low, high in (part.bounds() for part in parts):
        size, center = (high - low).clip(THINNEST), Point3(*(low + high) / 2)
        boxes.append((BulletBoxShape(Vec3(*size / 2)), TransformState.make_pos(center)))
    return boxes


def _body_of(name: str, shapes: Sequence[PosedShape], mass: float) -> BulletRigidBodyNode:
    body = BulletRigidBodyNode(name)
    for shape, pose in shapes:
        body.add_shape(shape, pose)
    body.mass, body.friction = mass, FRICTION
    return body
