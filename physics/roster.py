"""Keeps the solver's tables, and Bullet's idea of each chassis, in step with the groups."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field

from physics.chassis.record import Chassis
from physics.core.records import READING
from physics.core.tables import Table
from physics.core.vectors import ZERO, Frame, Vec3, scaled, to_world
from physics.ground.cast import clear_neighborhood, clear_probe
from physics.group import WheelControllerGroup
from physics.mirror import Mirror
from physics.wheel.record import WheelRecord

LONG_AGO = 1e3  # s of stillness to claim to Bullet, once the group itself has found it still


@dataclass
class Seat:
    """What a group has taken from the tables and from its body."""

    sleep_thresholds: tuple[float, float]
    rows: list[WheelRecord] = field(default_factory=list)
    towed_by: WheelControllerGroup | None = None
    tows: WheelControllerGroup | None = None
    body_traits: object = None


class Roster:
    def __init__(self, mirror: Mirror) -> None:
        self.groups, self.wheels = Table(Chassis), Table(WheelRecord)
        self.seats: dict[WheelControllerGroup, Seat] = {}
        self.by_row: dict[int, WheelControllerGroup] = {}
        self.by_node: dict[object, WheelControllerGroup] = {}
        self.stepped_by_python: dict[WheelControllerGroup, None] = {}
        self.ignoring: dict[WheelControllerGroup, None] = {}
        self.dozing: dict[WheelControllerGroup, None] = {}  # may sleep, when Bullet's island does
        self.edition = 0  # rises whenever a row changes hands
        self._mirror = mirror
        self._teams = itertools.count(1)

    def seat(self, group: WheelControllerGroup) -> None:
        node = group._node
        group.body = self._mirror.watch(node)
        self.seats[group] = Seat((node.linear_sleep_threshold, node.angular_sleep_threshold))
        self.by_row[self.groups.place([group])] = self.by_node[node] = group
        group.trailer, group.support_count = -1, 0
        self._form_island(group)
        self.forget_motion(group)

    def unseat(self, group: WheelControllerGroup) -> None:
        self.unlink(group)
        if tractor := self.seats[group].towed_by:
            self.unlink(tractor)
        self.stir(group)
        node, seat = group._node, self.seats.pop(group)
        node.linear_sleep_threshold, node.angular_sleep_threshold = seat.sleep_thresholds
        self._mirror.ground.bodies["team"][group.body] = 0
        self._mirror.unwatch(node)
        del self.by_row[group._row.index], self.by_node[node]
        self.wheels.release(seat.rows)
        self.groups.release([group])
        self.edition += 1
        self.stepped_by_python.pop(group, None)
        self.ignoring.pop(group, None)
        for record in (group, *group.wheels):
            record._row.refused = record._row.refused or (READING,)

    def refit(self, group: WheelControllerGroup, substep_rate: float, dt: float) -> None:
        """Takes in whatever has changed about a group since the last tick."""
        seat, rows = self.seats[group], [*group.wheels, *group._spans]
        if rows != seat.rows:
            self.wheels.release(seat.rows)
            group.first_wheel, seat.rows = self.wheels.place(rows), rows
            group.report(wheel_count=len(group.wheels), row_count=len(rows))
            self.edition += 1
        self.read_body_traits(group)
        group.refresh()
        group.wake()
        group.substep_count = max(1, math.ceil((group.substep_rate or substep_rate) * dt - 1e-9))
        if group.ignored_bodies or group in self.ignoring:
            self.ignoring[group] = None
        self._survey_island(self.lead_of(group))

    def read_body_traits(self, group: WheelControllerGroup) -> None:
        """Follows what users rarely change on a body. All but the mass only guide the substeps."""
        node, seat, state = group._node, self.seats[group], group.state
        mass, inertia, gravity = node.mass, node.get_inertia(), node.get_gravity()
        linear, angular = node.get_linear_factor(), node.get_angular_factor()
        traits = (mass, inertia, gravity, linear, angular, node.kinematic)
        if traits == seat.body_traits:
            return
        seat.body_traits = traits
        is_dynamic = mass > 0 and not node.kinematic
        state.inverse_mass = Vec3(*linear) * (1 / mass) if is_dynamic else ZERO
        state.inverse_inertia = Vec3(
            *(1 / part if part and is_dynamic else 0.0 for part in inertia)
        )
        state.angular_factor = Vec3(*angular)
        pull = scaled(Vec3(*gravity), Vec3(*linear)) if is_dynamic else ZERO
        state.outside_acceleration += pull - group.gravity
        group.gravity = pull
        if Vec3(*inertia) != group._fitted_inertia or not math.isclose(
            mass, group.mass, rel_tol=1e-6
        ):
            group._changed()

    def resolve_ignored(self) -> None:
        """Serials change as bodies come and go, so they are looked up for each tick."""
        serials = self._mirror.ground.bodies["serial"]
        for group in list(self.ignoring):
            found = [serials[i] for i in map(self._mirror.index, group.ignored_bodies) if i >= 0]
            near = group.neighborhood
            if found != list(near.ignored[: near.ignored_count]):
                near.ignored[:] = 0
                near.ignored[: len(found)], near.ignored_count = found, len(found)
                self.drop_caches(group)
            if not group.ignored_bodies:
                del self.ignoring[group]

    def link(self, tractor: WheelControllerGroup, trailer: WheelControllerGroup) -> None:
        self.seats[tractor].tows, self.seats[trailer].towed_by = trailer, tractor
        tractor.trailer = trailer._row.index
        tractor.machine.hitch.roll_impulse = 0.0
        self._form_island(self.lead_of(tractor))

    def unlink(self, tractor: WheelControllerGroup) -> None:
        if trailer := self.seats[tractor].tows:
            self.seats[tractor].tows = self.seats[trailer].towed_by = None
            tractor.trailer = -1
            self._form_island(self.lead_of(tractor))
            self._form_island(trailer)

    def lead_of(self, group: WheelControllerGroup) -> WheelControllerGroup:
        while tractor := self.seats[group].towed_by:
            group = tractor
        return group

    def island(self, lead: WheelControllerGroup) -> list[WheelControllerGroup]:
        members = [lead]
        while trailer := self.seats[members[-1]].tows:
            members.append(trailer)
        return members

    def _form_island(self, lead: WheelControllerGroup) -> None:
        """Wheels never see a body of their own island, which is known by its team number."""
        team = next(self._teams)
        for group in self.island(lead):
            group.team, group.leads_island = team, group is lead
            self._mirror.ground.bodies["team"][group.body] = team
            self.drop_caches(group)
        self._survey_island(lead)

    def _survey_island(self, lead: WheelControllerGroup) -> None:
        members = self.island(lead)
        has_callback = any(g.substep_callback or g.on_substep_complete.listeners for g in members)
        lead.machine.train_mass = sum(group._node.mass for group in members) or 1.0
        for group in members:
            group.is_stepped_by_python = has_callback
            self.stepped_by_python.pop(group, None)
        if has_callback:
            self.stepped_by_python[lead] = None

    def drop_caches(self, group: WheelControllerGroup) -> None:
        clear_neighborhood(group.neighborhood)
        for wheel in (*group.wheels, *group._spans):
            clear_probe(wheel.probe)
        group.wake()

    def forget_motion(self, group: WheelControllerGroup) -> None:
        """Starts afresh from where the body now is, as after a reset."""
        state, matrix = group.state, group.chassis.get_net_transform().get_mat()
        state.outside_acceleration, state.outside_angular_acceleration = group.gravity, ZERO
        state.force = state.torque = ZERO
        state.rotation = Frame(*(Vec3(*matrix.get_row3(axis).normalized()) for axis in range(3)))
        state.report(
            position=Vec3(*matrix.get_row3(3)), velocity=Vec3(*group._node.linear_velocity)
        )
        group.report(is_asleep=False, is_still=False, has_history=False, still_time=0.0)
        for wheel in group.wheels:
            hub = state.position + to_world(state.rotation, wheel.wheel_local_position)
            up, right = (to_world(state.rotation, a) for a in (wheel.local_up, wheel.local_right))
            wheel.report(wheel_world_position=hub, up=up, wheel_right=right)
        self.stir(group)

    def let_doze(self, group: WheelControllerGroup) -> None:
        """Bullet puts it to sleep, once all that it touches or is joined to is ready as well."""
        node = group._node
        node.linear_sleep_threshold = node.angular_sleep_threshold = 1.0
        node.deactivation_time = LONG_AGO
        self.dozing[group] = None

    def notice_sleepers(self) -> None:
        for group in [group for group in self.dozing if not group._node.active]:
            del self.dozing[group]
            group.report(is_asleep=True)
            self._mirror.set_asleep(group._node, True)

    def stir(self, group: WheelControllerGroup) -> None:
        """Bullet's own rule would freeze a car that rolls slower than 0.8 m/s."""
        node = group._node
        node.linear_sleep_threshold = node.angular_sleep_threshold = 0.0
        node.set_active(True)
        self.dozing.pop(group, None)
        self._mirror.set_asleep(node, False)
