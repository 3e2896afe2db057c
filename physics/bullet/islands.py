"""Islands: a chassis and the trailers behind it, which are solved together and sleep together."""

import itertools

from physics.bullet.assembly import Assembly
from physics.bullet.mirror import Mirror
from physics.bullet.skipped_pairs import SkippedPairs
from physics.core.tables import row_of
from physics.solver.chassis import NO_TRAILER


class Islands:
    def __init__(self, mirror: Mirror, hitched_pairs: SkippedPairs) -> None:
        self.trailers: dict[Assembly, Assembly] = {}  # by their tractors
        self.tractors: dict[Assembly, Assembly] = {}  # by their trailers
        self.stepped_by_python: dict[Assembly, None] = {}  # the leads of those with a callback
        self.longest = 1  # the most members that any has had
        self._mirror, self._hitched_pairs = mirror, hitched_pairs
        self._collision_groups = itertools.count(1)

    def add(self, assembly: Assembly) -> None:
        self._form(assembly)

    def remove(self, assembly: Assembly) -> None:
        """It must be hitched to nothing."""
        body = self._mirror.ground.bodies[assembly.coupling.body]
        body["collision_group"] = body["is_tangled"] = body["is_placed"] = 0
        self.stepped_by_python.pop(assembly, None)

    def link(self, tractor: Assembly, trailer: Assembly) -> None:
        self.trailers[tractor], self.tractors[trailer] = trailer, tractor
        self._form(self.lead_of(tractor))

    def unlink(self, tractor: Assembly) -> None:
        trailer = self.trailers.pop(tractor)
        del self.tractors[trailer]
        trailer.coupling.has_history = False  # as if put there, which may be inside its tractor
        self._form(self.lead_of(tractor))
        self._form(trailer)

    def lead_of(self, assembly: Assembly) -> Assembly:
        while assembly in self.tractors:
            assembly = self.tractors[assembly]
        return assembly

    def train_of(self, assembly: Assembly) -> list[Assembly]:
        """An assembly and all that it tows."""
        train = [assembly]
        while train[-1] in self.trailers:
            train.append(self.trailers[train[-1]])
        return train

    def update(self, lead: Assembly) -> None:
        """Follows the members' masses and callbacks, and the lead's count of substeps."""
        train = self.train_of(lead)
        has_callback = any(member.has_callback for member in train)
        lead.chassis.machine.train_mass = sum(member.node.mass for member in train) or 1.0
        for member in train:
            member.coupling.is_stepped_by_python = has_callback
            member.chassis.substep_count = lead.chassis.substep_count
            self.stepped_by_python.pop(member, None)
        if has_callback:
            self.stepped_by_python[lead] = None

    def _form(self, lead: Assembly) -> None:
        """Neither wheels nor hulls meet a body of their own island.

        A contact of Bullet's would close a loop with our hitches, and the two would pump energy in.
        """
        group, train = next(self._collision_groups), self.train_of(lead)
        self.longest = max(self.longest, len(train))
        for index, member in enumerate(train):
            trailer, chassis = self.trailers.get(member), member.chassis
            chassis.trailer = row_of(trailer.chassis) if trailer else NO_TRAILER
            chassis.collision_group, chassis.train_index = group, index
            body = self._mirror.ground.bodies[member.coupling.body]
            body["collision_group"], body["lead"] = group, row_of(lead.chassis)
            body["row"], body["is_hitched"] = row_of(chassis), len(train) > 1
            self._hitched_pairs.skip(member.node, [behind.node for behind in train[index + 1 :]])
            member.forget_ground()
            member.wake()
        self._hitched_pairs.clear_stale_contacts()
        self.update(lead)
