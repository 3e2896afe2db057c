"""Holds a drift by sampling: ten times a second, a batch tries many futures from the car's state.

The method is model predictive path integral control. The next plan is the mean of the plans that
were tried, weighted by how well each did.
"""

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode

from physics import Batch, Blueprint, Fleet, Simulation, Vehicle

SLIP, SPEED = 30, 12  # degrees and m/s to hold
ROLLOUTS, HORIZON, TICKS = 64, 8, 10  # plans, steps in a plan, and ticks in a step
LOW, HIGH, NOISE = (-1, 0), (1, 1), (0.12, 0.15)  # of the steer and the throttle


def motion(cars: Batch | Fleet) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The body's slip angle, which is positive in a drift to the left, and its speed."""
    side, forward, _ = np.einsum("ijk,ik->ji", cars.rotations, cars.read("state.velocity"))
    return np.degrees(np.arctan2(side, forward)), np.hypot(side, forward)


sim, ground = Simulation(), BulletRigidBodyNode("ground")
ground.add_shape(BulletPlaneShape((0, 0, 1), 0))
sim.world.attach(ground)
coupe = Blueprint.load("coupe", {"gearbox.automatic": False, "esc.enabled": False})
car, futures = Vehicle.spawn(sim, coupe, speed=SPEED), Batch(sim.world, coupe, ROLLOUTS)
car.controls.gear = 2
fleet, random = Fleet([car]), np.random.default_rng(0)
plan, slips = np.tile((-0.3, 1.0), (HORIZON, 1)), []

for step in range(60):
    wander = random.normal(0, NOISE, (ROLLOUTS, HORIZON, 2)).cumsum(axis=1)
    wander[0] = 0  # the last plan is tried again
    plans, costs = np.clip(plan + wander, LOW, HIGH), np.zeros(ROLLOUTS)
    futures.set_state(car.get_state())
    for steers, throttles in plans.transpose(1, 2, 0):
        futures.set_controls(steer=steers, throttle=throttles)
        futures.tick(TICKS)
        slip, speed = motion(futures)
        costs += ((slip - SLIP) / 5) ** 2 + ((speed - SPEED) / 2) ** 2
    plan = np.average(plans, axis=0, weights=np.exp(costs.min() - costs))

    car.controls.steer, car.controls.throttle = plan[0]
    sim.tick(TICKS)
    plan = np.concatenate([plan[1:], plan[-1:]])
    (slip,), (speed,) = motion(fleet)
    slips.append(slip)
    if step % 10 == 9:
        print(f"{sim.time:4.0f} s  slip {slip:5.1f}°  {speed:4.1f} m/s  steer {plan[0, 0]:5.2f}")
