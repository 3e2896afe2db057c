"""Whole vehicles on soil: who floats, who digs in, and that none creeps or gains energy."""

import math
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from physics import Batch, Blueprint, Simulation, Vehicle, load_surface
from physics.lab import run
from tests.physics.ground.rig import heightfield_shape, mesh_shape, terrain
from tests.scenes import (
    TOY_CAR,
    G,
    add_body,
    add_box,
    energy_per_mass,
    flat_world,
    reference_car,
    spawn,
    trace,
)
from tests.soils import CLAY, SAND, exact_circle, surface_of

BOG = {"n": 0.8, "kc": 2000, "kphi": 1.2e5, "cohesion": 1500, "friction_angle": 12}
BOG |= {"shear_modulus": 0.02, "bulldozing": 0.5, "depth": 0.42}


def distance_from_rest(preset, surface, seconds=10, slope=0):
    vehicle = spawn(preset, slope, surface)
    vehicle.controls.brake = 1
    vehicle.simulation.tick(100)
    vehicle.controls.update(brake=0, throttle=1)
    vehicle.simulation.tick(100 * seconds)
    return vehicle.body.get_y(), vehicle.speed


def test_in_mud_the_offroader_gets_much_further_than_the_coupe():
    assert distance_from_rest("offroader", "mud")[0] > 50
    assert distance_from_rest("coupe", "mud")[0] < 5


def test_the_tank_keeps_going_where_both_bog_down(tmp_path):
    bog = surface_of(tmp_path, BOG, grip=0.2)
    for preset in ("coupe", "offroader"):
        distance, speed = distance_from_rest(preset, bog)
        assert distance < 3 and abs(speed) < 0.01
    distance, speed = distance_from_rest("tank", bog)
    assert distance > 20 and speed > 3


@pytest.mark.parametrize("surface", ["mud", "deep_snow"])
def test_on_a_slope_of_built_in_soil_only_the_tank_gets_going(surface):
    for preset in ("coupe", "offroader"):
        assert distance_from_rest(preset, surface, slope=12)[0] < 1
    assert distance_from_rest("tank", surface, slope=12)[0] > 20


def test_a_track_sinks_as_a_plate_of_its_length_and_cuts_one_trench(tmp_path):
    tank = Vehicle.spawn(flat_world(surface=surface_of(tmp_path, SAND)), "tank", speed=3)
    tank.controls.cruise_speed = 3
    tank.simulation.tick(500)
    modulus, length = 990 + 1528430 * 0.62, 7 * 0.8
    sinkage = (60000 * G / 2 / length / modulus) ** (1 / 1.1)
    assert np.mean([wheel.sinkage for wheel in tank.wheels]) == approx(sinkage, rel=0.1)
    resistance = sum(wheel.soil_resistance for wheel in tank.wheels)
    assert resistance == approx(2 * modulus * sinkage**2.1 / 2.1, rel=0.25)


@pytest.mark.parametrize("surface", ["mud", "sand", "deep_snow"])
def test_the_tank_pivots_on_soil(surface):
    tank = spawn("tank", surface=surface)
    tank.controls.steer = 1
    rates = trace(tank.simulation, 6, lambda: tank.body.node().angular_velocity.z)
    assert np.degrees(-rates[300:].mean()) > 10


@pytest.mark.parametrize(
    ("preset", "clearance"), [("rally", 0.2), ("offroader", 0.44), ("truck", 0.62)]
)
def test_spinning_wheels_dig_in_until_the_belly_rests(preset, clearance, tmp_path):
    vehicle = spawn(preset, surface=surface_of(tmp_path, SAND, digging=0.01))
    vehicle.esc.enabled, node = False, vehicle.body.node()
    node.linear_factor = (0, 0, 1)  # as if it were chained to a tree
    vehicle.controls.update(throttle=1, lock_differentials=True)
    heights = trace(vehicle.simulation, 45, vehicle.body.get_z)
    assert min(wheel.sinkage for wheel in vehicle.wheels) > clearance - 0.03
    assert sum(wheel.load for wheel in vehicle.wheels) < 0.25 * node.mass * G
    assert np.ptp(heights[-500:]) < 0.002


