"""A short run of the soak, and faults of the kinds that it looks for."""

from random import Random

import pytest
from panda3d.core import Point3, Vec3

from game.level.proving_ground.props import hull_around
from game.soak import Soak, energy_of
from models.scenery.loose import traffic_cone
from physics import Blueprint, Vehicle
from physics.core.library import BUILT_IN
from physics.group import assembly_of
from tests.scenes import add_body, flat_world, trace


@pytest.mark.parametrize(
    "preset", sorted(path.stem for path in (BUILT_IN / "vehicles").glob("*.toml"))
)
def test_random_play_finds_no_fault(preset):
    soak = Soak(Blueprint.load(preset), seed=1)
    assert not any(soak.run(90))
    assert soak.simulation.time == pytest.approx(90)


def test_soak_notices_a_launch():
    soak = Soak(Blueprint.load("sedan"), seed=1)
    body = soak.simulation.groups[0].chassis.node()
    soak.simulation.after_tick += lambda: body.apply_central_impulse((0, 0, 2000))
    assert "a launch" in next(fault for fault in soak.run(3) if fault).what


@pytest.mark.parametrize("seed", [4, 86, 222, 990])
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
    assert energies.max() < energies[0] + in_springs
