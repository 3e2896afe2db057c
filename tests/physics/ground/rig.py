"""One wheel on a test stand, cast against a mirrored world, and the shapes to put in it."""

import math
from collections import namedtuple

import numpy as np
from panda3d import bullet
from panda3d.core import BitMask32, NodePath, PNMImage, PTA_int, PTA_LVecBase3f, TransformState

from physics.bullet.mirror import Mirror
from physics.bullet.mirror.exchange import add_impulse, receive, set_velocity
from physics.core.kernel import entry
from physics.core.tables import blank_rows
from physics.core.vectors import Vec3
from physics.ground.bvh import is_disturbed_near
from physics.ground.cast import cast
from physics.ground.result import CastResult, ContactCache, cast_feature
from physics.ground.shape_cast import TireShape
from physics.ground.spans import cast_span, cast_span_feature
from physics.ground.sweep import separation_at
from physics.ground.triangle_cache import look_for_movable, prepare_filter
from physics.ground.triangles import CastFilter

DT = 0.01
RADIUS, HALF_WIDTH, TRAVEL = 0.33, 0.11, 0.25
EVERYTHING = 0xFFFFFFFF
SURFACES = {"ice": 1, "mud": 2}

Reading = namedtuple("Reading", "length normal point is_edge body")
Obstacle = namedtuple("Block", "distance normal point body")


def vector(values):
    return Vec3(*map(float, values))


@entry
def _tick(exchange, ground, low, high, collision_group, push_index, linear, angular, is_impulse):
    receive(exchange, ground, DT)
    if push_index >= 0 and is_impulse:
        add_impulse(exchange, push_index, linear, angular, True)
    elif push_index >= 0:
        set_velocity(exchange, push_index, linear, angular)
    return is_disturbed_near(ground, low, high, collision_group)


@entry
def _cast(
    ground,
    cast_filters,
    caches,
    results,
    tire,
    length,
    max_length,
    velocity,
    collision_group,
    mask,
    upper_mask,
):
    reach = Vec3(1.0, 1.0, 1.0) * (max_length + 2.0 * tire.radius + 1.0)
    prepare_filter(cast_filters[0], collision_group)
    look_for_movable(ground, cast_filters[0], tire.top - reach, tire.top + reach)
    cast(
        ground,
        cast_filters[0],
        caches[0],
        results[0],
        tire,
        length,
        max_length,
        velocity,
        DT,
        mask,
        upper_mask,
    )


@entry
def _measure(results, tire, hub, elapsed, hits, gaps):
    for index in range(results[0].feature_count):
        hit = cast_feature(results[0].features[index], tire, elapsed)
        hits[index, 0], hits[index, 7] = hit.length, hit.is_edge
        for axis in range(3):
            hits[index, 1 + axis] = hit.normal[axis]
            hits[index, 4 + axis] = hit.point[axis]
    for index in range(results[0].speculative_count):
        gap = separation_at(results[0].speculative_contacts[index], hub, elapsed)
        gaps[index, 0] = gap.distance
        for axis in range(3):
            gaps[index, 1 + axis], gaps[index, 4 + axis] = gap.normal[axis], gap.point[axis]


@entry
def _span(ground, cast_filters, caches, results, start, end, axle, velocity, elapsed, hits):
    reach = Vec3(3.0, 3.0, 3.0)
    prepare_filter(cast_filters[0], 0)
    look_for_movable(ground, cast_filters[0], start - reach, end + reach)
    cast_span(
        ground,
        cast_filters[0],
        caches[0].triangles,
        results[0],
        start,
        end,
        axle,
        RADIUS,
        0.3,
        velocity,
        DT,
        EVERYTHING,
    )
    shift = velocity * elapsed
    for index in range(results[0].feature_count):
        feature = results[0].features[index]
        hit = cast_span_feature(feature, start + shift, end + shift, axle, RADIUS, elapsed)
        hits[index, 0], hits[index, 1] = hit.depth, hit.fraction
        for axis in range(3):
            hits[index, 2 + axis] = hit.normal[axis]
            hits[index, 5 + axis] = hit.point[axis]


def tire_at(top, heading=0, pitch=0, roll=0, camber=0, crown=0.0, is_ray=False, size=1.0):
    frame = np.array(TransformState.make_hpr((heading, pitch, roll)).get_mat(), float)[:3, :3]
    up = frame[2] / np.linalg.norm(frame[2])
    right = frame[0] - up * (frame[0] @ up)
    axle = right / np.linalg.norm(right) * math.cos(math.radians(camber))
    axle += up * math.sin(math.radians(camber))
    dimensions = RADIUS * size, HALF_WIDTH * size, float(crown)
    return TireShape(vector(top), vector(up), vector(axle), *dimensions, is_ray)


