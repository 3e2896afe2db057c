"""`Comparison`: a vehicle on 3D wheels beside its twin on rays, over an obstacle lane."""

from typing import NamedTuple

import numpy as np
from panda3d.core import Point3, Vec3

from drivekit.level.level import Area, Level
from drivekit.parking import ahead_of
from game.app.app import App
from game.level.proving_ground import obstacles
from game.workshop.sheet import ALL_WHEELS, Sheet
from physics import Blueprint, InputError, Vehicle, WheelController
from physics.blueprint.changes import changed
from physics.lab import Recorder
from physics.lab.channels import Floats, wheel_names
from physics.lab.driver import Driver
from physics.lab.line import Line

AREA = "Obstacles"
LANES = tuple(obstacles.LANES)
START, FINISH = 20.0, 96.0  # m ahead of the area's start
RUN_UP = 10.0  # m from START to the first obstacle
GAP = 0.7  # m between the two
LONGEST = 120.0  # s that a run may take
STUCK_SPEED, STUCK_TIME = 0.15, 4.0  # m/s and s
VIEW_TURN, VIEW_PITCH = -125.0, 20.0  # degrees from the lane's heading, and down
VIEW_DISTANCE = 1.8  # times the vehicle's length and height
FOLLOWED_GAP = 2.5  # m that the view moves toward the twin, at most
MODES = ("cylinder", "ray")
TWIN_COLOR = (1.0, 0.5, 0.85)  # no built-in vehicle is pink
CLOSING, BRAKING = 4.0, 4.0  # m by which the twin may close up in single file, and its m/s²
FARTHER = 2.0  # m by which one has passed what stopped the other
EDGE = 0.02  # m; a lower one has not stopped a wheel
PROBE = 2.0  # radii from a hub, at which the ground is measured
FALLEN = 0.5  # the up axis's height, below which a vehicle lies on its side
ARRIVED = "Reached the end of the lane."
RAY_PASSES = (
    "The 3D wheels are right to stop. A real tire must climb an edge with its front. "
    "A ray has no front, so it is lifted onto any step that its hub has passed."
)
RAY_FALLS = "A ray has no size, so it hits steps and drops into gaps that a real tire rolls over."
NO_LANES = "The comparison needs the proving ground's obstacle lanes."


class Trace(NamedTuple):
    """What the first wheel of one vehicle has done."""

    hub: Floats  # (n, 3), in the world
    distance: Floats  # m past the first obstacle's start
    times: Floats
    load: Floats  # N


def area_of(level: Level) -> Area | None:
    return next((area for area in level.areas if area.name == AREA), None)


class Runner:
    """Drives one vehicle down a lane, and records its first wheel."""

    def __init__(self, vehicle: Vehicle, start: Point3, ahead: Vec3, speed: float) -> None:
        self.vehicle, self.is_done = vehicle, False
        self.outcome = ""  # how its run ended, as a sentence
        self.is_stuck = False
        self.reach = 0.0  # the most `progress` that it has made
        self.overrun = 0.0  # m that it drives on past the finish, to make room for a follower
        self._driver, self._speed = Driver(vehicle), speed
        self._line = Line(np.array([start, start + ahead * (FINISH - START)]))
        self._start, self._ahead = np.array(start), np.array(ahead)
        self._distance = self._stuck_time = 0.0
        self._wheel = wheel_names(vehicle)[0]
        channels = [f"{self._wheel}.wheel_world_position.*", f"{self._wheel}.load"]
        self._recorder = Recorder(vehicle, channels)
        vehicle.controls.update(handbrake=0, clutch=0, neutral=False, reverse=False)

    def step(self) -> None:
        driver, simulation = self._driver, self.vehicle.simulation
        if self.is_done:
            self.vehicle.controls.update(throttle=0, brake=1)
            return
        driver.look()
        self._distance = driver.follow(self._line, self._distance).distance
        driver.hold_speed(self._speed)
        self._stuck_time = self._stuck_time + simulation.dt if driver.speed < STUCK_SPEED else 0.0
        is_late = self._recorder.sample_count * simulation.dt > LONGEST
        self.reach = max(self.reach, self.progress)
        if self.progress > self._line.length + self.overrun:
            self.finish(ARRIVED)
        elif self._stuck_time > STUCK_TIME:
            self.is_stuck = self.progress < self._line.length
            self.finish(_why_stuck(self.vehicle) if self.is_stuck else ARRIVED)
        elif is_late:
            self.finish("Ran out of time.")

    @property
    def progress(self) -> float:
        """m along the lane."""
        return float((np.array(self.vehicle.body.get_pos()) - self._start) @ self._ahead)

    def finish(self, outcome: str) -> None:
        self.is_done, self.outcome = True, self.outcome or outcome
        self._recorder.stop()

    def trace(self) -> Trace:
        recorder = self._recorder
        hub = np.column_stack([recorder[f"{self._wheel}.wheel_world_position.{a}"] for a in "xyz"])
        distance = (hub - self._start) @ self._ahead - RUN_UP
        return Trace(hub, distance, recorder["time"], recorder[f"{self._wheel}.load"])


