"""Polls Bullet's bodies for changes, since Panda3D has no change events.

These loops run in Python for every body on every tick, so they only make plain calls on tuples.
"""

from typing import Any

from panda3d.core import LVector3f

from physics.bullet.mirror.edits import EditCounts
from physics.bullet.mirror.exchange import BODY_VECTORS
from physics.bullet.mirror.parents import Parents
from physics.bullet.mirror.proxy import BodyProxy
from physics.bullet.mirror.store import Store

PollList = dict[BodyProxy, tuple[Any, ...]]
"""Bodies, each with its node and the values that it had when it was last read in full."""

_ZERO = LVector3f.zero()


def _rare_properties(node: Any) -> tuple[Any, ...]:
    material = node.get_friction(), node.get_restitution()
    filters = node.get_into_collide_mask().get_word(), node.get_collision_response()
    shapes = node.get_num_shapes()
    return (
        node.get_inertia(),
        node.is_deactivation_enabled(),
        node.is_kinematic(),
        material,
        filters,
        shapes,
    )


def has_user_motion(node: Any) -> bool:
    """Whether a sleeping body was given a velocity or a force. Bullet wakes it for neither."""
    return bool(
        node.get_linear_velocity() != _ZERO
        or node.get_angular_velocity() != _ZERO
        or node.get_total_force() != _ZERO
        or node.get_total_torque() != _ZERO
    )


def _narrowed(poll_list: PollList, bodies: list[BodyProxy]) -> PollList:
    return {body: poll_list[body] for body in bodies if body in poll_list}


class PollLists:
    """The bodies, listed by what must be polled. A poll adds those that changed to `dirty`."""

    def __init__(self, store: Store, dirty: list[BodyProxy]) -> None:
        self.moving: PollList = {}
        self.loose: PollList = {}  # those of `moving` that are no chassis
        self.sleeping: PollList = {}  # watched bodies at rest
        self.still: PollList = {}  # static bodies, and others at rest
        self._idle: PollList = {}  # the kinematic ones in `still`, which a parent can move
        self._rare: PollList = {}
        self._new: PollList = {}  # those of `_rare` that were read since the last tick
        self._edits: EditCounts[BodyProxy] = EditCounts()  # of those in `still`
        self.chassis_edits: EditCounts[BodyProxy] = EditCounts()  # ticks do not poll these
        self.kinematic: dict[BodyProxy, None] = {}  # moving or not
        self.parents = Parents(dirty)
        self._store, self._dirty = store, dirty

    def drop(self, body: BodyProxy) -> None:
        for poll_list in (
            self.moving,
            self.loose,
            self.sleeping,
            self.still,
            self._idle,
            self._rare,
            self._new,
        ):
            poll_list.pop(body, None)
        self.kinematic.pop(body, None)
        self.parents.drop(body)
        self._edits.drop(body)
        self.chassis_edits.drop(body)

    def assign(self, body: BodyProxy, is_moving: bool) -> None:
        self.drop(body)
        node, index = body.node, body.index
        self._store.ground.bodies["is_moving"][index] = is_moving
        self._store.status.are_lists_valid = False
        if body.is_watched:
            self.chassis_edits.watch(body, node)
        if body.is_kinematic:
            self.kinematic[body] = None
        elif not body.is_dynamic:
            self.parents.add(body)
        if is_moving:
            places = range(BODY_VECTORS * index, BODY_VECTORS * index + 3)
            self.moving[body] = (node, body.path, index, *places, node.get_mass(), node.is_active())
            if not body.is_watched:
                self.loose[body] = self.moving[body]
        elif body.is_watched and body.is_dynamic:
            self.sleeping[body] = (node, node.get_mass())
        else:
            self.still[body] = (node, node.get_num_shapes())
            self._edits.watch(body, node)
            if body.is_kinematic:
                self._idle[body] = (body.path, body.path.get_net_transform())
            return
        self._rare[body] = self._new[body] = (node, _rare_properties(node))

    def poll(self, only: list[BodyProxy] | None = None) -> None:
        """`only` narrows the moving and the sleeping bodies to these."""
        dirty, sleeping, moving = self._dirty, self.sleeping, self.moving
        if only is not None:
            sleeping, moving = _narrowed(sleeping, only), _narrowed(moving, only)
        dirty += self._edits.edited()
        if self._idle:
            for body, (path, transform) in self._idle.items():
                if path.get_net_transform() != transform:
                    dirty.append(body)
        if sleeping:
            for body, (node, mass) in sleeping.items():
                if node.is_active() or node.get_mass() != mass or has_user_motion(node):
                    dirty.append(body)  # a new pose makes it active
        self._read_motion(moving)

    def read_again(self, bodies: list[BodyProxy]) -> None:
        """Reads the motion of those bodies that are moving, as some began to after the poll."""
        self._read_motion(_narrowed(self.moving, bodies))

    def _read_motion(self, poll_list: PollList) -> None:
        vectors, quaternions = self._store.vectors, self._store.quaternions
        for body, (
            node,
            path,
            index,
            position,
            velocity,
            spin,
            mass,
            is_active,
        ) in poll_list.items():
            transform = path.get_net_transform()
            vectors[position] = transform.get_pos()
            quaternions[index] = transform.get_quat()
            vectors[velocity] = node.get_linear_velocity()
            vectors[spin] = node.get_angular_velocity()
            if node.get_mass() != mass or node.is_active() is not is_active:
                self._dirty.append(body)

    def poll_shapes(self) -> None:
        for body, (node, count) in self.still.items():
            if node.get_num_shapes() != count:
                self._dirty.append(body)

    def poll_rare(self, is_only_new: bool = False) -> None:
        """A new body is often set up after it was attached, so its first tick looks at it again."""
        for body, (node, properties) in (self._new if is_only_new else self._rare).items():
            if _rare_properties(node) != properties:
                self._dirty.append(body)
        self._new.clear()
