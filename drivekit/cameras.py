"""The five views: chase, hood, orbit, a close-up of one wheel, and from above."""

import math
from collections.abc import Callable
from functools import lru_cache

from direct.showbase.ShowBase import ShowBase
from panda3d.bullet import BulletBodyNode
from panda3d.core import NodePath, Point3, Quat, Vec3

from drivekit.cycling import next_to
from drivekit.input.inputs import Inputs
from drivekit.parking import ahead_of
from drivekit.render.stage import FIELD_OF_VIEW, NEAR
from drivekit.vehicle_view import VehicleView, view_of
from models.vehicles.dimensions import roof_eye
from physics import Blueprint, Vehicle
from physics.core.errors import InputError, check_kind, nearest
from physics.core.vectors import clamp, heading_of

CAMERAS = ("chase", "hood", "orbit", "wheel", "top")
CLEARANCE = 0.35  # m from the ground; more than the corners of the near plane
CHASE_PITCH, WHEEL_PITCH, TOP_PITCH = 10.0, 8.0, 84.0  # degrees down
PITCHES = (-10.0, 85.0)  # degrees down, that the player can turn to
BOOM_PITCHES = (-40.0, 85.0)  # the same, with a slope added
ORBIT_TURN, WHEEL_TURN = 35.0, 72.0  # degrees from straight behind, at which those views start
SLOPE_FOLLOWING = 0.7  # the fraction of the vehicle's pitch that the chase camera takes on
ZOOMS = (0.4, 6.0)
SWING_RATE, BOB_RATE, TILT_RATE = 4.5, 9.0, 2.0  # 1/s at which heading, height and slope follow
RECOVERY_RATE = 2.5  # 1/s at which the camera backs out again after an obstacle
DUCK_RATE, CRANE_RATE = 4.0, 3.0  # 1/s at which it goes under a bridge, and up over the vehicle
LOOK_AHEAD = 0.5  # s before the nose gets there, at which it starts to duck
LOOK_INTERVAL = 0.06  # s between looks for such a thing, since each takes several rays
RUNG = 0.5  # m between the rays that look for a bridge
TOP_MARGIN = 3.5  # m of ground that show past each end of the vehicle from above
OVERTURNED = -0.2  # the up axis's height, below which the nose says nothing of where it goes
TRAVELING = 3.0  # m/s over the ground, from which a flight has a direction
GLANCE_RATE = 10.0  # 1/s
ORBIT_SPEED = 130.0  # degrees/s at full stick
GLANCE = (150.0, 30.0)  # degrees aside and up at full stick
MOST_LAG = 0.8  # m by which the height may trail the vehicle's
SPEED_WIDENING, WIDEST_AT = 10.0, 60.0  # degrees of view, and the m/s that it takes
HOOD_VIEW = 58.0  # degrees
THIN = 1.5  # m across: the widest thing that may come between camera and vehicle
MOST_PASSED = 8  # loose bodies that one ray toward the ground may pass through
SKIN = 0.05  # m inside such a body from which the ray continues
TELEPORT, FASTEST = 3.0, 150.0  # m and m/s; a longer move in one frame is a reset, not driving


def _is_ground(body: BulletBodyNode) -> bool:
    """Loose things and vehicles are not."""
    return body.static or body.kinematic


