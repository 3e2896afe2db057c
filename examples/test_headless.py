"""Tests of driving that need no window. Run them with `pytest examples/test_headless.py`."""

from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode

from physics import Simulation, Vehicle
from physics.lab import run

CAR = "sedan"  # or the path of your own preset


def test_the_handbrake_holds_on_a_ramp() -> None:
    sim, ramp = Simulation(), BulletRigidBodyNode("ramp")
    ramp.add_shape(BulletPlaneShape((0, -0.28, 0.96), 0))  # 16°
    sim.world.attach(ramp)
    car = Vehicle.spawn(sim, CAR)
    car.controls.handbrake = 1
    sim.tick(300)
    start = car.body.get_pos()

    sim.tick(1000)

    assert (car.body.get_pos() - start).length() < 0.001


def test_snow_more_than_doubles_the_stopping_distance() -> None:
    dry = run("braking", CAR).figures["stopping_distance"]
    snowy = run("braking", CAR, surface="snow").figures["stopping_distance"]

    assert snowy > 2 * dry
