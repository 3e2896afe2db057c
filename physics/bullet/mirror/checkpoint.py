"""`Checkpoint`: what the mirror must remember for a snapshot."""

import numpy as np
from numpy.typing import NDArray

from physics.bullet.mirror.packing import fill_ancestors
from physics.bullet.mirror.store import Store

RATES = ("velocity", "angular_velocity", "acceleration")


class Checkpoint:
    """Tells later what has changed since, and holds the changes that no tick had seen yet."""

    def __init__(self, store: Store) -> None:
        self._store, self._fixed_edits = store, store.fixed_edits
        self._serials = self._serials_now().copy()
        colliders = store.ground.colliders
        self._changed = np.flatnonzero(colliders["changed_tick"] > store.status.tick)
        self._previous = {
            name: colliders[name][self._changed] for name in ("previous_min", "previous_max")
        }
        self._kinematic = np.flatnonzero(store.ground.bodies["is_kinematic"])
        self._links = store.exchange.links[self._kinematic]  # with the poses that they move from
        self._rates = {name: store.ground.bodies[name][self._kinematic] for name in RATES}

    def _serials_now(self) -> NDArray[np.int64]:
        serials: NDArray[np.int64] = self._store.ground.bodies["serial"]
        return serials[: self._store.status.body_count]

    def has_fixed_ground_changed(self) -> bool:
        return self._store.fixed_edits != self._fixed_edits

    def replaced_bodies(self) -> set[int]:
        """The indices that have been freed or given to other bodies since."""
        serials = self._serials_now()[: len(self._serials)]
        return set(np.flatnonzero(serials != self._serials).tolist())

    def restore_changes(self) -> None:
        """Makes the unseen changes those of the checkpoint, unless bodies have come or gone.

        Putting the bodies back marked them all as changed, which would wake their neighbors.
        """
        if not np.array_equal(np.trim_zeros(self._serials_now()), np.trim_zeros(self._serials)):
            return
        ground, tick = self._store.ground, self._store.status.tick
        colliders, leaves = ground.colliders, ground.colliders["leaf"]
        colliders["changed_tick"] = np.minimum(colliders["changed_tick"], tick)
        colliders["changed_tick"][self._changed] = tick + 1
        self._store.status.are_lists_valid = False
        for name, values in self._previous.items():
            colliders[name][self._changed] = values
        ground.tree["changed_tick"][leaves] = colliders["changed_tick"]
        fill_ancestors(ground.tree["changed_tick"], np.maximum)
        self._store.exchange.links[self._kinematic] = self._links
        for name, values in self._rates.items():
            ground.bodies[name][self._kinematic] = values
