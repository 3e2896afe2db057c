"""`Runtime`: the parts of one simulation, and the order in which a tick uses them."""

from panda3d.bullet import BulletWorld
from panda3d.core import TransformState

from physics.chassis.record import BECAME_STILL, BROKE_FREE, STIRRED, STRUCK
from physics.group import WheelControllerGroup as Group
from physics.mirror import Mirror
from physics.runtime.backlog import Backlog
from physics.runtime.clock import Clock
from physics.runtime.contact_memory import forget_friction
from physics.runtime.gravity import spread_gravity
from physics.runtime.islands import Islands
from physics.runtime.news import News
from physics.runtime.roster import Roster
from physics.runtime.sleep import Sleep
from physics.runtime.stepper import Stepper
from physics.surfaces import Surfaces

CHORE_INTERVAL = 8  # ticks between sweeps of Panda3D's transform cache, which nobody else may do


class Runtime:
    def __init__(self, world: BulletWorld, clock: Clock, substep_rate: float, news: News) -> None:
        self.world, self.clock, self.substep_rate, self.news = world, clock, substep_rate, news
        self.world_steps = 0  # unlike the clock, this never goes back
        self.restores = 0
        self._gravity = world.get_gravity()
        self.surfaces, self.backlog = Surfaces(), Backlog()
        self.mirror = mirror = Mirror(world, self.surfaces.index)
        self.roster, self.islands, self.sleep = Roster(mirror), Islands(mirror), Sleep(mirror)
        self.stepper = Stepper(self.roster, self.islands, mirror, self.surfaces, self.backlog)

    def add(self, group: Group) -> None:
        self.roster.add(group)
        self.islands.add(group)
        self.sleep.add(group)

    def remove(self, group: Group) -> None:
        self.sleep.remove(group)
        self.islands.remove(group)
        self.roster.remove(group)

    def drop(self, group: Group) -> None:
        """Takes a group out, if it is in. Listeners hear of it when the news is next told."""
        if self.roster.by_node.get(group.node) is group:
            group.leave()
            self.news.has_left(group)

    def tick(self) -> list[Group]:
        """Returns the groups whose hold has broken."""
        mirror, roster, clock = self.mirror, self.roster, self.clock
        if self.world.get_gravity() != self._gravity:
            self._take_gravity()
        mirror.read(clock.dt)
        if roster.stale or mirror.lost or mirror.reweighed or roster.ignoring:
            self.take_in_changes()
        try:
            eventful = self.stepper.solve(clock.dt)
            mirror.write()
            broke_free = self._take_events(eventful) if eventful else []
            if self.backlog.is_open and self.islands.trailers and mirror.has_newcomers():
                self._drop_absent()
            self.world.do_physics(clock.dt, 0)
            clock.ticks += 1
            self.world_steps += 1
            if self.sleep.dozing:
                self.sleep.notice_sleepers()
            if clock.ticks % CHORE_INTERVAL == 0:
                self._do_chores()
        finally:
            if self.backlog.is_open:
                self.backlog.close()
        return broke_free

    def look(self) -> None:
        """Sees the world as it is now, between ticks. Groups whose bodies have left are dropped."""
        self.mirror.sync()
        self._drop_lost()

    def take_in_changes(self) -> None:
        """Brings the tables up to date with what the mirror has seen and users have set."""
        mirror, roster = self.mirror, self.roster
        self._drop_lost()
        while mirror.reweighed:
            if group := roster.by_node.get(mirror.reweighed.pop()):
                roster.stale[group] = None
        for group in list(roster.stale):
            roster.refit(group)
            group.keep_design()
            group.wake()
            rate = group.substep_rate or self.substep_rate
            group.raw.substep_count = self.clock.substeps_at(rate)
            self.islands.survey(self.islands.lead_of(group))
        roster.stale.clear()
        roster.resolve_ignored()

    def _take_gravity(self) -> None:
        spread_gravity(self.world, self._gravity)
        self._gravity = self.world.get_gravity()
        for group in self.roster.by_node.values():
            group.mark_changed()

    def _drop_lost(self) -> None:
        while self.mirror.lost:
            if group := self.roster.by_node.get(self.mirror.lost.pop()):
                self.drop(group)

    def _drop_absent(self) -> None:
        """Bullet must not step a hitch whose body a callback has just taken out of the world."""
        present = set(self.world.get_rigid_bodies())
        for group in [group for node, group in self.roster.by_node.items() if node not in present]:
            self.drop(group)

    def _take_events(self, rows: list[int]) -> list[Group]:
        broke_free, struck = [], set()
        for group in map(self.roster.by_row.__getitem__, rows):
            events, group.raw.events = group.events, 0
            if events & STIRRED:
                self.sleep.stir(group)
            elif events & BECAME_STILL:
                self.sleep.let_doze(group)
            if events & BROKE_FREE:
                broke_free.append(group)
            if events & STRUCK:
                struck.add(group.node)
        if struck:
            forget_friction(self.world, struck)
        return broke_free

    def _do_chores(self) -> None:
        TransformState.garbage_collect()
        turn = self.clock.ticks // CHORE_INTERVAL % max(self.roster.groups.used, 1)
        if group := self.roster.by_row.get(turn):
            self.roster.check_body(group)
