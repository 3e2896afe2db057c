"""`Sparks`: what a body throws when it scrapes or strikes something hard."""

import math
from functools import partial

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.bullet import BulletRigidBodyNode

from drivekit.effects import particles as column
from drivekit.effects.particles import Particles
from drivekit.render.stage import stage_of
from drivekit.render.window import is_srgb, shaded_window
from physics import Collision, Simulation, Vehicle, WheelControllerGroup
from physics.core.errors import check_kind
from physics.core.units import GRAVITY
from physics.core.vectors import ZERO, Vec3, cross, dot, norm
from physics.events import Listener
from physics.scene.tires import hardness
from physics.visuals.arrays import ramp

CAPACITY = 2048  # the last few seconds of a scrape stay in the ring, for a playback
MOST_RATE = 520.0  # a second, from one contact
SLOWEST, FULL_SPEED = 2.5, 16.0  # m/s of sliding
FULL_PRESSURE = 0.1  # of the vehicle's weight
BURST, FULL_BURST_SPEED = 70, 12.0  # sparks of an impact; m/s of the chassis's change of speed
LIGHTEST = 35.0  # kg; a lighter body, such as a cone or a crate, is not metal or stone
WATCH_TIME = 0.5  # s for which a vehicle is watched after it last touched a movable body
LONGEST_SPAN = 0.1  # s
LIFE, WIDTH, DRAG = (0.2, 0.7), (0.004, 0.011), 1.2  # s; m; 1/s
INHERITED, SCATTER, RISE = (0.45, 0.98), 1.5, 2.4  # of the sliding velocity; m/s; m/s


