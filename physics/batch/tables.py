"""`MemberTables`: the solver's rows for all members, and the designs whose models they name."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.batch.designs import KINDS, Design, Unit, by_kind
from physics.batch.site import Site, with_room
from physics.core.columns import Source
from physics.core.copies import reset_offsets, snapshot_span
from physics.core.records import Record
from physics.core.roles import CONTROL, MODEL_TABLE
from physics.core.storage import Storage
from physics.core.views import view_of
from physics.ruts import NO_RUTS
from physics.solver.chassis import NO_TRAILER
from physics.solver.tables import WORKSPACE, Tables
from physics.tire.library import LIBRARY

Array = NDArray[Any]
CHUNK = 256  # members that are reset at a time, which bounds the memory that takes
SPARE_DESIGNS = 256  # that no member has, and are kept in case their values come back
AS_OWN = -1
SUMMARY = np.dtype([("center_of_mass", float, 3), ("stands_as", np.intp), ("serial", np.intp)])
"""Of a design. It stands as itself or `AS_OWN`, and a newer design has a higher serial."""


class Block:
    """All rows of one kind. Each member has `width` of them, side by side."""

    def __init__(
        self, kind: type[Record], count: int, source: Source, resets_controls: bool
    ) -> None:
        self.kind, self.width, layout = kind, len(source.rows), kind._layout
        self.rows = np.zeros(count * self.width, layout.row)
        self.grid = self.rows.reshape(count, self.width)
        self.bytes = self.rows.view(np.uint8).reshape(count, self.width, layout.row.itemsize)
        self.bytes[:] = self._bytes_of(source.rows)
        self.templates, self.models = self.bytes[:0].copy(), source.models[:0]  # by design
        self._is_reset = np.zeros(layout.row.itemsize, np.bool_)
        self._is_reset[reset_offsets(layout)] = True
        if resets_controls:
            start = layout.starts[CONTROL.table]
            self._is_reset[start : start + layout.size(CONTROL.table)] = True

    def _bytes_of(self, rows: Array) -> Array:
        return rows.view(np.uint8).reshape(self.width, self.rows.itemsize)

    def set_design(self, index: int, source: Source) -> None:
        self.templates = with_room(self.templates, index + 1)
        self.templates[index] = self._bytes_of(source.rows)
        count = len(source.models)
        self.models = with_room(self.models, (index + 1) * count)
        own = self.models[index * count : (index + 1) * count]
        own.view(np.uint8)[:] = source.models.view(np.uint8)

    def reset(self, members: Array, designs: Array) -> None:
        self.bytes[members] = np.where(self._is_reset, self.templates[designs], self.bytes[members])

    def records(self, member: int, templates: Sequence[Record]) -> list[Any]:
        """Raw records that are a member's own rows, with the models of `templates`."""
        memory, records = self.rows.view(np.uint8).data, []
        for row, template in enumerate(templates, member * self.width):
            storage = Storage(template._storage.model, b"")
            storage.data, storage.base = memory, row * self.rows.itemsize
            records.append(view_of(self.kind, storage, template._starts, is_raw=True))
        return records


