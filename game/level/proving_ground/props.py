"""Makes the bodies that move, each shaped by the mesh that shows it."""

from collections.abc import Callable, Iterable, Sequence

from panda3d.bullet import BulletBoxShape, BulletConvexHullShape, BulletRigidBodyNode, BulletShape
from panda3d.core import NodePath, Point3, TransformState, Vec3

from drivekit.level.level import Prop
from drivekit.render.looks import Look, set_look
from game.level.proving_ground.site import Plot
from models.mesh import Mesh, distinct_rows, merge
from models.scenery.loose import CONE_CENTER_HEIGHT, traffic_cone

HULL_MARGIN = 0.005  # m; Bullet's default would make every hull 4 cm larger than it looks
CONE_MASS = 4.0  # kg
FRICTION = 0.7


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
) -> Prop:
    body = BulletRigidBodyNode(name)
    for shape in shapes:
        body.add_shape(shape)
    body.mass, body.friction = mass, FRICTION
    drawn = NodePath(mesh.node(name))
    return plot.site.level.add_prop(body, drawn, home, motion)


def add_cones(plot: Plot, places: Iterable[tuple[float, float]]) -> None:
    parts = traffic_cone()
    mesh, shapes = merge(parts), [hull_around(part) for part in parts]
    for x, y in places:
        home = plot.pose(x, y, CONE_CENTER_HEIGHT + HULL_MARGIN)
        cone = add_prop(plot, "cone", mesh, shapes, home, CONE_MASS)
        set_look(cone.drawn, Look.MATTE)
        # Soft plastic does not roll for long.
        cone.body.node().angular_damping = 0.4
