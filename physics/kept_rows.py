"""`KeptRows`: the solver's rows as they were, in little memory, to show but not to run from."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from physics.bullet.assembly import Assembly
from physics.bullet.registry import Registry
from physics.core.columns import leaves
from physics.core.copies import offsets_of, row_bytes, snapshot_span
from physics.core.records import Layout, Record
from physics.core.tables import Table, row_of
from physics.wheel.record import WheelRecord

BASE_USES = 25  # copies that share a base; an older one would differ in what has come to rest
_NOTHING = np.zeros(0, np.uint64)

Words = NDArray[np.uint64]
Places = dict[Assembly, tuple[tuple[Record, ...], list[int]]]
"""Each one's records, and where their words start."""


class KeptRows(NamedTuple):
    """Most words seldom change, so it has only those that differ from a shared `base`."""

    generation: int  # of the registry
    places: Places
    base: Words
    uses: int
    is_changed: NDArray[np.uint8]  # a bit for each word
    changes: Words

    @classmethod
    def of(cls, registry: Registry, last: Self | None) -> Self:
        tables = registry.chassis, registry.couplings, registry.wheels, registry.spans
        words = np.concatenate([_read(table) for table in tables if table.used] or [_NOTHING])
        if not last or last.generation != registry.generation:
            places, base, uses = _places_in(registry, tables), words, 0
        elif last.uses == BASE_USES:
            places, base, uses = last.places, words, 0
        else:
            places, base, uses = last.places, last.base, last.uses
        is_changed = words != base
        bits, changes = np.packbits(is_changed), words.compress(is_changed)
        return cls(registry.generation, places, base, uses + 1, bits, changes)

    def write(self, registry: Registry) -> None:
        """To those assemblies that are still there with the same wheels."""
        words = self.base.copy()
        words[np.unpackbits(self.is_changed, count=len(words)).view(np.bool_)] = self.changes
        for assembly, (records, starts) in self.places.items():
            if registry.by_node.get(assembly.node) is assembly and records == assembly.records:
                for record, start in zip(records, starts, strict=True):
                    kept = _kept_words(record._layout)
                    row_bytes(record).view(np.uint64)[kept] = words[start : start + len(kept)]


def _read(table: Table) -> Words:
    rows = table.rows[: table.used].view(np.uint64).reshape(table.used, -1)
    return rows.take(_kept_words(table.kind._layout), 1).ravel()


def _places_in(registry: Registry, tables: tuple[Table, ...]) -> Places:
    firsts, count = {}, 0
    for table in tables:
        layout = table.kind._layout
        firsts[layout], count = count, count + table.used * len(_kept_words(layout))

    def start(record: Record) -> int:
        return firsts[record._layout] + row_of(record) * len(_kept_words(record._layout))

    # A new wheel has no row until the next tick.
    placed = (each for each in registry.by_node.values() if min(map(row_of, each.records)) >= 0)
    return {each: (each.records, list(map(start, each.records))) for each in placed}


@cache
def _kept_words(layout: Layout) -> NDArray[np.intp]:
    """Those of a snapshot, but for the contact caches, which no reading shows."""
    is_kept = np.zeros(layout.row.itemsize, np.bool_)
    is_kept[snapshot_span(layout)] = True
    for leaf in leaves(layout.kind):
        if leaf.path[0] == WheelRecord.contact_cache.slot:
            is_kept[offsets_of(layout, leaf)] = False
    return np.flatnonzero(is_kept.reshape(-1, _NOTHING.itemsize).any(axis=1))
