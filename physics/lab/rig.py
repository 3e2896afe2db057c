"""`Rig`: one vehicle with its driver on a bare test site, and the steps that maneuvers share."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from panda3d.bullet import BulletBoxShape, BulletPlaneShape, BulletRigidBodyNode, BulletShape
from panda3d.core import NodePath, Vec3

from physics.blueprint import Blueprint
from physics.lab.channels import Floats
from physics.lab.driver import Driver
from physics.lab.handling import geared_top_speed
from physics.lab.line import Line
from physics.lab.motion import BODY_CHANNELS
from physics.lab.recorder import Recorder
from physics.lab.result import ManeuverError
from physics.simulation import Simulation
from physics.vehicle import Vehicle

Outcome = TypeVar("Outcome")
Script = Generator[None, None, Outcome]
"""Sets the controls and yields, once for each tick. Whoever runs it does the ticking."""

KM_PER_HOUR = 1 / 3.6  # m/s
CURB_TOP = (60.0, 400.0)  # m across and along: more than any run can leave
STRAIGHT_AHEAD = Line([(0, 0), (0, 1)])
ROLLOVER_COSINE = 0.35  # the cosine of 70°, which is more than any rider leans
ROLLING_TIME = 0.03  # s for the gearbox and the driver to notice a flying start
STEADY_TOLERANCE = 0.02  # m/s that the speed may wander in a second of cruising
LEAST_CRUISE = 1.0  # m/s
LONGEST_SETTLING = 120  # s
WHEEL_CHANNELS = (
    *("load", "spring.length", "wheel_world_position.z", "angular_velocity", "steer_angle"),
    *("slip_ratio", "slip_angle", "longitudinal_force", "lateral_force", "aligning_torque"),
)
CHANNELS = (
    *BODY_CHANNELS,
    *(f"*trailer.{name}" for name in ("x", "y", "heading", "roll", "lateral_g")),
    *(f"controls.{name}" for name in ("throttle", "brake", "handbrake", "steer")),
    *("engine.*", "gearbox.gear*"),  # as patterns, since a trailer has neither
    *(f"*.{name}" for name in WHEEL_CHANNELS),
)


def _nowhere() -> Floats:
    return np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Site:
    """Endless even ground. The vehicle starts at the origin, facing +Y."""

    slope: float = 0.0  # degrees, rising toward +Y
    curb_y: float = 0.0  # m; beyond here the ground is higher by curb_height
    curb_height: float = 0.0
    cones: Floats = field(default_factory=_nowhere)  # (n, 2); they are judged, and never collide
    painted_line: Floats = field(default_factory=_nowhere)


class Rig:
    def __init__(self, blueprint: Blueprint, surface: str | None, site: Site) -> None:
        self.site, self.simulation, self._surface = site, Simulation(), surface
        self._lay(BulletPlaneShape(Vec3.up(), 0), Vec3.zero(), site.slope)
        if site.curb_height:
            half = Vec3(*CURB_TOP, site.curb_height + 1) / 2
            self._lay(BulletBoxShape(half), Vec3(0, site.curb_y + half.y, half.z - 1), 0)
        self.vehicle = Vehicle.spawn(self.simulation, blueprint)
        for vehicle in self.vehicle.train:
            vehicle.body.node().set_deactivation_enabled(False)  # sleep would hide creep
        self.controls, self.driver = self.vehicle.controls, Driver(self.vehicle)
        self.recorder: Recorder | None = None

    def _lay(self, shape: BulletShape, position: Vec3, slope: float) -> None:
        node = BulletRigidBodyNode("ground")
        node.add_shape(shape)
        if self._surface:
            node.set_tag("surface", self._surface)
        NodePath(node).set_pos_hpr(position, Vec3(0, slope, 0))
        self.simulation.world.attach(node)

    def record(self, channels: tuple[str, ...] = CHANNELS) -> Recorder:
        """Starts the part that is measured, with a first sample of this moment."""
        self.recorder = Recorder(self.vehicle, channels)
        self.recorder.sample()
        return self.recorder

    def during(self, seconds: float) -> Iterator[float]:
        """Yields the elapsed time before each tick, after the driver has read the motion."""
        dt, look = self.simulation.dt, self.driver.look
        for count in range(round(seconds / dt)):
            look()
            yield count * dt

    def wait(self, seconds: float) -> Script[None]:
        for _ in range(round(seconds / self.simulation.dt)):
            yield

    @property
    def is_upset(self) -> bool:
        """Whether it has fallen, or rolled over."""
        return self.driver.uprightness < ROLLOVER_COSINE * math.cos(math.radians(self.site.slope))

    @property
    def fall(self) -> str:
        return "falls" if self.driver.handling.has_rider else "overturns"

    def keep_straight(self) -> None:
        self.driver.follow(STRAIGHT_AHEAD, self.driver.y)

    def launch(self, speed: float) -> Script[None]:
        """A flying start, no faster than its gears allow. It rolls out of gear for a moment."""
        speed = min(speed, geared_top_speed(self.vehicle))
        for vehicle in self.vehicle.train:
            vehicle.body.node().linear_velocity = vehicle.body.get_quat().get_forward() * speed
            for wheel in vehicle.wheels:
                wheel.angular_velocity = speed / wheel.wheel.radius
        self.controls.neutral = True
        yield from self.wait(ROLLING_TIME)
        self.controls.neutral = False

    def cruise(self, speed: float) -> Script[float]:
        """Runs straight until the speed is steady: this one, or its top speed if that is lower."""
        driver = self.driver
        yield from self.launch(speed)
        for _ in range(LONGEST_SETTLING):
            speeds = []
            for _ in self.during(1):
                self.keep_straight()
                driver.hold_speed(speed)
                speeds.append(driver.speed)
                yield
            if self.is_upset:
                raise ManeuverError(f"it {self.fall} while only driving straight.")
            if driver.speed < LEAST_CRUISE:
                raise ManeuverError("it cannot keep moving on this ground.")
            if max(speeds) - min(speeds) < STEADY_TOLERANCE:
                break
        return driver.speed