@pytest.mark.parametrize("mass", [300, 3000])
def test_a_belly_sinks_as_a_plate_and_drags_by_the_soils_shear(mass, tmp_path):
    soil = CLAY | {"kc": 0, "kphi": 2e5, "n": 1, "cohesion": 0, "friction_angle": 20}
    car = reference_car(flat_world(surface=surface_of(tmp_path, soil)), scale=mass / 1500)
    car.body.set_pos_hpr((0, 0, 0.15), (0, 0, 180))  # on its roof: a plate of 1.2 by 2 m
    car.run(2)
    plate = mass * G / (1.2 * 2.0 * 2e5)
    assert plate <= 0.15 - car.position[2] <= 2.1 * plate  # a sudden load sinks up to twice as far
    car.node.linear_velocity = (0, 5, 0)
    car.run(0.5)
    assert 5 - car.velocity[1] == approx(0.5 * G * math.tan(math.radians(20)), rel=0.05)


@pytest.mark.parametrize("surface", ["mud", "sand", "deep_snow"])
@pytest.mark.parametrize("preset", ["toy", "kart", "motorcycle", "sedan", "truck", "tank", "semi"])
def test_a_parked_vehicle_stops_sinking_does_not_creep_and_falls_asleep(preset, surface):
    vehicle = spawn(
        Blueprint(TOY_CAR, Path("toy.toml")) if preset == "toy" else preset,
        slope=6,
        surface=surface,
    )
    sim, node = vehicle.simulation, vehicle.body.node()
    node.set_deactivation_enabled(False)
    vehicle.controls.brake = 1
    sim.tick(700)
    start, sinkage = vehicle.body.get_pos(), vehicle.wheels[0].sinkage
    sim.tick(700)
    assert (vehicle.body.get_pos() - start).length() < 2e-4
    assert vehicle.wheels[0].sinkage == approx(sinkage, abs=1e-4) and sinkage > 0
    node.set_deactivation_enabled(True)
    sim.tick(400)
    assert vehicle.group.is_asleep


GROUNDS = {
    "box": lambda sim, **tag: add_box(sim, (60, 60, 1), (0, 0, -0.5), **tag),
    "moving deck": lambda sim, **tag: add_box(
        sim, (60, 60, 1), (0, 0, -0.5), kinematic=True, **tag
    ),
    "mesh": lambda sim, **tag: add_body(sim, mesh_shape(terrain(lambda x, y: 0, 20.0, 0.5)), **tag),
    "heightfield": lambda sim, **tag: add_body(
        sim, heightfield_shape(np.zeros((65, 65))), (0, 0, 0.5), **tag
    ),
}


@pytest.mark.parametrize("cast_mode", ["cylinder", "ray"])
@pytest.mark.parametrize("ground", GROUNDS)
def test_any_shape_of_ground_can_be_soil(ground, cast_mode, tmp_path):
    sim = Simulation()
    GROUNDS[ground](sim, surface=surface_of(tmp_path, SAND))
    car = reference_car(sim, at=(0.13, -10, 0), heading=20, cast_mode=cast_mode)
    car.node.angular_factor = (0, 0, 0)
    for _ in range(400):
        car.roll_at(2)
        sim.tick()
    front = car.wheels[0]
    sinkage, resistance = exact_circle(SAND, front.load, 0.33, 0.22)
    assert (front.sinkage, front.soil_resistance) == approx((sinkage, resistance), rel=0.05)
    assert front.tread_position.z == approx(-sinkage, rel=0.05)