class MemberTables:
    """`design_of` has each member's index in `designs`. `own` has the batch's own values."""

    def __init__(self, site: Site, design: Design, count: int) -> None:
        self._site, self.own, self.design_of = site, design, np.zeros(count, np.intp)
        self.designs: list[Design] = []
        self.index_of: dict[str, int] = {}  # by a design's key
        self._published = 0
        self.summaries = np.zeros(0, SUMMARY)  # by design
        self.blocks = self.chassis, self.wheels, self.spans = tuple(
            Block(kind, count, source, resets_controls=kind is KINDS[1])
            for kind, source in zip(KINDS, design.sources, strict=True)
        )
        inputs = self.chassis.rows["inputs"]
        inputs["first_wheel"] = np.cumsum(inputs["wheel_count"]) - inputs["wheel_count"]
        inputs["first_span"] = np.cumsum(inputs["span_count"]) - inputs["span_count"]
        inputs["trailer"] = np.arange(1, len(inputs) + 1)
        self.chassis.grid["inputs"]["trailer"][:, -1] = NO_TRAILER
        self._workspaces: list[Array] = []  # for each thread
        self._publish(0, design)
        self._link(np.arange(count))

    def tables(self, thread: int = 0) -> Tables:
        while len(self._workspaces) <= thread:
            self._workspaces.append(np.zeros(self.chassis.width, WORKSPACE))
        chassis, wheels, spans = self.blocks
        shared = self._site.surfaces.array, LIBRARY.array, NO_RUTS, self._workspaces[thread]
        return Tables(chassis.models, chassis.rows, wheels.models, wheels.rows, spans.rows, *shared)

    def train(self, member: int) -> list[Unit]:
        """Raw records that read and write a member's rows."""
        templates = self.designs[self.design_of[member]].train
        chassis, wheels, spans = (
            iter(block.records(member, own))
            for block, own in zip(self.blocks, by_kind(templates), strict=True)
        )
        return [
            Unit(
                next(chassis),
                (*islice(wheels, len(x.wheels)),),
                (*islice(spans, len(x.spans)),),
            )
            for x in templates
        ]

    def reset(self, members: Array) -> None:
        """All state but damage goes back to the design's. The driver's controls stay."""
        for first in range(0, len(members), CHUNK):
            chunk = members[first : first + CHUNK]
            for block in self.blocks:
                if block.width:
                    block.reset(chunk, self.design_of[chunk])

    def copy(self, member: int, others: Array) -> None:
        """Gives others a member's controls, state and readings."""
        for block in self.blocks:
            span = snapshot_span(block.kind._layout)
            block.bytes[others, :, span] = block.bytes[member, :, span].copy()

    def assign(self, members: Array, designs: Sequence[Design]) -> None:
        """Gives each of `members` its design. Their state stays as it is."""
        self.design_of[members] = [self.index_of.get(each.key, -1) for each in designs]
        fresh = {each.key: each for each in designs if each.key not in self.index_of}
        if fresh:
            end = len(self.designs)
            places = chain(self._forgettable(), range(end, end + len(fresh)))
            for design, index in zip(fresh.values(), places, strict=False):
                self._publish(index, design)
            self.design_of[members] = [self.index_of[each.key] for each in designs]
        self._link(members)

    def _forgettable(self) -> list[int]:
        """The designs that no member has, from the oldest, but for the spare ones."""
        users = np.bincount(self.design_of[self.design_of >= 0], minlength=len(self.designs))
        unused = np.flatnonzero(users == 0)
        by_age: list[int] = unused[self.summaries["serial"][unused].argsort()].tolist()
        return by_age[: max(len(by_age) - SPARE_DESIGNS, 0)]

    def _publish(self, index: int, design: Design) -> None:
        """Puts a design in the place of another, or at the end."""
        if index < len(self.designs):
            del self.index_of[self.designs[index].key]
        self.designs[index : index + 1], self.index_of[design.key] = [design], index
        stands_as = AS_OWN if design.footprint is self.own.footprint else index
        self.summaries = with_room(self.summaries, index + 1)
        self.summaries[index] = design.blueprint.body.center_of_mass, stands_as, self._published
        self._published += 1
        self._site.set_hulls(index * len(design.hulls), design.hulls)
        for block, source in zip(self.blocks, design.sources, strict=True):
            block.set_design(index, source)

    def _link(self, members: Array) -> None:
        """Points members at their designs' models and hulls, and takes their masses."""
        designs, chassis = self.design_of[members], self.chassis
        for block in self.blocks:
            if MODEL_TABLE in block.kind._layout.dtypes:
                block.grid["model"][members] = designs[:, None] * block.width + range(block.width)
        inputs, templates = chassis.grid["inputs"], chassis.templates.view(chassis.rows.dtype)
        inputs["hull_body"][members] = self._site.first_hull + chassis.grid["model"][members]
        for part in ("body", "machine"):
            inputs[part][members] = templates["inputs"][part][designs, :, 0]
