"""A place to drive: what is drawn, what collides, what moves and where vehicles start."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from direct.showbase.ShowBase import ShowBase
from panda3d.bullet import BulletRigidBodyNode, BulletShape, BulletWorld
from panda3d.core import BitMask32, NodePath, TransformState, Vec3

from drivekit.level.circuit import Circuit
from drivekit.level.drive import Drive, DriveState
from drivekit.level.trail import Trail
from drivekit.render import looks
from drivekit.render.stage import add_to_scene, stage_of
from models.name_patterns import matches, natural_order
from physics.core.errors import InputError, check_kind, nearest
from physics.core.library import name_key

# Bullet works out contacts between kinematic and static bodies, though neither can yield: 250 µs a
# tick for one turntable. Masks with no bit in common stop that, and both meet everything else.
KINEMATIC_MASK = BitMask32.bit(30)
STATIC_MASK = ~KINEMATIC_MASK
GROUND_FRICTION = 0.9  # for bodies that slide on the level; tires have their own
AT_HOME = 0.05  # m and rad
CIRCUIT_AREA = "Circuit"  # a level with a circuit has an area of this name, on the track


@dataclass(frozen=True)
class Area:
    """A named place to start from. `position` is on the ground, and heading 0 faces +Y."""

    name: str
    position: tuple[float, float, float]
    heading: float = 0.0


@dataclass(frozen=True, eq=False)
class Prop:
    """A body that moves, and its picture, which the app poses between ticks.

    Both poses are in world space. A prop with a `motion` is kinematic. One that `is_scenery`,
    such as a sign, seldom moves, so its shadow is drawn with the level's and shows from afar.
    """

    body: "NodePath[BulletRigidBodyNode]"
    drawn: NodePath
    home: TransformState
    motion: Callable[[float], TransformState] | None = None
    is_scenery: bool = False

    @property
    def is_home(self) -> bool:
        pose = self.body.get_transform()
        half_turn_cosine = abs(pose.get_norm_quat().dot(self.home.get_norm_quat()))
        is_upright = half_turn_cosine > math.cos(AT_HOME / 2)
        return is_upright and (pose.get_pos() - self.home.get_pos()).length() < AT_HOME


@dataclass(eq=False)
class Level:
    """Ground to drive on. Load one with `load_level`, or build one by adding bodies and props."""

    world: BulletWorld
    name: str = "level"
    areas: list[Area] = field(default_factory=list)  # the first is the default start
    circuit: Circuit | None = None
    fall_height: float = -30.0  # m; a vehicle below it has left the world
    root: NodePath = field(default_factory=lambda: NodePath("level"))  # all that is drawn
    bodies: NodePath = field(default_factory=lambda: NodePath("bodies"))  # all that collides
    props: list[Prop] = field(default_factory=list)
    nodes: list[NodePath] = field(default_factory=list)  # its file's named nodes, under `root`
    trail: Trail | None = None
    _drives: list[Drive] = field(default_factory=list, init=False, repr=False)
    _base: ShowBase | None = field(default=None, init=False, repr=False)

    def add_body(
        self, node: BulletRigidBodyNode, pose: TransformState | None = None
    ) -> "NodePath[BulletRigidBodyNode]":
        """Put a body into the world."""
        if node.mass == 0 and node.into_collide_mask != KINEMATIC_MASK:
            node.into_collide_mask &= STATIC_MASK
        body = self.bodies.attach_new_node(node)
        if pose is not None:
            body.set_transform(pose)
        self.world.attach(node)
        return body

    def add_ground(
        self,
        shape: BulletShape,
        surface: str | None,
        pose: TransformState | None = None,
        name: str = "",
    ) -> BulletRigidBodyNode:
        """Add something that stands still. With no `surface`, tires keep their own grip."""
        body = BulletRigidBodyNode(name or surface or "ground")
        body.add_shape(shape)
        body.friction = GROUND_FRICTION
        if surface is not None:
            body.set_tag("surface", surface)
        self.add_body(body, pose)
        return body

    def add_prop(
        self,
        node: BulletRigidBodyNode,
        drawn: NodePath,
        home: TransformState,
        motion: Callable[[float], TransformState] | None = None,
        is_scenery: bool = False,
        max_force: float = math.inf,
    ) -> Prop:
        """Add a loose body, asleep until touched, or one that `motion` poses by the clock.

        The second kind backs off from loose props that resist it with more than `max_force`.
        """
        if motion is not None:
            node.into_collide_mask = KINEMATIC_MASK
        prop = Prop(self.add_body(node, home), drawn, home, motion, is_scenery)
        # After posing it, or Bullet would give it the velocity of a move from the origin.
        node.set_kinematic(motion is not None)
        drawn.reparent_to(self.root)
        self.props.append(prop)
        if motion is not None:
            self._drives.append(Drive(self.world, prop.body, motion, max_force))
        drawn.set_transform(home)
        _put_back(prop)
        return prop

    def show(self, base: ShowBase) -> None:
        """Draws it. On a stage, all but its moving props casts shadows far into the distance."""
        check_kind("base", base, ShowBase)
        add_to_scene(base, self.root)
        self.root.show_through(looks.FAR_SHADOW)
        self.root.hide(looks.MOVER_SHADOW)
        for prop in self.props:
            cast_shadow(prop, is_still=prop.is_scenery)
        self._base = base
        self.redraw_shadows()

    def remove(self) -> None:
        """Takes it out of the picture and its bodies out of the world, for good."""
        for body in self.bodies.children:
            self.world.remove(body.node())
            body.detach_node()
        self.root.detach_node()
        self.redraw_shadows()

    def find(self, name: str) -> NodePath:
        """The node that has this name in the level's file. Of several, it is the first."""
        check_kind("name", name, str)
        if node := next((node for node in self.nodes if node.name == name), None):
            return node
        offer = nearest(name, (node.name for node in self.nodes))
        raise InputError(f"The level has no node named '{name}'. {offer}")

    def find_all(self, pattern: str) -> list[NodePath]:
        """The nodes that match a pattern such as `gate*`, in any case. Gate 2 precedes Gate 10."""
        check_kind("pattern", pattern, str)
        found = (node for node in self.nodes if matches(node.name, pattern))
        return sorted(found, key=lambda node: natural_order(node.name))

    def area(self, name: str) -> Area:
        """The area of that name, in any case, and with spaces, hyphens or underscores."""
        by_name = {name_key(area.name): area for area in self.areas}
        if name_key(name) not in by_name:
            raise InputError(f"There is no area named '{name}'. {nearest(name, by_name)}")
        return by_name[name_key(name)]

    def move(self, time: float) -> None:
        """Pose the kinematic props. Call it before each tick, with the time at that tick's end.

        A prop that was held up runs late. For a rewind to undo that, add the level to the
        simulation's `participants`.
        """
        for drive in self._drives:
            drive.move(time)

    def save(self) -> list[DriveState]:
        return [drive.state for drive in self._drives]

    def restore(self, saved: list[DriveState]) -> None:
        for drive, state in zip(self._drives, saved, strict=False):  # more may have been added
            drive.state = state

    def reset_props(self, props: Iterable[Prop] | None = None) -> None:
        """Put these loose props, or all, back where they started, asleep."""
        for prop in self.props if props is None else props:
            if prop.motion is None:
                _put_back(prop)
                if prop.drawn.get_parent() == self.root:  # else it is under a node that follows
                    prop.drawn.set_transform(prop.home)

    def redraw_shadows(self) -> None:
        if self._base and (stage := stage_of(self._base)):
            stage.redraw_scenery_shadows()


def cast_shadow(prop: Prop, is_still: bool) -> None:
    """A still one is in the far shadow map, from the next time that the map is drawn."""
    prop.drawn.hide(looks.FAR_SHADOW | looks.MOVER_SHADOW)
    if is_still:
        prop.drawn.show(looks.FAR_SHADOW)
    else:
        prop.drawn.show_through(looks.MOVER_SHADOW)


def _put_back(prop: Prop) -> None:
    prop.body.set_transform(prop.home)
    node = prop.body.node()
    if prop.motion is None:
        node.set_linear_velocity(Vec3(0))
        node.set_angular_velocity(Vec3(0))
        node.force_active(False)
    else:
        # Bullet gives a velocity only to kinematic bodies that are awake.
        node.set_deactivation_enabled(False)
