"""`Dents`: turns the impacts of every vehicle into dents and broken lamps."""

import math
import time
from bisect import bisect_right
from functools import partial
from operator import itemgetter

from direct.showbase.ShowBase import ShowBase

from drivekit.vehicle_view import view_of
from models.vehicles.crumpling import Dent
from physics import Collision, Simulation, Vehicle, WheelControllerGroup
from physics.core.errors import check_kind
from physics.core.fields import checked_flag
from physics.core.vectors import Vec3, cross, dot, norm
from physics.events import Listener

# Crush grows in step with the barrier speed that takes the same energy, beyond one that is elastic.
ELASTIC_SPEED = 2.0  # m/s
LEAST_SPEED = 2.7  # m/s; a slower one's dent would not show
CRUSH_PER_SPEED = 0.03  # s
DEEPEST = 0.2  # of the body's width
NARROW, BROAD = 0.25, 1.3  # of the body's width: the radius of a post's dent, and of a wall's
PROBE_REACH = 0.4  # m in front of the point of impact, and behind it, for finding a wall
SAME_PLACE, SAME_DIRECTION = 0.2, 0.7  # of the body's width; a cosine
FRAME_SHARE = 0.2  # of each frame's time that may go to building new dents
MOST_DENTS = 20  # on one body; the shallowest make way
HISTORY = 600.0  # s for which a playback can show the dents that a body had

History = tuple[tuple[float, tuple[Dent, ...]], ...]
"""The time of each change, with the dents from then on."""
UNDAMAGED: History = ((-math.inf, ()),)


