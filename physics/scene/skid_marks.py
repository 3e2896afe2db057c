"""`SkidMarks`: ribbons of rubber, ruts and track prints, in a buffer of fixed size.

Each ribbon is a chain of quads. Its last one stretches to follow the tire, and is left
behind when it gets long, or when the path bends or the mark changes.
"""

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath

from physics.core.errors import check_kind
from physics.core.fields import checked_flag, checked_whole
from physics.core.strict import Strict
from physics.scene.marks import sections
from physics.scene.marks.buffer import QuadBuffer
from physics.scene.marks.sections import ACROSS, DISTANCE, POINT, SECTION_SIZE, STRENGTH
from physics.scene.tires import Tires
from physics.simulation import Simulation
from physics.visuals.arrays import Floats, Indices, dots, lengths

CAPACITIES = (256, 1_000_000)  # quads
SAMPLE_RATE = 50.0  # Hz, about. It counts ticks, so that no frame rate changes a mark
SHORTEST_STEP = 0.1  # of the radius; a tire that has moved less adds nothing yet
CONTACT_PLAY = 0.3  # of the radius: how far a contact may wander beyond the tire's own travel
SPEED_MARGIN = 1.5  # a tire may have been this much faster since the last sample


class SkidMarks(Strict):
    """Draws the marks of every wheel in a simulation under `parent`.

    `capacity` counts quads, each up to 1.5 m long. The oldest marks make way for new ones.
    """

    root: NodePath

    def __init__(self, simulation: Simulation, parent: NodePath, capacity: int = 8192) -> None:
        check_kind("simulation", simulation, Simulation)
        check_kind("parent", parent, NodePath)
        capacity = checked_whole("capacity", capacity, CAPACITIES, "quads")
        self.enabled = True
        self._buffer = QuadBuffer(parent, capacity)
        self.root = self._buffer.root
        self._simulation, self._tires = simulation, Tires(simulation)
        self._ground_poses: dict[int, bytes] = {}
        self._generation, self._was_past = -1, False
        self.clear()
        simulation.after_tick.keep(self._lay)
        simulation.on_frame.keep(self._draw)
        simulation.on_restore.keep(self._erase_future)

    @property
    def enabled(self) -> bool:
        """Whether new marks are laid."""
        return self._is_enabled

    @enabled.setter
    def enabled(self, is_enabled: bool) -> None:
        self._is_enabled = checked_flag("enabled", is_enabled)

    @property
    def capacity(self) -> int:
        """Changing it keeps as many of the newest marks as fit."""
        return self._buffer.size

    @capacity.setter
    def capacity(self, capacity: int) -> None:
        self._buffer.resize(checked_whole("capacity", capacity, CAPACITIES, "quads"))
        self._open[:] = -1
        self._draw(0.0)  # or they would be missing until the next frame

    def clear(self) -> None:
        """Removes every mark."""
        self._buffer.clear()
        self._ground_poses.clear()
        self._tips = self._tails = np.zeros((0, SECTION_SIZE))  # the ends of each tire's last quad
        self._open = np.zeros(0, np.int64)  # that quad's number, or -1

    def destroy(self) -> None:
        self._simulation.after_tick.remove(self._lay)
        self._simulation.on_frame.remove(self._draw)
        self._simulation.on_restore.remove(self._erase_future)
        self.root.remove_node()

    def corners(self) -> tuple[Floats, Floats]:
        """The marks' corners as (quads, 4, 3), in no order, and the opacity at each."""
        quads = self._buffer.quads.reshape(-1, 4)
        quads = quads[quads["color"][..., 3].any(axis=1)]
        return quads["vertex"], quads["color"][..., 3] / 255

    def _lay(self) -> None:
        tires = self._tires
        tires.read()
        rows = tires.rows
        if missing := len(tires.is_wheel) - len(self._tips):
            self._tips = np.pad(self._tips, ((0, missing), (0, 0)))
            self._tails = np.pad(self._tails, ((0, missing), (0, 0)))
            self._open = np.pad(self._open, (0, missing), constant_values=-1)
        stride = max(round(self._simulation.tick_rate / SAMPLE_RATE), 1)
        self._tips[:, STRENGTH] *= rows.is_grounded
        if self._simulation.tick_count % stride == 0:
            self._sample(stride * self._simulation.dt)

    def _sample(self, interval: float) -> None:
        tires, rows, ruts = self._tires, self._tires.rows, self._simulation.ruts
        skid, shows_ruts = tires.skid(), bool(ruts.views and ruts.max_tiles)
        strength = sections.strengths(tires, skid, not shows_ruts) * self._is_enabled
        was_marking = self._tips[:, STRENGTH] > 0.0
        if not np.count_nonzero(strength + was_marking):
            return
        step = tires.surface_points() - self._tips[:, POINT]
        has_moved = dots(step, step) > (SHORTEST_STEP * rows.wheel.radius) ** 2
        is_marking = (strength > 0.0) & ~self._is_on_movable_ground()
        (active,) = ((is_marking != was_marking) | (is_marking & has_moved)).nonzero()
        if len(active):
            new = sections.cross_sections(tires, skid, strength * is_marking)
            self._extend(active, new.take(active, 0), self._reach(interval)[active])

    def _is_on_movable_ground(self) -> NDArray[np.bool_]:
        bodies, under = self._simulation.runtime.mirror.ground.bodies, self._tires.rows.contact.body
        is_movable: NDArray[np.bool_] = bodies["is_dynamic"][under] | bodies["is_kinematic"][under]
        return is_movable

    def _reach(self, interval: float) -> Floats:
        """How far each contact can be from its ribbon's tip. Any farther, it was teleported."""
        rows = self._tires.rows
        speed = np.hypot(rows.longitudinal_speed, rows.lateral_speed)
        reach: Floats = speed * (SPEED_MARGIN * interval) + CONTACT_PLAY * rows.wheel.radius
        return reach

    def _extend(self, active: Indices, new: Floats, reach: Floats) -> None:
        """Joins each active tire's ribbon to its new cross section, or starts one there."""
        tip, tail, number = (
            self._tips.take(active, 0),
            self._tails.take(active, 0),
            self._open[active],
        )
        is_joined, buffer = sections.can_join(tip, new, reach), self._buffer
        new[:, ACROSS] *= np.copysign(1.0, dots(new[:, ACROSS], tip[:, ACROSS]))[:, None]
        step = lengths(new[:, POINT] - tip[:, POINT])[:, 0]
        new[:, DISTANCE] = (tip[:, DISTANCE] + step) * is_joined
        is_recent = number >= max(buffer.taken - buffer.size // 2, 0)  # an older one may be gone
        is_split = is_joined & ~(is_recent & sections.can_stretch(tail, tip, new))
        np.copyto(tail, tip, where=is_split[:, None])
        number[is_split] = buffer.take(int(np.count_nonzero(is_split)))
        number[~is_joined] = -1
        self._tips[active], self._tails[active], self._open[active] = new, tail, number

        under = self._tires.rows.contact.body[active[is_joined]]
        quads = sections.quads_between(tail.compress(is_joined, 0), new.compress(is_joined, 0))
        buffer.write(number[is_joined], quads, under, self._simulation.time)
        for body in set(under.tolist()).difference(self._ground_poses):
            self._ground_poses[body] = self._pose_of(body)

    def _pose_of(self, body: int) -> bytes:
        row = self._simulation.runtime.mirror.ground.bodies[body]
        return b"".join(row[name].tobytes() for name in ("serial", "position", "rotation"))

    def _erase_orphans(self) -> None:
        """Marks go when the static body under them is moved or removed."""
        for body, pose in list(self._ground_poses.items()):
            if self._pose_of(body) != pose:
                del self._ground_poses[body]
                self._erase(np.flatnonzero(self._buffer.ground == body))

    def _erase_future(self) -> None:
        self._erase(np.flatnonzero(self._buffer.times > self._simulation.time))
        self._tips[:] = 0.0

    def _erase(self, places: Indices) -> None:
        self._buffer.erase(places)
        self._tips[np.isin(self._open % self._buffer.size, places), STRENGTH] = 0.0

    def _draw(self, _share: float) -> None:
        generation = self._simulation.runtime.mirror.ground.status["generation"][0]
        if generation != self._generation:
            self._generation = generation
            self._erase_orphans()
        is_past = bool(self._simulation.visuals.past_poses)
        if is_past or self._was_past:
            self._buffer.hide_after(self._simulation.time if is_past else np.inf)
        self._was_past = is_past
        self._buffer.upload()
