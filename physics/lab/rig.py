"""`Rig`: one vehicle with its driver on a bare test site, and the steps that maneuvers share."""

import math
import weakref
from collections.abc import Callable, Generator, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

from physics.blueprint import Blueprint
from physics.bullet.bypass import Bypass
from physics.core.errors import InputError
from physics.core.fields import checked_whole
from physics.core.vectors import clamp
from physics.core.views import working_view
from physics.group import assembly_of
from physics.lab.driver import Driver
from physics.lab.handling import geared_top_speed, handwheel_lock
from physics.lab.line import Line
from physics.lab.motion import BODY_CHANNELS
from physics.lab.recorder import Recorder
from physics.lab.result import ManeuverError
from physics.lab.site import Site
from physics.simulation import Simulation
from physics.vehicle import Vehicle
from physics.vehicle.vehicle import machine_of

Outcome = TypeVar("Outcome")
Step = TypeVar("Step", bound=Callable[..., Generator[Any, None, Any]])
Script = Generator[None, None, Outcome]
"""Sets the controls and yields, once for each tick. Whoever runs it does the ticking."""

KM_PER_HOUR = 1 / 3.6  # m/s
STRAIGHT_AHEAD = Line([(0, 0), (0, 1)])
ROLLOVER_COSINE = 0.35  # the cosine of 70°, which is more than any rider leans
ROLLING_TIME = 0.03  # s for the gearbox and the driver to notice a flying start
RUN_UP_TIME = 1.5  # s from a flying start to a course or an obstacle
LONG_RUN_UP_TIME = 4.0  # s, where the body must have settled first
STEADY_TOLERANCE = 0.02  # m/s that the speed may wander in a second of cruising
LEAST_CRUISE = 1.0  # m/s
LONGEST_SETTLING = 120  # s
HOLDS = (1, 10)  # ticks; the driver's loops are not made for longer
DECISION_TICKS = 4  # for which a driver holds the controls: 25 decisions a second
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


def _must_run(method: Step) -> Step:
    """A generator that nobody iterates does nothing, so the rig lists those not yet started."""

    @wraps(method)
    def listed(rig: "Rig", *given: Any, **named: Any) -> Generator[Any, None, Any]:
        def steps() -> Generator[Any, None, Any]:
            rig._unstarted.remove(entry)
            return (yield from own)

        rig._check_steps(is_over=False)
        own, script = method(rig, *given, **named), steps()
        rig._unstarted.append(entry := (weakref.ref(script), method.__name__))
        return script

    return cast(Step, listed)