class Cameras:
    """Poses `base.camera`. Call `update` once a frame, after `Simulation.advance`.

    It follows the drawn pose, between ticks, so that the vehicle does not judder. With `inputs`,
    the player can look around and change the view.
    """

    def __init__(
        self, base: ShowBase, vehicle: Vehicle, mode: str = "chase", inputs: Inputs | None = None
    ) -> None:
        check_kind("base", base, ShowBase)
        check_kind("vehicle", vehicle, Vehicle)
        self.wheel = 0  # the one in the close-up
        self.room_behind = 0.0  # m behind the tail that should be in view too
        self.looks_down = False  # lifts the chase view over the vehicle, as for reversing
        self.is_held = False  # by the mouse, so that a glance does not return yet
        self._vehicle, self._inputs = vehicle, inputs
        self._last_position = Point3(0)
        self._followed: list[VehicleView] = []
        self.mode = mode
        self._scene, self._camera, self._lens = base.render, base.camera, base.camLens
        base.disable_mouse()
        base.cam.clear_transform()
        self._lens.set_near(NEAR)
        if inputs is not None:
            check_kind("inputs", inputs, Inputs)
            inputs.on("camera", self.next_mode)

    @property
    def vehicle(self) -> Vehicle:
        return self._vehicle

    @vehicle.setter
    def vehicle(self, vehicle: Vehicle) -> None:
        check_kind("vehicle", vehicle, Vehicle)
        self._vehicle = vehicle
        self.snap()

    @property
    def mode(self) -> str:
        return self._mode

    @mode.setter
    def mode(self, mode: str) -> None:
        if mode not in CAMERAS:
            raise InputError(f"There is no camera named {mode!r}. {nearest(str(mode), CAMERAS)}")
        self._mode = mode
        self._turn, self._rise, self._zoom = (ORBIT_TURN if mode == "orbit" else 0.0), 0.0, 1.0
        self.snap()

    def next_mode(self, step: int = 1) -> None:
        self.mode = next_to(self.mode, CAMERAS, step)

    def snap(self) -> None:
        """Jumps to the vehicle in the next frame."""
        self._is_fresh = True
        self._heading = self._height = self._slope = self._widening = self._tail = 0.0
        self._overhead = self._ducking = self._needed_duck = self._until_look = 0.0
        self._reach = 1.0

    def look(self, right: float, up: float, dt: float) -> None:
        """Each from -1 to 1. The orbit and the close-up stay turned, and the others turn back."""
        if self.mode not in ("orbit", "wheel"):
            blend = 0.0 if self.is_held else _approach(GLANCE_RATE, dt)
            self._turn += (-right * GLANCE[0] - self._turn) * blend
            self._rise += (-up * GLANCE[1] - self._rise) * blend
        else:
            self.turn(right * ORBIT_SPEED * dt, up * ORBIT_SPEED * dt / 2)

    def turn(self, right: float, up: float) -> None:
        """By so many degrees."""
        self._turn -= right
        self._rise = clamp(self._rise - up, PITCHES[0] - CHASE_PITCH, PITCHES[1] - CHASE_PITCH)

    def zoom(self, factor: float) -> None:
        self._zoom = clamp(self._zoom * factor, *ZOOMS)

    def update(self, dt: float) -> None:
        vehicle, inputs = self._vehicle, self._inputs
        if vehicle.is_removed:
            return
        if inputs:
            self.look(
                inputs.axis("look_left", "look_right"), inputs.axis("look_down", "look_up"), dt
            )
        self._mark_followed([view for part in vehicle.train if (view := view_of(part))])
        position = vehicle.visual.get_pos(self._scene)
        if (position - self._last_position).length() > TELEPORT + FASTEST * dt:
            self.snap()
        self._last_position, dt = position, math.inf if self._is_fresh else dt
        if self.mode == "hood":
            self._ride(vehicle)
        elif self.mode == "wheel":
            self._watch_wheel(vehicle, dt)
        else:
            self._follow(vehicle, dt)
        self._is_fresh = False

    def destroy(self) -> None:
        self._mark_followed([])

    def _mark_followed(self, views: list[VehicleView]) -> None:
        for view in {*self._followed, *views}:
            view.is_followed = view in views
            view.show_rider(not (view.is_followed and self.mode == "hood"))
        self._followed = views

    def _ride(self, vehicle: Vehicle) -> None:
        """A vehicle that the game draws by itself is seen from over the front of its roof."""
        view, blueprint = view_of(vehicle), vehicle.blueprint
        eye = (
            view.eye
            if view
            else Point3(*(roof_eye(*blueprint.bounds) - blueprint.body.center_of_mass))
        )
        self._camera.set_pos_hpr(vehicle.visual, eye, (self._turn, -self._rise, 0))
        self._lens.set_min_fov(HOOD_VIEW)

    def _watch_wheel(self, vehicle: Vehicle, dt: float) -> None:
        """Aims at where the hub is at rest, so that the suspension's travel shows."""
        index = self.wheel % len(vehicle.wheels)
        blueprint, scene = vehicle.blueprint, self._scene
        hub = blueprint.hubs[index] - blueprint.body.center_of_mass
        heading = _heading_and_slope(vehicle.visual, scene)[0] + (
            WHEEL_TURN if hub.x > 0 else -WHEEL_TURN
        )
        distance = 1.0 + 4.2 * vehicle.wheels[index].wheel.radius
        target = scene.get_relative_point(vehicle.visual, Point3(hub.x, hub.y, hub.z))
        self._aim(target, heading, WHEEL_PITCH, distance, dt)
        self._lens.set_min_fov(FIELD_OF_VIEW)

    def _follow(self, vehicle: Vehicle, dt: float) -> None:
        scene, is_chase = self._scene, self.mode == "chase"
        self._swing(vehicle, dt)
        target = vehicle.visual.get_pos(scene)
        self._height += (target.z - self._height) * _approach(BOB_RATE, dt)
        self._height = clamp(self._height, target.z - MOST_LAG, target.z + MOST_LAG)
        tail, top = _extent(*(part.blueprint for part in vehicle.train))
        center = vehicle.blueprint.body.center_of_mass
        nose = vehicle.blueprint.bounds[1].y - center.y
        target.z = self._height + (1.05 * top if is_chase else top / 2) - center.z
        self._tail += (tail + self.room_behind - self._tail) * _approach(RECOVERY_RATE, dt)
        # Far enough that the tail is in view, down to the ground.
        distance, pitch = 1.4 * self._tail + 2.3 * top + 0.8, CHASE_PITCH - self._slope
        if is_chase:
            self._until_look -= dt
            if self._until_look <= 0:
                lead, self._until_look = nose + LOOK_AHEAD * max(vehicle.speed, 0.0), LOOK_INTERVAL
                self._needed_duck = self._angle_to_duck(target, pitch, distance * self._zoom, lead)
            rate = DUCK_RATE if self._needed_duck > self._ducking else TILT_RATE
            self._ducking += (self._needed_duck - self._ducking) * _approach(rate, dt)
            pitch -= self._ducking
        looks_down = self.mode == "top" or (is_chase and self.looks_down)
        self._overhead += (looks_down - self._overhead) * _approach(CRANE_RATE, dt)
        height = ((nose + self._tail) / 2 + TOP_MARGIN) / math.tan(math.radians(FIELD_OF_VIEW / 2))
        target += ahead_of(self._heading) * ((nose - self._tail) / 2 * self._overhead)
        pitch += (TOP_PITCH - pitch) * self._overhead
        distance += (height - distance) * self._overhead
        self._aim(target, self._heading, pitch, distance, dt)
        speed = min(vehicle.body.node().linear_velocity.length() / WIDEST_AT, 1.0) * is_chase
        self._widening += (SPEED_WIDENING * speed - self._widening) * _approach(TILT_RATE, dt)
        self._lens.set_min_fov(FIELD_OF_VIEW + self._widening)

    def _swing(self, vehicle: Vehicle, dt: float) -> None:
        """Turns after the nose on the ground, and after the flight path in the air.

        The nose of a vehicle that rolls or loops sweeps round the compass while it goes one way.
        """
        heading, slope = _heading_and_slope(vehicle.visual, self._scene)
        uprightness = vehicle.visual.get_quat(self._scene).get_up().z
        rate = SWING_RATE * (self.mode != "orbit")
        if uprightness > OVERTURNED and any(wheel.is_grounded for wheel in vehicle.wheels):
            rate *= math.cos(math.radians(slope)) ** 2
        elif not self._is_fresh:
            x, y, _ = velocity = vehicle.body.node().linear_velocity
            heading, slope = heading_of(x, y), slope * max(uprightness, 0.0)
            rate *= velocity.dot(ahead_of(self._heading)) > TRAVELING
        swing = (heading - self._heading + 180) % 360 - 180
        self._heading += swing * (1.0 if self._is_fresh else _approach(rate, dt))
        wanted = SLOPE_FOLLOWING * slope * (self.mode == "chase")
        self._slope += (wanted - self._slope) * _approach(TILT_RATE, dt)

    def _angle_to_duck(self, target: Point3, pitch: float, distance: float, lead: float) -> float:
        """Degrees by which the boom must drop, to pass under a sign or a bridge with the vehicle.

        Rays run along the road at rising heights, from the camera to `lead` m past the target.
        """
        slope = self._slope / SLOPE_FOLLOWING
        rotation = Quat()
        rotation.set_hpr((self._heading, slope, 0))
        ahead, up = rotation.get_forward(), rotation.get_up()

        def is_clear(height: float) -> bool:
            start, end = (target + up * height + ahead * way for way in (-distance, lead))
            return self._free_fraction(start, end, self._is_no_vehicle) == 1

        rungs = math.ceil(distance * math.sin(math.radians(pitch + slope)) / RUNG)
        blocked = next((rung for rung in range(1, rungs + 2) if not is_clear(rung * RUNG)), 0)
        if blocked < 2:  # nothing is there, or it is a wall or a hill, with no way under it
            return 0.0
        headroom = min(((blocked - 1) * RUNG - CLEARANCE) / distance, 1.0)
        return max(pitch + slope - math.degrees(math.asin(headroom)), 0.0)

    def _aim(
        self, target: Point3, heading: float, pitch: float, distance: float, dt: float
    ) -> None:
        """Looks at `target` from as far along the boom as is free, and from above the ground."""
        rotation = Quat()
        rotation.set_hpr((heading + self._turn, -clamp(pitch + self._rise, *BOOM_PITCHES), 0))
        boom = -rotation.get_forward() * (distance * self._zoom)
        overshoot = 1 + CLEARANCE / boom.length()
        free = self._free_boom(target, boom * overshoot, rotation) * overshoot - (overshoot - 1)
        self._reach = min(self._reach + (1 - self._reach) * _approach(RECOVERY_RATE, dt), free)
        eye = target + boom * max(self._reach, 0.02)
        lift = Vec3.up() * CLEARANCE
        eye += lift * (1 - self._free_fraction(eye, eye - lift))
        self._camera.set_pos(eye)
        self._camera.look_at(target)

    def _free_boom(self, target: Point3, boom: Vec3, rotation: Quat) -> float:
        """The boom's free fraction. A pole or a beam with open air on both sides is ignored."""
        fraction = self._free_fraction(target, target + boom)
        if 0 < fraction < 1:
            for across in (rotation.get_right(), rotation.get_up()):
                ends = (target + boom + across * (side * THIN / fraction) for side in (-1, 1))
                reach = min(fraction + THIN / boom.length(), 1.0)
                if all(self._free_fraction(target, end) >= reach for end in ends):
                    return 1.0
        return fraction

    def _is_no_vehicle(self, body: BulletBodyNode) -> bool:
        return self._vehicle.simulation.group_of(body) is None

    def _free_fraction(
        self, start: Point3, end: Point3, counts: Callable[[BulletBodyNode], bool] = _is_ground
    ) -> float:
        """How much of a line is clear of the bodies that count."""
        direction, length, passed = (end - start).normalized(), (end - start).length(), 0.0
        for _ in range(MOST_PASSED):
            origin = tuple(start + direction * passed)  # a tuple is the quickest to check
            hit = self._vehicle.simulation.cast_ray(origin, tuple(direction), length - passed)
            if hit is None:
                break
            if counts(hit[1]):
                return (passed + hit[0]) / length
            passed = min(passed + hit[0] + SKIN, length)
        return 1.0


@lru_cache(maxsize=8)
def _extent(*train: Blueprint) -> tuple[float, float]:
    """How far a train reaches behind its lead's center of mass, and how high above the ground."""
    joint, tail, top = train[0].body.center_of_mass.y, 0.0, 0.0
    behind = 0.0
    for index, part in enumerate(train):
        machine, (low, high) = part.machine, part.bounds
        joint = machine.coupler.position.y if index else joint
        tail, top = max(tail, behind + joint - low.y), max(top, high.z)
        behind += joint - machine.hitch.position.y
    return tail, top


def _heading_and_slope(node: NodePath, scene: NodePath) -> tuple[float, float]:
    forward = node.get_quat(scene).get_forward()
    slope = math.degrees(math.atan2(forward.z, forward.xy.length()))
    return heading_of(forward.x, forward.y), slope


def _approach(rate: float, dt: float) -> float:
    """The fraction of a gap that closes in `dt`, the same at any frame rate."""
    return 1.0 - math.exp(-rate * dt)
