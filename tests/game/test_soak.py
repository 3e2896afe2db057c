"""A short run of the soak, and faults of the kinds that it looks for."""

from pathlib import Path
from random import Random

import numpy as np
import pytest
from panda3d.core import Point3, Vec3

from game.cli import run
from game.level.proving_ground.props import hull_around
from game.soak import LAUNCH_SPEED, Soak, energy_of
from models.scenery.loose import traffic_cone
from physics import Blueprint, Vehicle
from physics.core.library import BUILT_IN
from physics.group import assembly_of
from tests.scenes import TOY_CAR, add_body, add_box, flat_world, trace


@pytest.mark.parametrize(
    "preset", sorted(path.stem for path in (BUILT_IN / "vehicles").glob("*.toml"))
)
@pytest.mark.soak
def test_random_play_finds_no_fault(preset):
    soak = Soak(Blueprint.load(preset), seed=1)
    assert not any(soak.run(90))
    assert soak.simulation.time == pytest.approx(90)


@pytest.mark.soak
def test_random_play_with_a_toy_car_finds_no_fault():
    assert not any(Soak(Blueprint(TOY_CAR, Path("toy.toml")), seed=1).run(90))


def test_soak_notices_a_launch():
    soak = Soak(Blueprint.load("sedan"), seed=1)
    body = soak.simulation.groups[0].chassis.node()
    soak.simulation.after_tick += lambda: body.apply_central_impulse((0, 0, 2000))
    assert "a launch" in next(fault for fault in soak.run(3) if fault).what


@pytest.mark.parametrize(
    ("minutes", "growth", "status", "words"),
    [("10", 20, 0, "Caches fill"), ("30", 20, 1, "a leak of"), ("30", 2, 0, "0 faults")],
)
def test_growth_of_memory_fails_only_a_long_soak(
    capsys, monkeypatch, minutes, growth, status, words
):
    class Growing:
        def __init__(self, blueprint, seed):
            self.memory_growth = growth

        def run(self, seconds):
            yield None

    monkeypatch.setattr("game.soak.Soak", Growing)
    assert run(["soak", "sedan", "--minutes", minutes]) == status
    assert words in capsys.readouterr().out


def beside(other, place, **how):
    """A soak with no random actions, whose sedan stands at the origin of the yard."""
    soak = Soak(Blueprint.load("sedan"), seed=1)
    soak._act_at_random = lambda: None
    soak._keep(Vehicle.spawn(soak.simulation, other, place, **how))
    return soak, soak.simulation.groups[0].chassis.node()


def test_a_parked_neighbor_does_not_excuse_a_launch():
    soak, body = beside("sedan", (4, 0, 0))
    soak.simulation.after_tick += lambda: body.apply_central_impulse((0, 0, 1000))
    fault = next(fault for fault in soak.run(1) if fault)
    assert "a launch" in fault.what and fault.time < 0.25


def test_a_shove_from_a_truck_is_no_launch():
    soak, body = beside("truck", (0, -12, 0), speed=15)
    assert not any(soak.run(1))
    assert body.linear_velocity.length() > 2 * LAUNCH_SPEED


@pytest.mark.parametrize("seed", [4, 86, 210, 222, 431, 990])
def test_cone_that_a_trailer_shoves_under_its_tractor_does_not_drive_the_rig(seed):
    random, sim = Random(seed), flat_world()
    tractor = Vehicle.spawn(sim, "offroader")
    trailer = Vehicle.spawn(sim, "utility_trailer", (0, -5, 0), random.uniform(-75, -55))
    tractor.attach_trailer(trailer)
    tractor.controls.neutral = True
    (foot, top), hub = map(hull_around, traffic_cone()), tractor.wheels[2].wheel_world_position
    for _ in range(3):
        place = hub.x + random.uniform(-0.3, 0.2), hub.y - random.uniform(0.65, 1.1), 0.19
        cone = add_body(sim, foot, place, (random.uniform(0, 360), 0, 0), mass=4).node()
        cone.add_shape(top)
        cone.friction = 0.7
        if tractor.overlapping(0) or trailer.overlapping(0):
            sim.world.remove(cone)
    node, swing = trailer.group.node, Vec3(0, 0, -random.uniform(1.5, 3))
    node.linear_velocity = swing.cross(
        trailer.body.get_pos() - Point3(*assembly_of(tractor.group).hitch_point)
    )
    node.angular_velocity = swing
    for wheel in trailer.wheels:
        wheel.friction.lateral.d = 0.2
    energies = trace(sim, 1, lambda: sum(map(energy_of, tractor.train)))
    in_springs = sum(w.spring.force**2 / (2 * w.spring.rate) for w in tractor.wheels)
    assert (energies - np.minimum.accumulate(energies)).max() < in_springs


def test_a_shove_from_a_moving_wall_is_no_launch():
    soak = Soak(Blueprint.load("sedan"), seed=1)
    soak._act_at_random, sim = lambda: None, soak.simulation
    body = sim.groups[0].chassis
    wall = add_box(sim, (0.2, 8, 2), body.get_pos() + Vec3(-3, 0, 0.6), kinematic=True)
    sim.before_tick += lambda: wall.set_x(wall.get_x() + 9 * sim.dt)
    assert not any(soak.run(1))
    assert body.node().linear_velocity.length() > 1.5 * LAUNCH_SPEED


def test_a_wall_that_only_slides_past_does_not_excuse_a_launch():
    soak = Soak(Blueprint.load("sedan"), seed=1)
    soak._act_at_random, sim = lambda: None, soak.simulation
    body = sim.groups[0].chassis
    wall = add_box(sim, (0.2, 60, 2), body.get_pos() + Vec3(-1.1, 0, 0.6), kinematic=True)
    wall.node().friction = 0
    sim.before_tick += lambda: wall.set_y(wall.get_y() + 20 * sim.dt)
    sim.after_tick += lambda: body.node().apply_central_impulse((-1500, 0, 1000))
    fault = next(fault for fault in soak.run(1) if fault)
    assert "a launch" in fault.what and fault.time < 0.25


def test_a_few_minutes_of_the_soak_use_soil_every_aid_and_measured_tires():
    soak, used = Soak(Blueprint.load("sedan"), seed=0), set()
    car = soak._vehicle
    uses = {
        "soil": lambda wheel: wheel.sinkage > 0,
        "file": lambda wheel: wheel.friction.file and wheel.is_grounded,
        "abs": lambda wheel: wheel.abs_active,
        "tcs": lambda wheel: wheel.tcs_active,
        "esc": lambda _: car.esc.is_active,
        "cruise": lambda _: car.cruise.throttle > 0,
    }
    for _ in soak.run(300):
        used |= {name for name, is_used in uses.items() if any(map(is_used, car.wheels))}
        if len(used) == len(uses):
            break
    assert used == set(uses)