class Comparison:
    """It has the controls until both have arrived or are stuck, or until a reset or rewind."""

    def __init__(self, app: App, lane: str, speed: float) -> None:
        area, garage = area_of(app.level), app.garage
        if area is None:
            raise InputError(NO_LANES)
        self._app, player = app, garage.player
        ahead = ahead_of(area.heading)
        across = LANES.index(lane) - (len(LANES) - 1) / 2
        right = ahead.cross(Vec3.up())
        middle = Point3(*area.position) + ahead * START + right * (across * obstacles.LANE_WIDTH)
        is_ray = player.wheels[0].cast_mode == "ray"
        aside, lead = _places(player)
        own, other = middle - right * aside, middle + right * aside  # the view is from the left
        # The player's vehicle is moved first, or the twin could be placed on its roof.
        player.reset(own, area.heading)
        blueprint = _with_wheels(player.blueprint, MODES[not is_ray])
        self._twin = twin = garage.spawn(blueprint, other, area.heading)
        twin.reset(other - ahead * lead, area.heading)
        for part in twin.train:
            garage.views[part].repaint(TWIN_COLOR)
        self._heading, places = area.heading, {player: own, twin: other}
        garage.on_change()
        runners = [Runner(vehicle, place, ahead, speed) for vehicle, place in places.items()]
        self._own, self._other = runners
        self._own.overrun = self._lead = lead
        self.runners = runners[::-1] if is_ray else runners  # in the order of MODES
        self.is_running = True
        self._script, app.driving.script = app.driving.script, self._drive
        garage.on_change.add(self.stop)
        app.simulation.on_restore.add(self.stop)

    def stop(self) -> None:
        """Hands the controls back and takes the twin away. The traces stay."""
        if self.is_running:
            app, self.is_running = self._app, False
            app.driving.script = self._script
            app.garage.on_change.remove(self.stop)
            app.simulation.on_restore.remove(self.stop)
            for runner in self.runners:
                runner.finish("Was stopped early.")
            if not self._twin.is_removed and self._twin is not app.garage.player:
                app.garage.remove(self._twin)

    def update(self) -> None:
        """Call once a frame."""
        is_over = all(runner.is_done for runner in self.runners)
        if self._twin.is_removed or (is_over and abs(self._app.garage.player.speed) < STUCK_SPEED):
            self.stop()
        elif self.is_running and self._app.cameras.mode == "chase":
            self._frame_both()

    def _frame_both(self) -> None:
        """From ahead and aside, where both first wheels show. The other cameras are left alone."""
        stage, player = self._app.stage, self._app.garage.player
        own, other = (part.visual.get_pos(stage.scene) for part in (player, self._twin))
        low, high = player.blueprint.bounds
        reach = VIEW_DISTANCE * (high.y - low.y + high.z)
        gap = other - own
        target = own + gap * min(0.5, FOLLOWED_GAP / max(gap.length(), FOLLOWED_GAP))
        stage.camera.set_pos_hpr(target, (self._heading + VIEW_TURN, -VIEW_PITCH, 0))
        stage.camera.set_y(stage.camera, -reach)
        stage.follow(target)

    def _drive(self) -> None:
        for runner in self.runners:
            if not runner.vehicle.is_removed:
                runner.step()
        if self._lead and not self._twin.is_removed:
            self._keep_distance()

    def _keep_distance(self) -> None:
        """In single file, the twin waits where it has caught up."""
        twin, gap = self._other, self._own.progress - self._other.progress
        braking = twin.vehicle.speed**2 / (2 * BRAKING) * self._own.is_done
        if gap - braking < self._lead - CLOSING:
            twin.finish("Stopped behind the other, since both do not fit abreast.")

    @property
    def lesson(self) -> str:
        """Why the two runs ended differently, if they did."""
        tire, ray = self.runners
        if tire.is_stuck and ray.reach > tire.reach + FARTHER:
            return RAY_PASSES
        return RAY_FALLS if ray.is_stuck and tire.reach > ray.reach + FARTHER else ""


def _why_stuck(vehicle: Vehicle) -> str:
    parts = vehicle.train
    if vehicle.rider.has_fallen or vehicle.body.get_quat().get_up().z < FALLEN:
        return "Fell over."
    if touches := [touch.point.z for part in parts for touch in part.contacts]:
        road = min(
            w.wheel_world_position.z - w.wheel.radius + w.tire_deflection for w in vehicle.wheels
        )
        return f"Stuck: the body is caught on an edge {100 * (max(touches) - road):.0f} cm high."
    edge = max(_edge_ahead(part, wheel) for part in parts for wheel in part.wheels)
    place = f"at an edge {100 * edge:.0f} cm high" if edge > EDGE else "on an obstacle"
    if any(wheel.tcs_active or wheel.is_skidding_longitudinally for wheel in vehicle.wheels):
        return f"Stuck {place}: the driven tires lack the grip to climb it."
    return f"Stuck {place}: the engine lacks the pull to climb it."


def _edge_ahead(vehicle: Vehicle, wheel: WheelController) -> float:
    """How much higher the ground is just ahead of the tire than just behind it."""
    hub, radius = Point3(*wheel.wheel_world_position), wheel.wheel.radius
    reach = ahead_of(vehicle.heading) * (PROBE * radius)
    front, back = (
        vehicle.simulation.cast_ray(hub + reach * side, Vec3.down(), 4 * radius) for side in (1, -1)
    )
    return back[0] - front[0] if front and back and front[1].static and back[1].static else 0.0


def _with_wheels(blueprint: Blueprint, cast_mode: str) -> Blueprint:
    entry = Sheet(blueprint, ALL_WHEELS).entries["wheels.cast_mode"]
    return Blueprint(changed(blueprint.table, entry.set_to(cast_mode)), blueprint.path)


def _places(vehicle: Vehicle) -> tuple[float, float]:
    """How far each is from the lane's middle, and how far the twin follows if they do not fit."""
    sizes = [high - low for low, high in (part.blueprint.bounds for part in vehicle.train)]
    tires = (2 * abs(hub.x) + vehicle.wheels[0].wheel.width for hub in vehicle.blueprint.hubs)
    width = max(*tires, *(size.x for size in sizes))
    if 2 * width + GAP <= obstacles.WIDTH + GAP / 2:
        return (width + GAP) / 2, 0.0
    return 0.0, sum(size.y for size in sizes) + 2 * RUN_UP / 3
