"""`KeptRows`: an assembly's records as they were, in little memory, to show but not to run from."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from physics.core.columns import leaves
from physics.core.copies import offsets_of, snapshot_bytes, snapshot_span
from physics.core.records import Layout, Record
from physics.wheel.record import WheelRecord

Words = NDArray[np.uint64]


class KeptRows(NamedTuple):
    """Most words never change, so it has only those that differ from a shared `base`."""

    records: tuple[Record, ...]
    mask: Words
    base: Words
    is_changed: bytes  # a bit for each word
    changes: bytes

    @classmethod
    def of(cls, records: tuple[Record, ...], last: Self | None) -> Self:
        words = np.frombuffer(joined_rows(records), np.uint64)
        if last and last.records == records:
            records, mask, base = last[:3]
        else:
            mask = _mask_of(tuple(record._layout for record in records))
            base = words & mask
        is_changed = words & mask != base
        bits = np.packbits(is_changed).tobytes()
        return cls(records, mask, base, bits, words[is_changed].tobytes())

    def write(self) -> None:
        words, bits = self.base.copy(), np.frombuffer(self.is_changed, np.uint8)
        is_changed = np.unpackbits(bits, count=len(words)).view(np.bool_)
        words[is_changed] = np.frombuffer(self.changes, np.uint64)
        write_rows(self.records, words.tobytes())


def joined_rows(records: tuple[Record, ...]) -> bytes:
    """An exact copy."""
    return b"".join(map(snapshot_bytes, records))


def write_rows(records: tuple[Record, ...], joined: bytes) -> None:
    rest = memoryview(joined)
    for own in map(snapshot_bytes, records):
        own[:], rest = rest[: len(own)], rest[len(own) :]


@cache
def _mask_of(layouts: tuple[Layout, ...]) -> Words:
    return np.concatenate(list(map(_kept_bytes, layouts))).view(np.uint64)


@cache
def _kept_bytes(layout: Layout) -> NDArray[np.uint8]:
    """All but the contact caches, which no reading shows."""
    kept = np.full(layout.row.itemsize, 0xFF, np.uint8)
    for leaf in leaves(layout.kind):
        if leaf.path[0] == WheelRecord.contact_cache.slot:
            kept[offsets_of(layout, leaf)] = 0
    return kept[snapshot_span(layout)]