class Sparks:
    """They run on the simulation's clock, and so pause, slow down and play back with it."""

    def __init__(self, base: ShowBase, simulation: Simulation) -> None:
        is_srgb_target = is_srgb(shaded_window(base, "Sparks")) and not stage_of(base)
        check_kind("simulation", simulation, Simulation)
        self.enabled = True  # whether new ones are thrown
        self.particles = Particles(base.render, CAPACITY, False, is_srgb_target, "spark")
        self._simulation, self._time = simulation, simulation.time
        self._random = np.random.default_rng(0)
        self._listeners: dict[Vehicle, Listener] = {}
        self._watched: dict[Vehicle, float] = {}  # until when
        for group in simulation.groups:
            self._follow(group)
        simulation.on_add.keep(self._follow)
        simulation.on_remove.keep(self._forget)
        simulation.on_restore.keep(self._go_back)

    def update(self, dt: float = 0.0) -> None:
        """Call it once a frame, after the simulation has advanced."""
        simulation = self._simulation
        if simulation.time > self._time:
            span, self._time = min(simulation.time - self._time, LONGEST_SPAN), simulation.time
            for vehicle in self._touching() if self.enabled else ():
                for contact in vehicle.contacts:
                    self._scrape(vehicle, contact, span)
        self.particles.show(simulation.time - simulation.visuals.lag)

    def destroy(self) -> None:
        for vehicle in list(self._listeners):
            self._forget(vehicle.group)
        self._simulation.on_add.remove(self._follow)
        self._simulation.on_remove.remove(self._forget)
        self._simulation.on_restore.remove(self._go_back)
        self.particles.root.remove_node()

    def _follow(self, group: WheelControllerGroup) -> None:
        if vehicle := group.vehicle:
            self._listeners[vehicle] = partial(self._strike, vehicle)
            vehicle.on_collision.keep(self._listeners[vehicle])

    def _forget(self, group: WheelControllerGroup) -> None:
        if (vehicle := group.vehicle) in self._listeners:
            vehicle.on_collision.remove(self._listeners.pop(vehicle))
            self._watched.pop(vehicle, None)

    def _go_back(self) -> None:
        self._time = self._simulation.time
        self._watched.clear()
        self.particles.clear()

    def _touching(self) -> list[Vehicle]:
        """Those awake on fixed ground, and those that have lately hit anything else."""
        runtime = self._simulation.runtime
        rows = runtime.chassis_columns()
        counts = rows.touches.count
        if not (self._watched or np.count_nonzero(counts)):
            return []
        self._watched = {v: until for v, until in self._watched.items() if until > self._time}
        sliding = (counts * ~rows.is_asleep).nonzero()[0].tolist()
        vehicles = (runtime.registry.by_row[row].group.vehicle for row in sliding)
        return list(dict.fromkeys([*self._watched, *filter(None, vehicles)]))

    def _strike(self, vehicle: Vehicle, collision: Collision) -> None:
        if self.enabled and not vehicle.is_removed:
            self._watched[vehicle] = self._simulation.time + WATCH_TIME
            delta_v = collision.impulse / vehicle.group.node.mass
            force = min(math.sqrt(delta_v * collision.speed) / FULL_BURST_SPEED, 1.0)
            if collision.speed > SLOWEST:
                self._throw(vehicle, collision, BURST * force, 0.0, 1 + 1.5 * force)

    def _scrape(self, vehicle: Vehicle, contact: Collision, span: float) -> None:
        speed = norm(self._sliding(vehicle, contact))
        if speed > SLOWEST:
            self._watched[vehicle] = self._time + WATCH_TIME
            weight = vehicle.group.node.mass * GRAVITY * self._simulation.dt
            pressure = math.sqrt(min(contact.impulse / (FULL_PRESSURE * weight), 1.0))
            count = MOST_RATE * span * pressure * float(ramp(np.array(speed), SLOWEST, FULL_SPEED))
            self._throw(vehicle, contact, count, span, 1.0)

    def _sliding(self, vehicle: Vehicle, contact: Collision) -> Vec3:
        """Of the chassis over the other body, along their surfaces."""
        state = vehicle.group.state
        velocity = state.velocity + cross(state.angular_velocity, contact.point - state.position)
        velocity -= _velocity_of(contact)
        return velocity - contact.normal * dot(velocity, contact.normal)

    def _hardness(self, contact: Collision) -> float:
        runtime = self._simulation.runtime
        index = runtime.mirror.index_of(contact.body)
        is_light = (
            isinstance(body := contact.body, BulletRigidBodyNode) and 0 < body.mass < LIGHTEST
        )
        if index is None or is_light:
            return 0.0
        return float(hardness(runtime.surfaces.array[runtime.surface_row(index, contact.point)]))

    def _throw(
        self, vehicle: Vehicle, contact: Collision, mean: float, span: float, violence: float
    ) -> None:
        """Births are spread through the last `span` seconds, and back along the scrape."""
        random, sliding = self._random, np.array(self._sliding(vehicle, contact))
        count = int(random.poisson(mean * self._hardness(contact)))
        age, carried = random.uniform(0, span, (count, 1)), np.array(_velocity_of(contact))
        away = np.add(contact.normal, (0, 0, 0.6))
        spray = random.normal(0, SCATTER, (count, 3)) + random.uniform(0, RISE, (count, 1)) * away
        born = np.zeros((count, column.SIZE), np.float32)
        born[:, column.ORIGIN] = np.array(contact.point) - (sliding + carried) * age
        born[:, column.VELOCITY] = (
            carried + sliding * random.uniform(*INHERITED, (count, 1)) + violence * spray
        )
        born[:, column.BIRTH] = self._simulation.time - age[:, 0]
        born[:, column.RADII] = random.uniform(*WIDTH, (count, 1))
        born[:, column.LIFE] = random.uniform(*LIFE, count)
        born[:, column.FLIGHT] = DRAG, -GRAVITY, 0.0
        self.particles.add(born)


def _velocity_of(contact: Collision) -> Vec3:
    body = contact.body
    return Vec3(*body.linear_velocity) if isinstance(body, BulletRigidBodyNode) else ZERO
