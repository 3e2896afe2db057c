"""`Bypass`: ticks a lone vehicle on fixed ground without Bullet, which has nothing to add there.

The solver collides a hull with fixed ground itself, and the units of a train never meet. So all
that Bullet's step does is to add gravity and move the bodies, as `coupling.py` expects it to.
Here a kernel hands that expected result straight back to the solver, and Panda3D is not called.

Bullet's own result differs by rounding. After a tick that Bullet has stepped, `round_off` puts the
expected velocities in its place, so a run is the same bit for bit whichever way it is ticked. Only
along a locked axis may the rounding of a pose still differ.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import LQuaternion

from physics.body.rigid import turned
from physics.bullet.assembly import Assembly
from physics.bullet.mirror.exchange import (
    BODY_VECTORS,
    POSITION,
    SPIN,
    VELOCITY,
    Y_AXIS,
    Z_AXIS,
    Exchange,
    quaternion_of,
)
from physics.bullet.runtime import Runtime
from physics.core.kernel import entry
from physics.core.vectors import Vec3
from physics.ground.layout import store_vector

ROUNDING, RELATIVE_ROUNDING = 1e-5, 1e-6  # m/s or rad/s, and of the velocity, in one step


@entry
def _step_free(chassis: Any, couplings: Any, exchange: Exchange, count: int, dt: float) -> None:
    """Puts in the exchange what would be read from Bullet after its step."""
    for row in range(count):
        coupling, body = couplings[row].state, couplings[row].inputs.body
        velocity = coupling.written_velocity + chassis[row].inputs.body.gravity * dt
        spin, start = coupling.written_angular_velocity, 3 * BODY_VECTORS * body
        rotation = turned(coupling.step_rotation, spin * dt)
        store_vector(exchange.vectors, start + 3 * Y_AXIS, rotation.forward)
        store_vector(exchange.vectors, start + 3 * Z_AXIS, rotation.up)
        store_vector(exchange.vectors, start + 3 * POSITION, coupling.step_position + velocity * dt)
        store_vector(exchange.vectors, start + 3 * VELOCITY, velocity)
        store_vector(exchange.vectors, start + 3 * SPIN, spin)


class Bypass:
    """While it is ahead of Bullet, the bodies' nodes are out of date and must be left alone.

    `train` must be the runtime's first assemblies.
    """

    def __init__(self, runtime: Runtime, train: list[Assembly]) -> None:
        self._simulation = runtime.simulation
        self._registry, self._mirror, self._clock = runtime.registry, runtime.mirror, runtime.clock
        self._solve, self._after_tick = runtime.stepper.solve, runtime.simulation.after_tick
        self.train = train
        self._starts = {unit: 3 * BODY_VECTORS * unit.coupling.body for unit in train}
        self.is_ahead = False

    def tick(self, count: int) -> None:
        """The first tick is Bullet's, and so is the first after `hand_back` or an edit."""
        registry, clock = self._registry, self._clock
        for _ in range(count):
            if self.is_ahead and not registry.stale:
                self._solve(clock.dt)
                _step_free(*self._arguments)
                clock.ticks += 1
                for listener in self._after_tick.listeners:
                    listener()
            else:
                if self.is_ahead:
                    self.hand_back()
                self._simulation.tick()
                self.is_ahead = self.round_off()

    def _vector(self, unit: Assembly, place: int) -> NDArray[np.float32]:
        start = self._starts[unit] + 3 * place
        return self._exchange.vectors[start : start + 3]

    def round_off(self) -> bool:
        """After a tick of Bullet's. Returns false, and leaves the nodes, if Bullet did more."""
        if not all(unit.host and unit.coupling.has_history for unit in self.train):
            return False
        self._exchange, registry = self._mirror.exchange, self._registry
        tables = registry.chassis.rows, registry.couplings.rows
        self._arguments = *tables, self._exchange, len(self.train), self._clock.dt
        _step_free(*self._arguments)
        for unit in self.train:
            velocities = {VELOCITY: unit.node.linear_velocity, SPIN: unit.node.angular_velocity}
            for place, found in velocities.items():
                miss = math.dist(found, self._vector(unit, place).tolist())
                if miss > ROUNDING + RELATIVE_ROUNDING * found.length():
                    return False
        self._hand_back_velocities()
        return True

    def hand_back(self) -> None:
        """Brings the nodes up to date, so that a script may read and change them."""
        for unit in self.train:
            real, axis = quaternion_of(unit.chassis.state.rotation)
            unit.path.set_pos_quat(unit.chassis.state.position, LQuaternion(real, *axis))
        if self.is_ahead:
            self._hand_back_velocities()
        self.is_ahead = False

    def _hand_back_velocities(self) -> None:
        for unit in self.train:
            unit.node.set_linear_velocity(tuple(self._vector(unit, VELOCITY).tolist()))
            unit.node.set_angular_velocity(tuple(self._vector(unit, SPIN).tolist()))

    def velocity(self, unit: Assembly) -> Vec3:
        """That of the unit's node, were it up to date."""
        if self.is_ahead:
            return Vec3(*self._vector(unit, VELOCITY).tolist())
        return Vec3(*unit.node.linear_velocity)

    def set_level_velocity(self, unit: Assembly, x: float, y: float) -> None:
        """Leaves the unit to rise or fall as it does."""
        if self.is_ahead:
            velocity = self._vector(unit, VELOCITY)
            velocity[0], velocity[1] = x, y
        else:
            node = unit.node
            node.set_linear_velocity((x, y, node.linear_velocity.z))
