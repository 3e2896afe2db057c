"""Polls Bullet's bodies for changes, since Panda3D has no change events.

These loops run for every body on every tick, so they compare memory or make plain calls on tuples.
"""

from itertools import compress
from operator import ne
from typing import Any

from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.core import LVector3f

from physics.bullet.mirror.exchange import BODY_VECTORS, POSITION
from physics.bullet.mirror.parents import Parents
from physics.bullet.mirror.proxy import BodyProxy
from physics.bullet.mirror.store import Store
from physics.bullet.mirror.transfer import Transfer
from physics.bullet.mirror.watch import Watch, activation_words, edit_words, property_words

PollList = dict[BodyProxy, tuple[Any, ...]]
"""Bodies, each with its node and the values that it had when it was last read in full."""

_ZERO = LVector3f.zero()


def has_user_motion(node: Any) -> bool:
    """Whether a sleeping body was given a velocity or a force. Bullet wakes it for neither."""
    return bool(
        node.get_linear_velocity() != _ZERO
        or node.get_angular_velocity() != _ZERO
        or node.get_total_force() != _ZERO
        or node.get_total_torque() != _ZERO
    )


class PollLists:
    """The bodies, listed by what must be polled. A poll adds those that changed to `dirty`."""

    def __init__(self, store: Store, dirty: list[BodyProxy]) -> None:
        self.moving: dict[BodyProxy, None] = {}
        self.loose: dict[BodyProxy, None] = {}  # those of `moving` that are no chassis
        self._awake_props: set[BodyProxy] = set()  # the dynamic ones among those
        self._sleeping_props = Watch()
        self.still: dict[BodyProxy, None] = {}  # static bodies, and others at rest but chassis
        self._shape_counts: dict[Node, int] = {}  # of those, in the same order
        self._posed: dict[BodyProxy, None] = {}  # those of `moving` that Bullet does not move
        self._dynamic: Transfer | None = None  # and the others, once they have been listed
        self._idle: PollList = {}  # the kinematic ones in `still`, which a parent can move
        self._rare: PollList = {}  # all that are not in `still`, with what no watched word shows
        self._new: PollList = {}  # those of `_rare` that were read since the last tick
        self._properties, self._edits = Watch(), Watch()  # of those in `_rare`, and in `still`
        self.chassis_edits = Watch()  # ticks do not poll these
        self.kinematic: dict[BodyProxy, None] = {}  # moving or not
        self.parents = Parents(dirty)
        self._store, self._dirty = store, dirty

    def drop(self, body: BodyProxy) -> None:
        if body in self.moving:
            self._dynamic = None
        for listed in (self.moving, self.loose, self._posed, self.still, self.kinematic):
            listed.pop(body, None)
        for poll_list in (self._idle, self._rare, self._new):
            poll_list.pop(body, None)
        self._shape_counts.pop(body.node, None)
        self._awake_props.discard(body)
        self._sleeping_props.drop(body)
        for watch in (self.parents, self._properties, self._edits, self.chassis_edits):
            watch.drop(body)

    def assign(self, body: BodyProxy, is_moving: bool) -> None:
        self.drop(body)
        node = body.node
        self._store.ground.bodies["is_moving"][body.index] = is_moving
        self._store.status.are_lists_valid = False
        if body.is_watched:
            self.chassis_edits.add(body, edit_words(body))
        if body.is_kinematic:
            self.kinematic[body] = None
        elif not body.is_dynamic:
            self.parents.add(body)
        if is_moving:
            self.moving[body], self._dynamic = None, None
            if not body.is_watched:
                self.loose[body] = None
            if not body.is_dynamic:
                self._posed[body] = None
            elif not body.is_watched:
                self._awake_props.add(body)
        elif not (body.is_watched and body.is_dynamic):
            self.still[body], self._shape_counts[node] = None, node.get_num_shapes()
            self._edits.add(body, edit_words(body))
            if body.is_kinematic:
                self._idle[body] = (body.path, body.path.get_net_transform())
            elif body.is_dynamic:
                self._sleeping_props.add(body, activation_words(body))
            return
        self._properties.add(body, property_words(body, is_at_rest=not is_moving))
        self._rare[body] = self._new[body] = (
            node,
            node.get_into_collide_mask(),
            node.get_num_shapes(),
        )

    def has_awake_props(self) -> bool:
        """Whether any dynamic body but a chassis was awake at the last poll, or has woken since."""
        return bool(self._awake_props or self._sleeping_props.edited())

    def poll(self, only: list[BodyProxy] | None = None) -> None:
        """`only` narrows the bodies that are not in `still` to these."""
        dirty, properties = self._dirty, self._properties
        dirty += self._edits.edited()
        dirty += properties.edited() if only is None else properties.edited_among(only)
        if self._idle:
            for body, (path, transform) in self._idle.items():
                if path.get_net_transform() != transform:
                    dirty.append(body)

    def read_motion(self, only: list[BodyProxy] | None = None) -> None:
        """Of the moving bodies, or of those among `only`."""
        store, posed = self._store, self._posed
        if only is None:
            dynamic = self._dynamic = self._dynamic or Transfer(self.moving)
        else:
            dynamic = Transfer(body for body in only if body in self.moving)
            posed = dict.fromkeys(body for body in only if body in posed)
        dynamic.read(store.exchange.vectors)
        for body in posed:
            transform = body.path.get_net_transform()
            store.vectors[BODY_VECTORS * body.index + POSITION] = transform.get_pos()
            store.quaternions[body.index] = transform.get_quat()

    def poll_near(self, bodies: list[BodyProxy]) -> None:
        """Checks the bodies near a wheel or a hull for the edits that no watched word shows."""
        edited = self.chassis_edits.edited_among(bodies)
        for body in bodies:
            if body in self.still:
                is_edited = not body.is_dynamic and body.has_silent_edit()
            elif body.is_watched and body not in edited:
                is_edited = body.has_new_surface()  # it may have got one while nothing was near
            else:
                is_edited = body.has_visible_edit()
            if is_edited:
                self._dirty.append(body)

    def poll_shapes(self) -> None:
        seen = self._shape_counts
        counts = list(map(Node.get_num_shapes, seen))
        if counts != list(seen.values()):
            self._dirty += compress(self.still, map(ne, counts, seen.values()))

    def poll_rare(self, is_only_new: bool = False) -> None:
        """A new body is often set up after it was attached, so its first tick looks at it again."""
        for body, (node, mask, count) in (self._new if is_only_new else self._rare).items():
            is_same = node.get_into_collide_mask() == mask and node.get_num_shapes() == count
            if not is_same or body.has_new_scale():
                self._dirty.append(body)
        self._new.clear()