class Rig:
    """What a maneuver's script works with: `vehicle`, `controls`, `driver` and `simulation`."""

    def __init__(
        self, blueprint: Blueprint, surface: str | None, site: Site, former: "Rig | None" = None
    ) -> None:
        """It takes over a `former` rig's simulation, which is quicker than making one."""
        self.site, self.simulation = site, former._emptied() if former else Simulation()
        self._ground = list(site.bodies(surface))
        for node in self._ground:
            self.simulation.world.attach(node)
        self.vehicle = Vehicle.spawn(self.simulation, blueprint)
        for vehicle in self.vehicle.train:
            vehicle.body.node().set_deactivation_enabled(False)  # sleep would hide creep
        self.controls, self.driver = self.vehicle.controls, Driver(self.vehicle)
        train = [assembly_of(vehicle.group) for vehicle in self.vehicle.train]
        self.bypass = Bypass(self.simulation.runtime, train)
        self._machine = working_view(machine_of(self.vehicle))
        self.recorder: Recorder | None = None
        self._least_uprightness = ROLLOVER_COSINE * math.cos(math.radians(site.slope))
        self._hold = self._held = 1  # ticks that the script's next yield may last, and its last did
        self._unstarted: list[tuple[weakref.ref[Any], str]] = []

    def _emptied(self) -> Simulation:
        self.vehicle.remove()
        for node in self._ground:
            self.simulation.world.remove(node)
        self.simulation.ruts.clear()
        self.simulation.runtime.clock.ticks = 0
        return self.simulation

    def perform(self, script: Script[Outcome]) -> Generator[int, None, Outcome]:
        """Yields the ticks that each of the script's passes lasts. An unrun step is an error."""
        dt = self.simulation.dt
        try:
            while True:
                if (step := next(script)) is not None and isinstance(step, Generator):
                    raise InputError("A maneuver yields a step. Write `yield from`, not `yield`.")
                if self._unstarted:
                    self._check_steps(is_over=False)
                self._held = self._hold
                if self._held > 1 and (most := self.driver.longest_hold / dt) < self._held:
                    self._held = int(most) or 1
                yield self._held
        except StopIteration as end:
            self._check_steps(is_over=True)
            return cast(Outcome, end.value)

    def finish(self, script: Script[Outcome], needs_bullet: bool) -> Outcome:
        """Runs a script to its end."""
        passes = self.perform(script)
        tick = self.simulation.tick if needs_bullet else self.bypass.tick
        try:
            while True:
                tick(next(passes))
        except StopIteration as end:
            return cast(Outcome, end.value)

    def _check_steps(self, is_over: bool) -> None:
        for script, name in self._unstarted:
            if is_over or script() is None:
                use = "for time in" if name == "during" else "yield from"
                raise InputError(f"rig.{name} never ran. Write `{use} rig.{name}(...)`.")

    def record(self, channels: Iterable[str] = CHANNELS) -> Recorder:
        """Starts the part that is measured, with a first sample of this moment."""
        if self.recorder is not None:
            self.recorder.stop()
        self.recorder = Recorder(self.vehicle, channels)
        self.recorder.sample()
        return self.recorder

    @_must_run
    def during(self, seconds: float, hold: int = 1) -> Generator[float, None, None]:
        """Yields the elapsed time before each tick, after the driver has read the motion.

        With `hold`, each pass lasts that many ticks, or as many as the driver allows.
        """
        dt, look = self.simulation.dt, self.driver.look
        hold, count, total = checked_whole("hold", hold, HOLDS), 0, round(seconds / dt)
        try:
            while count < total:
                look(self._held)
                self._hold = hold if count + hold <= total else 1
                yield count * dt
                count += self._held if hold > 1 else 1
        finally:
            self._hold = 1

    @_must_run
    def wait(self, seconds: float) -> Script[None]:
        for _ in range(round(seconds / self.simulation.dt)):
            yield

    @property
    def is_upset(self) -> bool:
        """Whether it has fallen, or rolled over."""
        return self.driver.uprightness < self._least_uprightness

    @property
    def fall(self) -> str:
        return "falls" if self.driver.handling.has_rider else "overturns"

    @property
    def handwheel_lock(self) -> float:
        """The handwheel's angle at `steer = 1`, in degrees."""
        return handwheel_lock(self._machine)

    def turn_handwheel(self, angle: float) -> None:
        """To this many degrees to the right, or to its stop."""
        self.controls.steer = clamp(angle / self.handwheel_lock, -1.0, 1.0)

    def keep_straight(self) -> None:
        self.driver.follow(STRAIGHT_AHEAD, self.driver.y)

    @_must_run
    def launch(self, speed: float) -> Script[None]:
        """A flying start, no faster than its gears allow. It rolls out of gear for a moment."""
        speed = min(speed, geared_top_speed(self._machine))
        for vehicle in self.vehicle.train:
            vehicle.body.node().linear_velocity = vehicle.body.get_quat().get_forward() * speed
            for wheel in vehicle.wheels:
                wheel.angular_velocity = speed / wheel.wheel.radius
        self.controls.neutral = True
        yield from self.wait(ROLLING_TIME)
        self.controls.neutral = False

    @_must_run
    def cruise(self, speed: float) -> Script[float]:
        """Runs straight until the speed is steady: this one, or its top speed if that is lower."""
        driver = self.driver
        yield from self.launch(speed)
        for _ in range(LONGEST_SETTLING):
            speeds = []
            for _ in self.during(1, DECISION_TICKS):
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
