"""Notices what changes in a Bullet world, at a small cost for each body that does not."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld
from panda3d.core import LVector3f, NodePath

from physics.mirror.polling import Roll
from physics.mirror.reflection import Reflection
from physics.mirror.store import Store

FEW_BODIES = 4
"""So few moving bodies are asked everything on every tick."""

AUDIT_ROUNDS = 128
"""Thorough looks in which each body is read in full once, for what leaves no trace: a margin."""

# A node's count of modifications rises with its pose, parent, tags and mask.
_EDITS = (Node.get_bam_modified, Node.get_num_shapes)
_OFTEN = (Node.get_mass, Node.is_active)  # a new pose makes a sleeper active
_SELDOM = (Node.get_inertia, Node.is_deactivation_enabled, Node.is_kinematic)
_PUSHES = (
    Node.get_linear_velocity,
    Node.get_angular_velocity,
    Node.get_total_force,
    Node.get_total_torque,
)


class Census:
    """The bodies of a world, each on the roll that polls for what can happen to it."""

    def __init__(
        self, world: BulletWorld, store: Store, surface_index: Callable[[str], int]
    ) -> None:
        self.by_node: dict[Node, Reflection] = {}
        self.by_index: dict[int, Reflection] = {}
        self.lost: list[Node] = []
        self.reweighed: list[Node] = []
        self.suspects: list[Reflection] = []  # to be read in full at the next look
        self.disturbed: list[Reflection] = []
        self.moving = Roll(_OFTEN, _SELDOM)
        self.has_new_movers = True
        self._still = Roll(_EDITS)  # static bodies, and others while they rest
        self._idle = Roll((NodePath.get_net_transform,), asks_paths=True)  # kinematic ones of those
        self._sleeping = Roll(_OFTEN + _PUSHES, _SELDOM)  # watched bodies at rest
        self._world, self._store, self._surface_index = world, store, surface_index
        self._nodes: Sequence[Node] = ()
        self._has_early_arrivals = False
        self._serials = count(1)
        self._audit_round = 0

    def look(self, is_thorough: bool) -> None:
        """Mirrors every change but the motion of the moving bodies."""
        nodes, suspects = self._world.get_rigid_bodies(), self.suspects
        if nodes != self._nodes or self._has_early_arrivals:
            self._take_attendance(nodes)
        self._still.poll(suspects)
        self.moving.poll(suspects, is_thorough or len(self.moving.nodes) <= FEW_BODIES)
        if self._idle.nodes:
            self._idle.poll(suspects)
        if self._sleeping.nodes:
            self._sleeping.poll(suspects, is_thorough)
        if self._store.has_near_bodies():
            suspects += self._restyled_near_wheels()
        if suspects:
            bodies = dict.fromkeys(suspects)
            suspects[:] = [body for body in bodies if self.by_index.get(body.index) is body]
            for body in suspects:
                self.examine(body)
            suspects.clear()

    def find(self, node: Node) -> Reflection | None:
        """Looks no further than the newest body, if that is the one."""
        last = self._world.get_num_rigid_bodies() - 1
        if last < 0 or self._world.get_rigid_body(last) != node:
            self._take_attendance(self._world.get_rigid_bodies())
        elif node not in self.by_node:
            self._has_early_arrivals = True
            self._admit(node)
        return self.by_node.get(node)

    def audit(self) -> None:
        self._audit_round = (self._audit_round + 1) % AUDIT_ROUNDS
        for index in range(self._audit_round, self._store.status.body_count, AUDIT_ROUNDS):
            body = self.by_index.get(index)
            if body and body.has_changed_unseen():
                self.suspects.append(body)
        if self._audit_round % 8 == 0:
            self.suspects += (
                body
                for body in self.moving.members
                if body.is_kinematic and body.is_at_rest(self._store)
            )

    def _take_attendance(self, nodes: Sequence[Node]) -> None:
        known = len(self._nodes)
        arrivals = nodes[known:]
        is_grown = nodes[:known] == self._nodes
        early = len(self.by_node) - known
        if not is_grown or early != sum(map(self.by_node.__contains__, arrivals)):
            present, arrivals = set(nodes), nodes
            for node in [node for node in self.by_node if node not in present]:
                self._dismiss(self.by_node[node])
        self._has_early_arrivals = True  # until all are in, since one may be refused
        try:
            for node in arrivals:
                if node not in self.by_node:
                    self._admit(node)
        except Exception:
            self._nodes = ()
            raise
        self._nodes, self._has_early_arrivals = nodes, False

    def _admit(self, node: Node) -> None:
        body = Reflection(node, self._store.add_body())
        try:
            self.examine(body)
        except Exception:
            self._store.remove_body(body.index)
            raise
        self._store.ground.bodies["serial"][body.index] = next(self._serials)
        self.by_node[node] = self.by_index[body.index] = body

    def _dismiss(self, body: Reflection) -> None:
        if body.is_watched:
            self.lost.append(body.node)
        self._enroll(body)
        self._store.remove_pieces(body.pieces)
        self._store.remove_body(body.index)
        del self.by_node[body.node], self.by_index[body.index]

    def examine(self, body: Reflection) -> None:
        """Reads a body in full, and decides how it is polled from now on."""
        weight, store, node = body.weight, self._store, body.node
        body.read_traits(store, self._surface_index)
        is_reweighed = bool(body.is_watched and weight and body.weight != weight)
        if is_reweighed:
            self.reweighed.append(node)
        is_moving = body.is_awake_chassis or (body.is_dynamic and node.is_active())
        is_disturbed = is_reweighed
        if body.is_kinematic and body.is_placed:
            is_moving |= not body.is_at_rest(store)
        elif body in self.moving and body.is_dynamic and body.is_placed:
            if not is_moving:
                body.read_pose(store)
        elif body.read_pose(store):
            is_disturbed = True
            store.change_pieces(body.pieces, body.is_dynamic or body.is_kinematic)
        if body.is_asleep and (
            is_disturbed or any(push(node) != LVector3f.zero() for push in _PUSHES)
        ):
            store.ground.bodies["is_disturbed"][body.index] = is_moving = True
            self.disturbed.append(body)
        if is_moving:
            self._enroll(body, self.moving)
        elif body.is_watched and body.is_dynamic:
            self._enroll(body, self._sleeping)
        elif body.is_kinematic:
            self._enroll(body, self._still, self._idle)
        else:
            self._enroll(body, self._still)

    def _enroll(self, body: Reflection, *rolls: Roll) -> None:
        slots, moving = self._store.ground.bodies["slot"], self.moving
        self.has_new_movers |= body in moving or moving in rolls
        if body in moving and moving not in rolls:
            slots[moving.members[-1].index] = slots[body.index]
            slots[body.index] = -1
        for roll in (self._still, self._idle, moving, self._sleeping):
            if roll not in rolls:
                roll.discard(body)
            elif roll is moving:
                slots[body.index] = roll.put(body)
            else:
                roll.put(body)

    def _restyled_near_wheels(self) -> list[Reflection]:
        """Motion hides a moving body's edits, so those near a wheel are asked directly."""
        near = self._store.ground.bodies["is_near_wheel"]
        bodies = [self.by_index[index] for index in np.flatnonzero(near).tolist()]
        near[:] = self._store.status.has_near_bodies = False
        return [body for body in bodies if body not in self._still and body.looks_changed()]
