"""`Batch`: many copies of one vehicle, which share fixed ground and never meet each other."""

import os
from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import ArrayLike
from panda3d.bullet import BulletWorld

from physics.batch import states
from physics.batch.arguments import chosen, each_member, value_rows
from physics.batch.designs import Design, follow_designs
from physics.batch.site import Site
from physics.batch.standing import POSE, stand, start_members
from physics.batch.tables import AS_OWN, MemberTables
from physics.batch.tick import run_members
from physics.blueprint import Blueprint
from physics.bullet.clock import Clock
from physics.core.errors import InputError, check_kind
from physics.core.fields import Mask, checked_number, checked_whole
from physics.core.strict import Strict
from physics.core.threads import THREADS, run_in_parts
from physics.members import Array, Members, Selection, measure_ranges
from physics.simulation import SUBSTEP_RATES, TICK_RATES
from physics.vehicle.state import VehicleState, check_layout, layout_of
from physics.vehicle.vehicle import FAR, SPEEDS

WORK_PER_THREAD = 100  # ticks of one member; fewer do not repay the cost of waking a thread
RAYS_PER_TICK = 4  # that cost about as much as one of those


class Batch(Members, Strict):
    """`count` vehicles of one preset, with any trailers, on a copy of `world`'s fixed ground.

    They start at rest at the origin. `where` is a mask with a flag for each member. A member's
    results are the same whatever the count, its index and `threads`.
    """

    def __init__(
        self,
        world: BulletWorld,
        preset: str | Path | Blueprint,
        count: int = 1,
        tick_rate: float = 100,
        substep_rate: float = 400,
        threads: int | None = None,
    ) -> None:
        check_kind("world", world, BulletWorld)
        self._blueprint = preset if isinstance(preset, Blueprint) else Blueprint.load(preset)
        count = checked_whole("count", count, (1, np.inf))
        self._clock = clock = Clock(checked_number("tick_rate", tick_rate, TICK_RATES, "Hz"))
        rate = checked_number("substep_rate", substep_rate, SUBSTEP_RATES, "Hz")
        self.threads = (os.cpu_count() or 1) if threads is None else threads
        self._site = Site(world)
        self._design = partial(Design, self._site, dt=clock.dt, substeps=clock.substeps_at(rate))
        design = self._design(self._blueprint, {})
        _check_memory(design, count)
        self._tables = tables = MemberTables(self._site, design, count)
        self._collided, members = np.zeros(count, np.bool_), np.arange(count)
        wheels = members[:, None] * tables.wheels.width + np.arange(len(self._blueprint.wheels))
        self._selections = (
            Selection(tables.chassis, members * tables.chassis.width),
            Selection(tables.wheels, wheels.ravel()),
        )
        self._stand(members[:1], np.zeros((1, 3)), np.zeros(1), np.zeros(1))
        tables.copy(0, members[1:])

    def __len__(self) -> int:
        return len(self._collided)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} {self._blueprint.name}>"

    @property
    def blueprint(self) -> Blueprint:
        """The one that it was made from, without what `set_values` has changed."""
        return self._blueprint

    @property
    def dt(self) -> float:
        """The length of a tick, in seconds."""
        return self._clock.dt

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self._clock.time

    @property
    def threads(self) -> int:
        """The most that a call may use."""
        return self._threads

    @threads.setter
    def threads(self, count: int) -> None:
        self._threads = checked_whole("threads", count, THREADS)

    @property
    def collided(self) -> Array:
        """Whether each, or its trailer, has hit fixed ground since its reset or `set_state`."""
        return self._collided.copy()

    def tick(self, n: int = 1) -> None:
        """Runs `n` ticks, in one compiled call on each thread."""
        ticks = checked_whole("The number of ticks", n, (0, 1e15))
        parts, ground, dt = self._parts(ticks), self._site.ground, self.dt
        tables = list(map(self._tables.tables, range(parts)))

        def run(part: int, first: int, last: int) -> None:
            run_members(tables[part], ground, self._collided, first, last, ticks, dt)

        run_in_parts(run, len(self), parts)
        self._clock.ticks += ticks

    def reset(
        self,
        positions: ArrayLike | None = None,
        headings: ArrayLike | None = None,
        speeds: ArrayLike = 0,
        where: ArrayLike | None = None,
    ) -> None:
        """Stands members upright, as `Vehicle.reset` does: where they are, unless told where."""
        members, count = chosen(where, len(self)), len(self)
        if positions is None:
            positions = self._origins()
        if headings is None:
            headings = self.headings
        self._stand(
            members,
            each_member("positions", positions, members, (count, 3), FAR, "m"),
            each_member("headings", headings, members, (count,), FAR, "°"),
            each_member("speeds", speeds, members, (count,), SPEEDS, "m/s"),
        )

    def get_state(self, index: int) -> VehicleState:
        """The motion, controls and damage of one member and its trailers."""
        return states.capture(self._tables.train(checked_whole("index", index, (0, len(self) - 1))))

    def set_state(self, state: VehicleState, where: ArrayLike | None = None) -> None:
        """Takes a state from any vehicle or member of the same layout."""
        check_kind("The argument of set_state", state, VehicleState)
        members = chosen(where, len(self))
        check_layout(self._tables.own.train, state)
        if len(members):
            states.apply(self._tables.train(members[0]), state)
            self._tables.copy(members[0], members[1:])
            self._collided[members] = False

    def set_values(self, values: Mapping[str, Any], where: ArrayLike | None = None) -> None:
        """Preset values by dotted key, on top of earlier ones. Members keep moving as they were.

        Each different set of values is a blueprint to build. If any is refused, none is taken.
        """
        tables, members = self._tables, chosen(where, len(self))
        formers = [tables.designs[index] for index in tables.design_of[members].tolist()]
        fresh: dict[str, Design] = {}
        designs = []
        rows = value_rows(self._blueprint, values, members, len(self))
        for former, own in zip(formers, rows, strict=True):
            merged = {key: x for key, x in former.values.items() if key not in own} | own
            if (key := repr(merged)) not in tables.index_of and key not in fresh:
                fresh[key] = self._variant(deepcopy(merged))
            designs.append(fresh.get(key) or tables.designs[tables.index_of[key]])
        tables.assign(members, designs)
        if changed := [place for place, old in enumerate(formers) if designs[place] is not old]:
            shifts = np.array([designs[each].centers - formers[each].centers for each in changed])
            follow_designs(tables.tables(), members[changed], shifts)

    def _variant(self, values: Mapping[str, Any]) -> Design:
        own = self._tables.own
        design = self._design(self._blueprint.with_values(values), values, own)
        if list(map(layout_of, design.train)) != list(map(layout_of, own.train)):
            raise InputError(
                "Members must all have the same wheels, parts and trailers. Make another Batch."
            )
        return design

    def _origins(self) -> Array:
        """Over each preset's origin, which a vehicle on its roof has in the air."""
        centers = self._tables.summaries["center_of_mass"][self._tables.design_of]
        offsets = np.einsum("ij,ijk->ik", centers, self.rotations)
        origins: Array = self.positions - offsets * (1, 1, 0)
        return origins

    def _stand(self, members: Array, positions: Array, headings: Array, speeds: Array) -> None:
        tables = self._tables
        poses = np.zeros((len(members), tables.chassis.width), POSE)
        indices = tables.summaries["stands_as"][tables.design_of[members]]
        for index in np.unique(indices).tolist():
            design, own = tables.own if index == AS_OWN else tables.designs[index], indices == index
            poses[own] = stand(
                self._site, design.blueprint, design.footprint, positions[own], headings[own]
            )
        tables.reset(members)
        start_members(tables.tables(), members, poses.ravel(), speeds)
        self._collided[members] = False

    def _parts(self, ticks: float) -> int:
        return max(1, min(self._threads, len(self), int(len(self) * ticks / WORK_PER_THREAD)))

    def _select(self) -> tuple[Selection, Selection]:
        return self._selections

    def _measure(self, rays: Array, reach: float, distances: Array) -> None:
        (table, rows), parts = self._selections[0], self._parts(distances.shape[1] / RAYS_PER_TICK)

        def run(_: int, first: int, last: int) -> None:
            search = self._site.search(Mask.ALL)
            measure_ranges(search, table.rows, rows, rays, reach, distances, first, last)

        run_in_parts(run, len(self), parts)


def _check_memory(design: Design, count: int) -> None:
    size = sum(source.rows.nbytes for source in design.sources)
    free = psutil.virtual_memory().available
    if size * count > free:
        need = f"{count:,} of {design.blueprint.name} take {size * count / 1e9:,.1f} GB"
        room = f"{free / 1e9:,.1f} GB of memory is free. At most {free // size:,} would fit"
        raise InputError(f"count is too large: {need}, and {room}.")
