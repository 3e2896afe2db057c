"""`Ghost`: an entrant's best lap, replayed as a see-through vehicle that nothing can hit."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ColorWriteAttrib, NodePath, Point3, Quat, TransparencyAttrib

from drivekit.racing import saving
from drivekit.racing.entrant import Entrant
from drivekit.racing.race import Race
from drivekit.render import looks
from drivekit.render.stage import add_to_scene
from models.mesh import Floats
from models.vehicles.parts import parts_of
from physics import Blueprint, InputError
from physics.core.errors import check_kind
from physics.core.fields import checked_number, numbers_in
from physics.events import EventSlot

SAMPLE_INTERVAL, LONGEST_GAP = 0.05, 0.15  # s
TINT, OPACITY = (0.55, 0.85, 1.0), 0.45
FADE = (2.0, 6.0)  # m from the camera, within which it would block the view
FAR = 1e7  # m and s


class Sample(NamedTuple):
    """The lap so far is a linked list, so a snapshot of it costs nothing."""

    values: tuple[float, ...]  # the time in the lap, the position and the quaternion
    previous: "Sample | None"


class Ghost:
    """Records each lap of `entrant`, and shows the best one. Call `update` once a frame."""

    on_record = EventSlot("Called when a better lap has become the ghost's.")

    def __init__(self, base: ShowBase, race: Race, entrant: Entrant) -> None:
        check_kind("base", base, ShowBase)
        check_kind("race", race, Race)
        race.check_entered(entrant)
        self._base, self._race, self._entrant = base, race, entrant
        self.visible = True
        self.time: float | None = None  # of its lap
        self._samples: Floats = np.empty((0, 8))
        self._last: Sample | None = None
        self.node = _phantom(entrant.vehicle.blueprint)
        add_to_scene(base, self.node)
        self.node.hide()
        race.on_lap.keep(self._take_lap)
        race.simulation.after_tick.add(self._record)
        race.simulation.participants.add(self)

    def update(self, dt: float = 0.0) -> None:
        running, samples = self._entrant.running, self._samples
        if not self.visible or running is None or self.time is None or running > self.time:
            self.node.hide()
            return
        time = running - self._race.simulation.visuals.lag
        index = min(max(int(np.searchsorted(samples[:, 0], time)), 1), len(samples) - 1)
        before, after = samples[index - 1].copy(), samples[index]
        before[4:] *= np.copysign(1, before[4:] @ after[4:])
        values = before + (after - before) * (time - before[0]) / (after[0] - before[0])
        turn = Quat(*values[4:])
        turn.normalize()
        self.node.set_pos_quat(Point3(*values[1:4]), turn)
        clearness = np.interp(self.node.get_distance(self._base.cam), FADE, (0, 1))
        self.node.set_color_scale(*TINT, OPACITY * float(clearness))
        self.node.show()

    def write(self, path: str | Path) -> None:
        """Saves its lap, and replaces the file."""
        if self.time is None:
            raise InputError("The ghost has no lap to save yet.")
        content = {"time": self.time, "samples": self._samples.round(4).tolist()}
        saving.write(path, "ghost", self._race.circuit, content)

    def read(self, path: str | Path) -> None:
        """Takes a saved lap of the same circuit as the one to beat."""
        with saving.reading(path, "ghost", self._race.circuit) as saved:
            time = checked_number("time", saved["time"], (0, FAR), "s")
            rows = numbers_in(saved["samples"])
            if rows is None or rows.shape[1:] != (8,) or len(rows) < 2:
                raise InputError("its samples must be rows of 8 numbers.")
            if not ((np.abs(rows) < FAR).all() and (np.diff(rows[:, 0]) > 1e-5).all()):
                raise InputError("its samples are out of range, or out of order.")
        self.time, self._samples = time, rows.astype(np.float64)

    def save(self) -> tuple[Any, ...]:
        """For snapshots."""
        return self.time, self._samples, self._last

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.time, self._samples, self._last = saved

    def destroy(self) -> None:
        self._race.on_lap.remove(self._take_lap)
        self._race.simulation.after_tick.remove(self._record)
        self._race.simulation.participants.remove(self)
        self.node.remove_node()

    def _record(self) -> None:
        """Only whole laps count, and not one that a saved race has joined or cut."""
        time, last = self._entrant.running, self._last
        if time is None or self._entrant.vehicle.is_removed:
            self._last = None
            return
        if last and not 0 <= time - last.values[0] < LONGEST_GAP:
            self._last = last = None
        if time - last.values[0] >= SAMPLE_INTERVAL if last else time < LONGEST_GAP:
            body = self._entrant.vehicle.body
            self._last = Sample((time, *body.get_pos(), *body.get_quat()), last)

    def _take_lap(self, entrant: Entrant) -> None:
        lap, last = entrant.laps[-1], self._last
        is_whole = entrant is self._entrant and last and abs(lap - last.values[0]) < LONGEST_GAP
        if is_whole and (self.time is None or lap < self.time):
            self.time, self._samples = lap, _unrolled(last)
            self.on_record()


def _unrolled(last: Sample | None) -> Floats:
    rows = []
    while last:
        rows.append(last.values)
        last = last.previous
    return np.array(rows[::-1])


def _phantom(blueprint: Blueprint) -> NodePath:
    """Drawn twice, first for depth alone, so that only its nearest surface shows."""
    root, parts = NodePath("ghost"), parts_of(blueprint)
    model = root.attach_new_node("color")
    model.set_pos(*(blueprint.body.center_of_mass * -1.0))
    for node in (parts.body, *parts.moving.values()):
        node.copy_to(model)
    for wheel, hub in zip(parts.wheels, blueprint.hubs, strict=True):
        wheel.rotating.copy_to(model).set_pos(*hub)
    for node in model.find_all_matches(f"**/={looks.LOOK_TAG}"):
        node.clear_tag(looks.LOOK_TAG)
    depth = model.copy_to(root)
    depth.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
    depth.set_bin("fixed", 0, 1)
    model.set_bin("fixed", 1, 1)
    model.set_depth_offset(1)
    model.set_color(1, 1, 1, 1, 1)
    root.set_transparency(TransparencyAttrib.M_alpha, 1)
    root.set_light_off(1)
    looks.draw_unlit(root)
    return root