@pytest.mark.parametrize("speed", [4, 15, 35])
@pytest.mark.parametrize("preset", ["coupe", "offroader", "tank"])
def test_coasting_through_patches_of_soil_gains_no_energy(preset, speed):
    sim = Simulation()
    for place, surface in enumerate([None, "sand", None, "mud", "sand", "deep_snow", None] * 4):
        add_box(sim, (60, 8, 1), (0, 8 * place, -0.5), surface=surface)
    vehicle = Vehicle.spawn(sim, preset, heading=10, speed=speed)
    vehicle.controls.neutral = True
    energies = trace(sim, 5, lambda: energy_per_mass(vehicle))
    in_springs = G * vehicle.wheels[0].spring.max_length / 2
    assert (energies - np.minimum.accumulate(energies)).max() < in_springs
    assert vehicle.body.get_quat().get_up().z > 0.9


@pytest.mark.parametrize("speed", [1, 15])
def test_a_wheel_climbs_out_onto_firm_ground_without_being_thrown(speed):
    sim = Simulation()
    add_box(sim, (20, 30, 1), (0, -5, -0.5), surface="mud")
    add_box(sim, (20, 200, 1), (0, 110, -0.5))
    vehicle = Vehicle.spawn(sim, "offroader", speed=speed)
    vehicle.controls.update(cruise_speed=speed, low_range=speed < 5)
    rises = trace(sim, 2 + 20 / speed, lambda: vehicle.body.node().linear_velocity.z)
    assert vehicle.body.get_y() > 15 and rises.max() < 1
    assert [(wheel.sinkage, wheel.soil_resistance) for wheel in vehicle.wheels] == [(0, 0)] * 4


@pytest.mark.parametrize("preset", ["offroader", "tank"])
def test_a_batch_member_drives_as_a_vehicle_does_without_ruts(preset):
    sim = flat_world(surface="sand")
    sim.ruts.max_tiles = 0
    batch, vehicle = Batch(sim.world, preset, 2), Vehicle.spawn(sim, preset)
    batch.set_controls(throttle=1)
    vehicle.controls.throttle = 1
    for each in (batch, sim):
        each.tick(400)
    assert vehicle.speed > 3 and batch.speeds == approx(vehicle.speed, rel=0.01)
    assert batch.read_wheels("sinkage").reshape(2, -1)[1] == approx(
        [w.sinkage for w in vehicle.wheels], rel=0.02
    )


def test_a_surface_with_no_soil_bears_any_load_until_it_is_given_one():
    truck = spawn("truck", surface="snow")
    truck.simulation.tick(400)
    assert truck.wheels[0].sinkage == 0 and len(truck.simulation.ruts) == 0
    truck.wheels[0].wheel_hit.surface_settings.soil = load_surface("deep_snow").soil
    truck.simulation.tick(400)
    assert truck.wheels[0].sinkage == approx(0.3, rel=0.01) and len(truck.simulation.ruts) > 0


def test_the_drawbar_maneuver_finds_the_soils_strength_less_its_resistance(tmp_path):
    result = run("drawbar", "offroader", surface_of(tmp_path, SAND, digging=0, cohesion=0))
    figures, pull = result.figures, result.channels["drawbar_pull"]
    strength = 2100 * G * math.tan(math.radians(28))
    assert 0.88 * strength < figures["max_pull"] + figures["motion_resistance"] < strength
    assert pull[0] < 0 < figures["pull_at_20_percent"] < figures["max_pull"]
    assert 0.3 < figures["peak_efficiency"] < 0.8 and len(result.charts) == 3


def test_on_hard_ground_the_drawbar_pull_is_the_peak_grip_and_the_resistance_the_tracks_own():
    figures = run("drawbar", "tank").figures
    assert figures["max_pull_per_weight"] == approx(0.95, rel=0.02)
    assert figures["motion_resistance"] == approx(14 * 560 / 0.38, rel=0.05)
    assert figures["peak_efficiency"] < 1
