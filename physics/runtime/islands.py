"""Islands: a group and the trailers behind it, which are solved together and sleep together."""

import itertools

from physics.group import WheelControllerGroup as Group
from physics.mirror import Mirror


class Islands:
    def __init__(self, mirror: Mirror) -> None:
        self.trailers: dict[Group, Group] = {}  # by their tractors
        self.tractors: dict[Group, Group] = {}  # by their trailers
        self.stepped_by_python: dict[Group, None] = {}  # the leads of those with a callback
        self._mirror = mirror
        self._teams = itertools.count(1)

    def add(self, group: Group) -> None:
        self._form(group)

    def remove(self, group: Group) -> None:
        """The group must be hitched to nothing."""
        self._mirror.ground.bodies["team"][group.body] = 0
        self.stepped_by_python.pop(group, None)

    def link(self, tractor: Group, trailer: Group) -> None:
        self.trailers[tractor], self.tractors[trailer] = trailer, tractor
        tractor.raw.machine.hitch.roll_impulse = 0.0
        self._form(self.lead_of(tractor))

    def unlink(self, tractor: Group) -> None:
        trailer = self.trailers.pop(tractor)
        del self.tractors[trailer]
        self._form(self.lead_of(tractor))
        self._form(trailer)

    def lead_of(self, group: Group) -> Group:
        while group in self.tractors:
            group = self.tractors[group]
        return group

    def train_of(self, group: Group) -> list[Group]:
        """A group and all that it tows."""
        train = [group]
        while train[-1] in self.trailers:
            train.append(self.trailers[train[-1]])
        return train

    def survey(self, lead: Group) -> None:
        """Follows the members' masses and callbacks."""
        train = self.train_of(lead)
        has_callback = any(g.substep_callback or g.on_substep_complete.listeners for g in train)
        lead.raw.machine.train_mass = sum(group.node.mass for group in train) or 1.0
        for group in train:
            group.raw.is_stepped_by_python = has_callback
            self.stepped_by_python.pop(group, None)
        if has_callback:
            self.stepped_by_python[lead] = None

    def _form(self, lead: Group) -> None:
        """Wheels never see a body of their own island, which is known by its team number."""
        team = next(self._teams)
        for group in self.train_of(lead):
            trailer = self.trailers.get(group)
            row = trailer.row if trailer else -1
            group.raw.update(team=team, leads_island=group is lead, trailer=row)
            self._mirror.ground.bodies["team"][group.body] = team
            group.forget_ground()
            group.wake()
        self.survey(lead)
