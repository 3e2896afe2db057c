"""Keeps a Bullet world to one simulation, since each would step it."""

import gc
from weakref import WeakValueDictionary

from panda3d.bullet import BulletWorld

from physics.core.errors import InputError

# By the address of the C++ world, which a live owner keeps from being reused.
_owners: WeakValueDictionary[int, object] = WeakValueDictionary()


def claim(world: BulletWorld, owner: object) -> None:
    """The world is `owner`'s for as long as anything refers to `owner`."""
    address = world.this  # type: ignore[attr-defined]
    if address in _owners:
        gc.collect()  # a simulation has reference cycles, so a dropped one lingers until now
    if _owners.setdefault(address, owner) is not owner:
        raise InputError(
            "This world already has a Simulation, and a second would step it twice. Use that one,"
            " or first drop every reference to it and to its vehicles."
        )


def owner_of(world: BulletWorld) -> object:
    return _owners.get(world.this)  # type: ignore[attr-defined]
