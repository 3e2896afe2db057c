"""`SkidMarks`: ribbons of rubber, ruts and track prints, in a buffer of fixed size.

Each ribbon is a chain of quads. Its last one stretches to follow the tire, and is left
behind when it gets long, or when the path bends or the mark changes.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import CullBinManager, NodePath

from physics.core.fields import checked_number
from physics.scene import treads
from physics.scene.arrays import Floats, Indices, dots
from physics.scene.canvas import Canvas, overlay, quad_triangles
from physics.scene.tires import Tires, hardness
from physics.simulation import Simulation

PAGES = 8  # only the pages that change are uploaded, and the oldest one fades out
BIN, BIN_SORT = "ground marks", 27  # after Panda3D's opaque bin, before its transparent one

SAMPLE_RATE = 50.0  # Hz, about. It counts ticks, so that no frame rate changes a mark
LIFT = 0.01  # m above the ground
SHORTEST_STEP = 0.1  # of the radius; a tire that has moved less adds nothing yet
LONGEST_QUAD = 1.5  # m
STRAIGHT = math.cos(math.radians(2.5))  # a quad that bent more would cut the corner visibly
STRENGTH_STEP = 0.12  # the most that strength changes within a quad that has been stretched
FAINTEST = 0.02
STEEPEST_STEP = 0.2  # rise over run; a contact that leaves its plane faster has met a ledge
HIGHEST_STEP = 0.04  # m; so has one that leaves it by more
CONTACT_PLAY = 0.3  # of the radius: how far a contact may wander beyond the tire's own travel
CRAWL = 0.3  # m/s; slower, the ribbon lies along the wheel rather than along its path

RUBBER_OPACITY, CLEAT_OPACITY = 0.8, 0.22  # on dry asphalt
RUBBER_COLOR = np.array((0.04, 0.04, 0.045))
RUT_SHADE = np.array((0.3, 0.33, 0.46))  # a rut is in shadow, and lit by the sky
CROWNED_WIDTH = 0.6  # the share of a round tread that touches

VERTEX = np.dtype([("vertex", "f4", 3), ("color", "u1", 4), ("texcoord", "f4", 2)])

# A cross section of a ribbon is a row of floats, so that it is copied in one step.
POINT, NORMAL, ACROSS, COLOR = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 13)
STRENGTH, WIDTH, DISTANCE, PATTERN, SECTION_SIZE = range(12, 17)
SIDES = np.array((-0.5, 0.5))


class SkidMarks:
    """Draws the marks of every wheel in a simulation under `parent`, which must not move.

    `capacity` counts quads, each up to 1.5 m long. The oldest marks make way for new ones.
    """

    def __init__(self, simulation: Simulation, parent: NodePath, capacity: int = 8192) -> None:
        capacity = int(checked_number("capacity", capacity, (256, 2**20), "quads"))
        self.enabled = True
        """Whether new marks are laid."""
        self.root = _decal_root(parent)
        self._simulation, self._tires = simulation, Tires(simulation)
        self._page_size = capacity // PAGES
        self._quads = np.zeros((PAGES * self._page_size, 2, 2), VERTEX)
        self._ground = np.zeros(len(self._quads), np.intp)  # the body under each quad
        self._times = np.zeros(len(self._quads))  # when each was last written
        self._pages = [Canvas(self.root, VERTEX) for _ in range(PAGES)]
        self._changed = np.zeros(PAGES, bool)
        self._ground_poses: dict[int, bytes] = {}
        self._edition = -1
        for page, quads in zip(self._pages, np.split(self._quads, PAGES), strict=True):
            page.write(quads)
            page.connect(quad_triangles(self._page_size))
        self.clear()
        simulation.after_tick.add(self._lay)
        simulation.on_frame.add(self._draw)
        simulation.on_restore.add(self._erase_future)

    def clear(self) -> None:
        """Removes every mark."""
        self._quads[:] = 0
        self._changed[:] = False
        self._ground_poses.clear()
        self._laid = 0  # quads so far; the buffer holds the latest
        self._tips = self._tails = np.zeros((0, SECTION_SIZE))
        self._open = np.zeros(0, np.int64)  # the number of each tire's last quad, or -1
        for page in self._pages:
            page.path.hide()

    def destroy(self) -> None:
        self._simulation.after_tick.remove(self._lay)
        self._simulation.on_frame.remove(self._draw)
        self._simulation.on_restore.remove(self._erase_future)
        self.root.remove_node()

    def corners(self) -> tuple[Floats, Floats]:
        """The marks' corners as (quads, 4, 3), in no order, and the opacity at each."""
        quads = self._quads.reshape(-1, 4)
        quads = quads[quads["color"][..., 3].any(axis=1)]
        return quads["vertex"], quads["color"][..., 3] / 255

    def _lay(self) -> None:
        tires = self._tires
        tires.read()
        rows = tires.rows
        if missing := len(rows) - len(self._tips):
            self._tips = np.pad(self._tips, ((0, missing), (0, 0)))
            self._tails = np.pad(self._tails, ((0, missing), (0, 0)))
            self._open = np.pad(self._open, (0, missing), constant_values=-1)
        stride = max(round(self._simulation.tick_rate / SAMPLE_RATE), 1)
        self._tips[:, STRENGTH] *= rows["is_grounded"]
        if self._simulation.tick_count % stride == 0:
            self._sample(stride * self._simulation.dt)

    def _sample(self, interval: float) -> None:
        tires, rows = self._tires, self._tires.rows
        surfaces, skid = tires.surfaces(), tires.skid()
        strength = _strength(tires, surfaces, skid) * self.enabled
        was_marking = self._tips[:, STRENGTH] > 0.0
        if not (strength.any() or was_marking.any()):
            return
        step = rows["contact"]["point"] - self._tips[:, POINT]
        has_moved = dots(step, step) > (SHORTEST_STEP * rows["wheel"]["radius"]) ** 2
        is_marking = (strength > 0.0) & ~self._is_on_movable_ground()
        active = np.flatnonzero((is_marking != was_marking) | (is_marking & has_moved))
        if len(active):
            sections = _cross_sections(tires, surfaces, skid, strength * is_marking)
            self._extend(active, sections[active], self._reach(interval)[active])

    def _is_on_movable_ground(self) -> NDArray[np.bool_]:
        bodies, under = self._simulation.ground_rows().bodies, self._tires.rows["contact"]["body"]
        is_movable: NDArray[np.bool_] = bodies["is_dynamic"][under] | bodies["is_kinematic"][under]
        return is_movable

    def _reach(self, interval: float) -> Floats:
        """How far each contact can be from its ribbon's tip. Any farther, it was teleported."""
        rows = self._tires.rows
        speed = np.hypot(rows["longitudinal_speed"], rows["lateral_speed"])
        reach: Floats = speed * (1.5 * interval) + CONTACT_PLAY * rows["wheel"]["radius"]
        return reach

    def _extend(self, active: Indices, new: Floats, reach: Floats) -> None:
        """Joins each active tire's ribbon to its new cross section, or starts one there."""
        tip, tail, number = self._tips[active], self._tails[active], self._open[active]
        step = new[:, POINT] - tip[:, POINT]
        length = np.sqrt(dots(step, step))
        rise = np.minimum(abs(dots(step, tip[:, NORMAL])), abs(dots(step, new[:, NORMAL])))
        is_level = rise <= np.minimum(STEEPEST_STEP * length, HIGHEST_STEP)
        is_joined = (tip[:, STRENGTH] > 0.0) & (length < reach) & is_level
        new[:, ACROSS] *= np.copysign(1.0, dots(new[:, ACROSS], tip[:, ACROSS]))[:, None]
        new[:, DISTANCE] = (tip[:, DISTANCE] + length) * is_joined
        is_recent = number > max(self._laid - len(self._quads) // 2, 0) - 1
        is_split = is_joined & ~(is_recent & _can_stretch(tail, tip, new, step))
        tail[is_split] = tip[is_split]
        number[is_split] = self._take_quads(int(np.count_nonzero(is_split)))
        number[~is_joined] = -1
        self._tips[active], self._tails[active], self._open[active] = new, tail, number

        joined = np.flatnonzero(is_joined)
        places = number[joined] % len(self._quads)
        self._quads[places] = _quads_between(tail[joined], new[joined])
        self._ground[places] = under = self._tires.rows["contact"]["body"][active[joined]]
        self._times[places] = self._simulation.time
        self._changed[places // self._page_size] = True
        for body in set(under.tolist()).difference(self._ground_poses):
            self._ground_poses[body] = self._pose_of(body)

    def _take_quads(self, count: int) -> Indices:
        first, size = self._laid, self._page_size
        self._laid += count
        for page in range(-(-first // size), -(-self._laid // size)):  # those entered just now
            self._quads[page % PAGES * size :][:size] = 0
        return np.arange(first, self._laid)

    def _pose_of(self, body: int) -> bytes:
        row = self._simulation.ground_rows().bodies[body]
        return b"".join(row[name].tobytes() for name in ("serial", "position", "rotation"))

    def _erase_orphans(self) -> None:
        """Marks go when the static body under them is moved or removed."""
        for body, pose in list(self._ground_poses.items()):
            if self._pose_of(body) != pose:
                del self._ground_poses[body]
                self._erase(np.flatnonzero(self._ground == body))

    def _erase_future(self) -> None:
        self._erase(np.flatnonzero(self._times > self._simulation.time))
        self._tips[:] = 0.0

    def _erase(self, places: Indices) -> None:
        self._quads[places], self._times[places] = 0, 0.0
        self._changed[places // self._page_size] = True
        self._tips[np.isin(self._open % len(self._quads), places), STRENGTH] = 0.0

    def _draw(self, _share: float) -> None:
        edition = self._simulation.ground_rows().status["edition"][0]
        if edition != self._edition:
            self._edition = edition
            self._erase_orphans()
        changed = np.flatnonzero(self._changed).tolist()
        for page in changed:
            self._pages[page].write(self._quads[page * self._page_size :][: self._page_size])
            self._pages[page].path.show()
        if changed:
            self._changed[:] = False
            newest, filled = divmod(self._laid - 1, self._page_size)
            for age in range(PAGES):
                opacity = 1 - filled / self._page_size if age == PAGES - 1 else 1
                self._pages[(newest - age) % PAGES].path.set_alpha_scale(round(opacity * 32) / 32)


def _decal_root(parent: NodePath) -> NodePath:
    bins = CullBinManager.get_global_ptr()
    if bins.find_bin(BIN) < 0:
        bins.add_bin(BIN, CullBinManager.BT_unsorted, BIN_SORT)
    root = overlay(parent, "skid marks")
    root.set_bin(BIN, 0)
    root.set_depth_offset(2)
    root.set_texture(treads.tread_texture())
    return root


def _strength(tires: Tires, surfaces: NDArray[Any], skid: Floats) -> Floats:
    """Hard ground takes rubber from a sliding tire. Soft ground gives way under a rolling one."""
    rubber = hardness(surfaces) * np.maximum(
        RUBBER_OPACITY * skid, CLEAT_OPACITY * tires.is_tracked
    )
    rut = np.sqrt(surfaces["softness"]) * (0.5 + 0.25 * skid)
    strength: Floats = (rubber + rut) * tires.pressure()
    return strength * ((strength > FAINTEST) & tires.leaves_trace)


def _cross_sections(tires: Tires, surfaces: NDArray[Any], skid: Floats, strength: Floats) -> Floats:
    rows = tires.rows
    patch, contact, size = rows["patch"], rows["contact"], rows["wheel"]
    ahead = rows["longitudinal_speed"] + np.copysign(CRAWL, rows["longitudinal_speed"])
    drift = np.arctan2(rows["lateral_speed"], ahead)[:, None]
    is_soft = surfaces["softness"] > 0.0
    sections = np.empty((len(rows), SECTION_SIZE))
    sections[:, POINT], sections[:, NORMAL] = contact["point"], contact["normal"]
    sections[:, ACROSS] = patch["side"] * np.cos(drift) - patch["forward"] * np.sin(drift)
    sections[:, COLOR][:, :3] = np.where(
        is_soft[:, None], surfaces["color"] ** 2 * RUT_SHADE, RUBBER_COLOR
    )
    sections[:, STRENGTH] = np.minimum(strength, 1.0)
    sections[:, WIDTH] = size["width"] * np.where(size["crown_radius"] > 0.0, CROWNED_WIDTH, 1.0)
    imprint = np.where(tires.is_tracked, treads.CLEATS, treads.RUT * is_soft)
    sections[:, PATTERN] = np.where(skid < 0.8, imprint, treads.RUBBER)  # sliding smears it
    return sections


def _can_stretch(tail: Floats, tip: Floats, new: Floats, step: Floats) -> NDArray[np.bool_]:
    """Whether one quad from `tail` to `new` would look the same as two that meet at `tip`."""
    span = tip[:, POINT] - tail[:, POINT]
    turn = np.minimum(dots(tail[:, NORMAL], new[:, NORMAL]), dots(tail[:, ACROSS], new[:, ACROSS]))
    is_even: NDArray[np.bool_] = (
        (turn > STRAIGHT)
        & (dots(span, step) > 0.0)
        & (abs(dots(step, tail[:, NORMAL])) < 0.5 * LIFT)
        & (new[:, DISTANCE] - tail[:, DISTANCE] < LONGEST_QUAD)
        & (abs(new[:, STRENGTH] - tail[:, STRENGTH]) < STRENGTH_STEP)
        & (new[:, PATTERN] == tail[:, PATTERN])
    )
    return is_even


def _quads_between(tails: Floats, tips: Floats) -> NDArray[Any]:
    """Vertices as (quad, end, side)."""
    ends = np.stack([tails, tips], axis=1)[:, :, None]
    quads = np.empty((len(tails), 2, 2), VERTEX)
    sideways = ends[..., ACROSS] * (ends[..., WIDTH] * SIDES)[..., None]
    quads["vertex"] = ends[..., POINT] + ends[..., NORMAL] * LIFT + sideways
    quads["color"] = ends[..., COLOR] * 255
    quads["texcoord"][..., 0] = (ends[:, 1:, :, PATTERN] + (SIDES + 0.5)) / treads.COLUMNS
    repeats = ends[..., DISTANCE] / (treads.PITCH * ends[..., WIDTH])
    quads["texcoord"][..., 1] = repeats - np.floor(repeats[:, :1])
    return quads