class Dents:
    """Dents the vehicles that a `VehicleView` draws. They only show: the hull keeps its shape.

    `repair` undoes them. They follow snapshots, rewinds and a `Playback`.
    """

    def __init__(self, base: ShowBase, simulation: Simulation) -> None:
        check_kind("base", base, ShowBase)
        check_kind("simulation", simulation, Simulation)
        self._simulation, self._is_enabled = simulation, True
        self._histories: dict[Vehicle, History] = {}
        self._listeners: dict[Vehicle, tuple[Listener, Listener]] = {}
        self._last_change, self._is_current = -math.inf, True
        for group in simulation.groups:
            self._follow(group)
        simulation.on_add.keep(self._follow)
        simulation.on_remove.keep(self._forget)
        simulation.participants.add(self)

    def __getitem__(self, vehicle: Vehicle) -> tuple[Dent, ...]:
        """Its dents, in the frame of its preset."""
        check_kind("vehicle", vehicle, Vehicle)
        history = self._histories.get(vehicle, UNDAMAGED)
        return history[bisect_right(history, self._simulation.time, key=itemgetter(0)) - 1][1]

    @property
    def enabled(self) -> bool:
        """Turning it off takes the dents away."""
        return self._is_enabled

    @enabled.setter
    def enabled(self, is_enabled: bool) -> None:
        self._is_enabled = checked_flag("enabled", is_enabled)
        self.restore(self._histories)

    def update(self, dt: float = 0.0) -> None:
        """New dents are built over a few frames, or at once if no `dt` is given."""
        is_present = self._simulation.time >= self._last_change
        if not (is_present and self._is_current):
            self._is_current = is_present
            for vehicle in self._listeners:
                if view := view_of(vehicle):
                    view.show_dents(self[vehicle])
        deadline = time.perf_counter() + FRAME_SHARE * dt if dt else math.inf
        for vehicle in self._histories:
            if view := view_of(vehicle):
                view.build_dents(deadline)

    def save(self) -> dict[Vehicle, History]:
        """For snapshots."""
        return dict(self._histories)

    def restore(self, saved: dict[Vehicle, History]) -> None:
        kept = self._listeners if self._is_enabled else ()
        self._histories = {vehicle: saved[vehicle] for vehicle in kept if vehicle in saved}
        times = (history[-1][0] for history in self._histories.values())
        self._last_change, self._is_current = max(times, default=-math.inf), False

    def destroy(self) -> None:
        self.enabled = False
        self.update()
        for vehicle in list(self._listeners):
            self._forget(vehicle.group)
        self._simulation.on_add.remove(self._follow)
        self._simulation.on_remove.remove(self._forget)
        self._simulation.participants.remove(self)

    def _follow(self, group: WheelControllerGroup) -> None:
        if vehicle := group.vehicle:
            hit, repair = partial(self._hit, vehicle), partial(self._change, vehicle, ())
            self._listeners[vehicle] = hit, repair
            vehicle.on_collision.keep(hit)
            vehicle.on_repair.keep(repair)

    def _forget(self, group: WheelControllerGroup) -> None:
        if (vehicle := group.vehicle) in self._listeners:
            hit, repair = self._listeners.pop(vehicle)
            self._histories.pop(vehicle, None)
            vehicle.on_collision.remove(hit)
            vehicle.on_repair.remove(repair)

    def _change(self, vehicle: Vehicle, dents: tuple[Dent, ...]) -> None:
        if dents != self[vehicle]:
            now, history = self._simulation.time, self._histories.get(vehicle, UNDAMAGED)
            old = max(bisect_right(history, now - HISTORY, key=itemgetter(0)) - 1, 1)
            self._histories[vehicle] = (*UNDAMAGED, *history[old:], (now, dents))
            self._last_change, self._is_current = now, False

    def _hit(self, vehicle: Vehicle, collision: Collision) -> None:
        view = view_of(vehicle)
        if not (self._is_enabled and view) or vehicle.is_removed:
            return
        barrier_speed = math.sqrt(collision.impulse * collision.speed / vehicle.group.node.mass)
        if barrier_speed < LEAST_SPEED or _is_under_a_wheel(vehicle, collision):
            return
        low, high = vehicle.blueprint.bounds
        width = high.x - low.x
        depth = min(CRUSH_PER_SPEED * (barrier_speed - ELASTIC_SPEED), DEEPEST * width)
        radius = BROAD * width if self._is_broad(collision, width) else NARROW * width + depth
        point = view.nearest_panel(collision.local_point + vehicle.blueprint.body.center_of_mass)
        dent = Dent(point, collision.local_normal, depth, radius)
        self._change(vehicle, _with_dent(self[vehicle], dent, width))

    def _is_broad(self, collision: Collision, width: float) -> bool:
        """Whether what it hit goes on to one side, as a wall or the ground does."""
        normal = collision.normal
        aside = cross(normal, Vec3(0.0, 0.0, 1.0) if abs(normal.z) < 0.9 else Vec3(1.0, 0.0, 0.0))
        for side in (-1, 1):
            start = collision.point + normal * PROBE_REACH + aside * (2 * side * NARROW * width)
            hit = self._simulation.cast_ray(start, normal * -1.0, 2 * PROBE_REACH)
            if hit and hit[1] == collision.body:
                return True
        return False


def _is_under_a_wheel(vehicle: Vehicle, collision: Collision) -> bool:
    """A rim that hits the ground or a curb bends the wheel, and leaves the body alone."""
    for wheel in vehicle.wheels:
        offset, size = collision.local_point - wheel.wheel_local_position, wheel.wheel
        is_within = (
            math.hypot(offset.y, offset.z) < 1.3 * size.radius and abs(offset.x) < size.width
        )
        if is_within and offset.z < -0.3 * size.radius:
            return True
    return False


def _with_dent(dents: tuple[Dent, ...], new: Dent, width: float) -> tuple[Dent, ...]:
    """A second blow in one place deepens the dent by its energy, which goes with depth squared."""
    for old in dents:
        is_near = norm(old.point - new.point) < SAME_PLACE * width
        if is_near and dot(old.direction, new.direction) > SAME_DIRECTION:
            depth = min(math.hypot(old.depth, new.depth), DEEPEST * width)
            deeper = max(old, new, key=lambda dent: dent.depth)._replace(depth=depth)
            return tuple(deeper if dent is old else dent for dent in dents)
    return tuple(sorted((*dents, new), key=lambda dent: -dent.depth)[:MOST_DENTS])
