"""The vehicles in the sandbox, their pictures, and which one the player drives."""

import colorsys
from collections.abc import Callable, Sequence

from direct.showbase.ShowBase import ShowBase
from panda3d.core import Point3

from drivekit.level.level import Area, Level
from drivekit.parking import ground_point, park
from drivekit.vehicle_view import VehicleView, choose_details
from physics import Blueprint, InputError, Vehicle
from physics.core.vectors import Vec3
from physics.events import Event

MOST_VEHICLES = 60
FALL_CHECK_INTERVAL = 10  # ticks
PAINTS = 8  # each has meshes of its own
HUE_STEP, SATURATION, BRIGHTNESS = 0.382, 0.75, 0.85  # the golden angle keeps neighbors apart


class Garage:
    def __init__(self, player: Vehicle, level: Level, base: ShowBase) -> None:
        self.player = player
        self.views = {part: VehicleView(base, part) for part in player.train}
        self.on_change = Event()  # the player's vehicle was replaced, reset or moved elsewhere
        self.rescue: Callable[[], object] | None = None  # if set, it does the player's resets
        self._simulation, self._level, self._base = player.simulation, level, base
        self.home = Area("Start", ground_point(player), player.heading)
        self._simulation.after_tick.add(self._catch_the_fallen)

    @property
    def drivable(self) -> list[Vehicle]:
        return [vehicle for vehicle in self.views if vehicle.engine.is_fitted]

    @property
    def others(self) -> list[Vehicle]:
        """All but the player's vehicle and what it tows."""
        return [vehicle for vehicle in self.views if vehicle not in self.player.train]

    def spawn(
        self, blueprint: Blueprint, position: Sequence[float] | Point3, heading: float
    ) -> Vehicle:
        """A drawn vehicle with its handbrake on, at the free place nearest to `position`."""
        vehicle = self.build(blueprint)
        if len(self.views) > MOST_VEHICLES:
            self.remove(vehicle)
            raise InputError(f"The sandbox holds {MOST_VEHICLES} vehicles at most.")
        if not park(vehicle, position, heading):
            self.remove(vehicle)
            raise InputError(f"There is no room here for a {blueprint.name.replace('_', ' ')}.")
        _leave_parked(vehicle)
        return vehicle

    def spawn_beside_player(self, blueprint: Blueprint) -> Vehicle:
        vehicle = self.spawn(blueprint, ground_point(self.player), self.player.heading)
        self.tell_apart(vehicle)
        return vehicle

    def tell_apart(self, vehicle: Vehicle) -> None:
        """Gives it the color that the fewest other vehicles of its preset have."""
        own = vehicle.blueprint.look.color
        hue = colorsys.rgb_to_hsv(*own)[0]
        hues = ((hue + turn * HUE_STEP) % 1 for turn in range(1, PAINTS))
        colors = [own, *(Vec3(*colorsys.hsv_to_rgb(each, SATURATION, BRIGHTNESS)) for each in hues)]
        twins = [v for v in self.views if v.blueprint.path == vehicle.blueprint.path]
        used = [self.views[v].color or v.blueprint.look.color for v in twins if v is not vehicle]
        if (color := min(colors, key=used.count)) != own:
            self.views[vehicle].repaint(color)

    def remove(self, vehicle: Vehicle) -> None:
        """Takes it away, with all that it tows."""
        for part in vehicle.train:
            if view := self.views.pop(part, None):
                view.destroy()
        vehicle.remove()

    def remove_others(self) -> None:
        for vehicle in self.others:
            if not (vehicle.tractor or vehicle.is_removed):
                self.remove(vehicle)

    def switch(self, blueprint: Blueprint) -> None:
        """Replaces the player's vehicle, which stays if the new one cannot be drawn."""
        old, self.player = self.player, self.build(blueprint)
        position, heading = ground_point(old), old.heading
        self.remove(old)
        self._stand_player(position, heading)

    def take_over_next(self) -> None:
        """Parks this vehicle, and moves the player to the next one."""
        order = [self.player, *(v for v in self.drivable if v is not self.player)]
        _leave_parked(self.player)
        self.views[self.player] = self.views.pop(self.player)  # to the back of the line
        self.player = order[1 % len(order)]
        self.on_change()

    def reset(self) -> None:
        """Stands the player's vehicle upright where it is."""
        if self.rescue:
            self.rescue()
            self.on_change()
        else:
            self._stand_player(ground_point(self.player), self.player.heading)

    def go_to(self, area: Area) -> None:
        self.home = area
        self._stand_player(area.position, area.heading)

    def update(self) -> None:
        for view in self.views.values():
            view.update()

    def choose_details(self) -> None:
        """Call it once the camera is posed."""
        choose_details(self._base, self.views.values())

    def destroy(self) -> None:
        self._simulation.after_tick.remove(self._catch_the_fallen)
        for view in self.views.values():
            view.destroy()

    def build(self, blueprint: Blueprint) -> Vehicle:
        """A drawn vehicle, for the caller to put in its place."""
        vehicle = Vehicle.spawn(self._simulation, blueprint, self.home.position)
        try:
            for part in vehicle.train:
                self.views[part] = VehicleView(self._base, part)
        except InputError:
            self.remove(vehicle)
            raise
        return vehicle

    def _stand_player(self, position: Sequence[float] | Point3, heading: float) -> None:
        if not park(self.player, position, heading):
            park(self.player, self.home.position, self.home.heading)
        self.on_change()

    def _catch_the_fallen(self) -> None:
        if self._simulation.tick_count % FALL_CHECK_INTERVAL:
            return
        floor = self._level.fall_height
        fallen = [v for v in self.views if not v.tractor and v.body.get_z() < floor]
        for vehicle in fallen:
            park(vehicle, self.home.position, self.home.heading)
        if self.player in fallen:  # last, since a listener may remove vehicles
            self.on_change()


def _leave_parked(vehicle: Vehicle) -> None:
    has_handbrake = any(axle.handbrake for axle in vehicle.axles.values())
    vehicle.controls.update(throttle=0, steer=0, turret=0, reverse=False, cruise_speed=0, clutch=0)
    vehicle.controls.update(handbrake=1, brake=float(not has_handbrake))