class Rig:
    def __init__(self):
        self.world, self.root = bullet.BulletWorld(), NodePath("root")
        self.mirror = Mirror(self.world, SURFACES.__getitem__)
        self.cast_filters, self.results = blank_rows(CastFilter, 1), blank_rows(CastResult, 1)
        self.caches = blank_rows(ContactCache, 1)

    def add(self, shape, position=(0, 0, 0), hpr=(0, 0, 0), scale=1, mass=0, kinematic=False):
        node = bullet.BulletRigidBodyNode("thing")
        for child in shape if isinstance(shape, list) else [(shape,)]:
            node.add_shape(*child)
        node.set_mass(mass)
        node.set_kinematic(kinematic)
        path = self.root.attach_new_node(node)
        path.set_pos_hpr(tuple(position), tuple(hpr))
        path.set_scale(scale)
        self.world.attach(node)
        return path

    def index(self, node):
        """Its row among the mirror's bodies, or -1."""
        held = filter(self.mirror.has_body, range(len(self.mirror.ground.bodies)))
        return next((index for index in held if self.mirror.node(index) == node), -1)

    def add_floor(self):
        return self.add(bullet.BulletPlaneShape((0, 0, 1), 0))

    def add_box(self, low, high, **options):
        low, high = np.array(low, float), np.array(high, float)
        return self.add(bullet.BulletBoxShape(tuple((high - low) / 2)), (low + high) / 2, **options)

    def tick(self, near=(0, 0, 0), collision_group=0, push=(-1, (0, 0, 0), (0, 0, 0), False)):
        """Starts a tick. Returns whether a sleeper within a meter of `near` would be woken."""
        self.mirror.read(DT)
        low, high = vector(np.subtract(near, 1)), vector(np.add(near, 1))
        index, linear, angular, is_impulse = push
        arrays = self.mirror.exchange, self.mirror.ground
        return _tick(
            *arrays, low, high, collision_group, index, vector(linear), vector(angular), is_impulse
        )

    def cast(
        self,
        tire,
        length=0.15,
        velocity=(0, 0, 0),
        travel=TRAVEL,
        collision_group=0,
        mask=EVERYTHING,
        upper_mask=EVERYTHING,
    ):
        self.tick()
        self.tire, self.length, self.velocity = tire, float(length), vector(velocity)
        rows = self.mirror.ground, self.cast_filters, self.caches, self.results
        _cast(
            *rows,
            tire,
            self.length,
            float(travel),
            self.velocity,
            collision_group,
            mask,
            upper_mask,
        )
        return self

    def _measure(self, elapsed):
        result = self.results[0]
        hits, gaps = (
            np.zeros((result["feature_count"], 8)),
            np.zeros((result["speculative_count"], 7)),
        )
        tire = self.tire._replace(top=self.tire.top + self.velocity * elapsed)
        _measure(self.results, tire, tire.top - tire.up * self.length, float(elapsed), hits, gaps)
        return hits, gaps

    def hits(self, elapsed=0.0):
        """Those that do not miss, shortest first."""
        rows = zip(self._measure(elapsed)[0], self.results[0]["features"]["body"], strict=False)
        found = [Reading(row[0], row[1:4], row[4:7], bool(row[7]), body) for row, body in rows]
        return sorted((t for t in found if t.length < math.inf), key=lambda hit: hit.length)

    def shortest(self, elapsed=0.0):
        return min((hit.length for hit in self.hits(elapsed)), default=math.inf)

    def obstacles(self, elapsed=0.0):
        rows = zip(
            self._measure(elapsed)[1], self.results[0]["speculative_contacts"]["body"], strict=False
        )
        return [Obstacle(row[0], row[1:4], row[4:7], body) for row, body in rows]

    def span(self, start, end, velocity=(0, 0, 0), elapsed=0.0):
        """Rows of depth, fraction, normal and point, deepest first."""
        self.tick()
        hits, ends = np.zeros((8, 8)), (vector(start), vector(end), Vec3(1.0, 0.0, 0.0))
        _span(
            self.mirror.ground,
            self.cast_filters,
            self.caches,
            self.results,
            *ends,
            vector(velocity),
            elapsed,
            hits,
        )
        return sorted(hits[: self.results[0]["feature_count"]], key=lambda row: -row[0])


def mesh_shape(triangles, dynamic=False):
    corners = np.asarray(triangles, np.float32).reshape(-1, 3)
    points, indices = PTA_LVecBase3f(), PTA_int()
    points.set_data(corners.tobytes())
    indices.set_data(np.arange(len(corners), dtype=np.int32).tobytes())
    mesh = bullet.BulletTriangleMesh()
    mesh.add_array(points, indices, False)
    return bullet.BulletTriangleMeshShape(mesh, dynamic=dynamic)


def terrain(height, half=4.0, cell=1.0):
    """The triangles of a square grid."""
    x, y = np.meshgrid(*[np.arange(-half, half + cell / 2, cell)] * 2)
    points = np.stack([x, y, height(x, y) + 0 * x], -1)
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3)


def hull_shape(points):
    shape = bullet.BulletConvexHullShape()
    for point in points:
        shape.add_point(tuple(point))
    return shape


def heightfield_shape(levels, max_height=1.0, up=bullet.ZUp):
    """`levels` are from 0 to 1, as an image has them."""
    image = PNMImage(len(levels[0]), len(levels), 1, 65535)
    for (row, column), level in np.ndenumerate(levels):
        image.set_gray(column, row, level)
    return bullet.BulletHeightfieldShape(image, max_height, up)


def leave_it_to_the_wheels(car):
    """Stops a chassis colliding. Bullet applies a mask only to pairs that it finds afterward."""
    car.sim.world.remove(car.node)
    car.node.set_into_collide_mask(BitMask32.all_off())
    car.sim.world.attach(car.node)
