"""Reaches the counters of a world's broadphase, which decide the order of its contacts.

Bullet's `btDbvtBroadphase` does a little upkeep in each step, and two cursors say where:

- `m_opath` picks the leaf that is reinserted, and so shapes the tree and the order of new pairs.
- `m_cid` picks the pairs that are checked, and so when and in what order old pairs go.

Both outlive the bodies. Bullet's `resetPool` zeroes them, but Panda3D does not bind it, and steps
that turned them on would call the user's tick callback. So they are set in memory. The structures
are those of `btDbvt.h`, `btDbvtBroadphase.h` and `btSoftBody.h` in Bullet 2.84, as in Panda3D's
wheels. Only counters and flags are written, and only once the layout has been recognized.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure, c_bool, c_char, c_float, c_int, c_size_t, c_uint, c_void_p
from typing import Any

from panda3d.bullet import BulletWorld, get_bullet_version

BULLET_VERSION = 284
MAX_DISPLACEMENT = 1000.0  # m; Bullet's default, which Panda3D cannot change


class WorldInfo(Structure):
    """The start of `btSoftBodyWorldInfo`, the one published object that knows a world's parts."""

    _fields_ = (
        ("densities_and_offset", c_float * 3),
        ("max_displacement", c_float),
        ("water_normal", c_float * 4),
        ("broadphase", c_void_p),
        ("dispatcher", c_void_p),
    )


class Array(Structure):
    """A `btAlignedObjectArray`."""

    _fields_ = (
        ("allocator", c_char),
        ("size", c_int),
        ("capacity", c_int),
        ("data", c_void_p),
        ("owns_memory", c_bool),
    )


class _Tree(Structure):
    _fields_ = (
        ("root", c_void_p),
        ("free", c_void_p),
        ("lkhd", c_int),
        ("leaves", c_int),
        ("opath", c_uint),
        ("stacks", Array * 2),
    )


class Broadphase(Structure):
    """A view of a `btDbvtBroadphase`, valid while its world lives."""

    _fields_ = (
        ("vtable", c_void_p),
        ("sets", _Tree * 2),
        ("stage_roots", c_void_p * 3),
        ("pair_cache", c_void_p),
        ("prediction", c_float),
        ("stage_current", c_int),
        ("update_percentages", c_int * 3),
        ("new_pairs", c_int),
        ("fixed_left", c_int),
        ("statistics", c_int * 3),
        ("pid", c_uint),
        ("cid", c_uint),
        ("gid", c_int),
        ("releases_pair_cache", c_bool),
        ("defers_pairs", c_bool),
        ("needs_cleanup", c_bool),
    )

    @property
    def leaf_count(self) -> int:
        return sum(tree.leaves for tree in self.sets)

    def reset(self) -> None:
        """Makes an empty broadphase act as a new one does."""
        for tree in self.sets:
            tree.opath = 0
        self.cid = self.stage_current = self.fixed_left = 0
        self.new_pairs, self.needs_cleanup = 1, True

    @contextmanager
    def deferring_pairs(self) -> Iterator[None]:
        """Bodies attached in this block are paired by the next step, which asks the filter."""
        self.defers_pairs = True
        try:
            yield
        finally:
            self.defers_pairs = False


def wrapped_address(wrapper: Any) -> int:
    """Of Bullet's object, given one of Panda3D's whose only member is a reference to it."""
    return c_size_t.from_address(wrapper.this).value


def info_of(world: BulletWorld) -> WorldInfo | None:
    """None if Bullet was built for double precision."""
    info = WorldInfo.from_address(wrapped_address(world.get_world_info()))
    return info if info.max_displacement == MAX_DISPLACEMENT else None


def broadphase_of(world: BulletWorld) -> Broadphase | None:
    """None for another build of Bullet, and for the sweep-and-prune broadphase."""
    info = info_of(world) if get_bullet_version() == BULLET_VERSION else None
    if info is None:
        return None
    found = Broadphase.from_address(info.broadphase)
    is_known = all(tree.lkhd == -1 for tree in found.sets)
    return found if is_known and tuple(found.update_percentages) == (1, 0, 10) else None
