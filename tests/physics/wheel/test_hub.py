"""Unsprung mass on the tire's vertical spring, against quarter cars and conservation laws."""

import math
import os
from pathlib import Path

import numpy as np
import pytest
from panda3d.bullet import BulletTriangleMesh, BulletTriangleMeshShape
from pytest import approx

from physics import Simulation, Spring, Vehicle, WheelController
from tests.scenes import (
    HEIGHT,
    MASS,
    RADIUS,
    SAG,
    SPRING_FORCE,
    TRAVEL,
    WHEELBASE,
    G,
    add_body,
    add_box,
    corners,
    flat_world,
    reference_car,
    spawn,
    trace,
    wheels_on_a_box,
)

HUB, TIRE = 40.0, 200000.0
HOPPING = {"unsprung_mass": HUB, "tire_stiffness": TIRE, "tire_damping": 200.0}
DEFLECTION = MASS * G / 4 / TIRE
SINK = DEFLECTION - HUB * G / (SPRING_FORCE / TRAVEL)  # of the body, against the rigid car's
PRESETS = ["sedan", "coupe", "rally", "offroader", "truck", "semi", "tank", "motorcycle"]

# The golden quarter car of the International Roughness Index, per kg of sprung mass.
GOLDEN_TIRE, GOLDEN_SPRING, GOLDEN_DAMPER, GOLDEN_HUB = 653.0, 63.3, 6.0, 0.15
ROAD_SPEED = 80 / 3.6


def hopping_car(sim=None, at=(0, 0, 0), **settings):
    return reference_car(sim, (at[0], at[1], at[2] - SINK), **HOPPING | settings)


def add_road(sim, distances, heights):
    mesh = BulletTriangleMesh()
    for y, z, next_y, next_z in zip(distances, heights, distances[1:], heights[1:], strict=False):
        mesh.add_triangle((-3, y, z), (3, y, z), (3, next_y, next_z))
        mesh.add_triangle((-3, y, z), (3, next_y, next_z), (-3, next_y, next_z))
    add_body(sim, BulletTriangleMeshShape(mesh, dynamic=False))


def golden_car(sim, y=0.0, slope=0.0):
    """With a sprung pitch inertia of `m a b`, each corner is a quarter car. The front is at `y`."""
    sprung, travel = 300.0, 0.4
    mass, sag = 4 * sprung * (1 + GOLDEN_HUB), G / GOLDEN_SPRING
    wheels = [
        WheelController(
            corner,
            spring=Spring(rate=GOLDEN_SPRING * sprung, max_length=travel),
            damper={"bump_rate": GOLDEN_DAMPER * sprung, "rebound_rate": GOLDEN_DAMPER * sprung},
            unsprung_mass=GOLDEN_HUB * sprung,
            tire_stiffness=GOLDEN_TIRE * sprung,
            rolling_resistance_torque=0,
        )
        for corner in corners(travel - sag)
    ]
    height, behind = RADIUS - (1 + GOLDEN_HUB) * G / GOLDEN_TIRE, y - WHEELBASE / 2
    inertia = (mass * (WHEELBASE / 2) ** 2, 600, 2500)
    car = wheels_on_a_box(sim, wheels, mass, inertia, (0, behind, height + behind * slope))
    car.body.set_p(math.degrees(math.atan(slope)))
    car.roll_at(ROAD_SPEED)

    def hold_speed():
        car.node.apply_central_force((0, 5 * mass * (ROAD_SPEED - car.velocity[1]), 0))

    sim.before_tick += hold_speed
    return car


def roughness(car, distance):
    """The front strut's stroke in m/km. Reading its speed once a tick samples it evenly."""
    speeds = car.trace(distance / ROAD_SPEED, lambda: car.wheels[0].spring.velocity)
    return 1000 * np.abs(speeds).mean() / ROAD_SPEED


def golden_response(frequency):
    """The amplitudes of the strut's speed and the tire's load, per m of road and kg."""
    s = 1j * math.tau * frequency
    strut = GOLDEN_SPRING + GOLDEN_DAMPER * s
    matrix = [[s * s + strut, -strut], [-strut, GOLDEN_HUB * s * s + strut + GOLDEN_TIRE]]
    body, hub = np.linalg.solve(matrix, [0, GOLDEN_TIRE])
    return abs(s * (body - hub)), abs(GOLDEN_TIRE * (1 - hub))


@pytest.mark.parametrize("wavelength", [1.5, 2, 2.4, 3, 5, 12, 20])
def test_stroke_and_load_on_a_sine_road_are_a_quarter_cars(wavelength):
    sim, amplitude = Simulation(), 0.002
    distances = np.arange(-5, 150, min(wavelength / 20, 0.25))
    add_road(sim, distances, amplitude * np.sin(math.tau * np.maximum(distances, 0) / wavelength))
    car = golden_car(sim)
    car.run(3.6)
    wheel, (stroke, load) = car.wheels[0], golden_response(ROAD_SPEED / wavelength)
    speeds, loads = car.trace(60 / ROAD_SPEED, lambda: (wheel.spring.velocity, wheel.load)).T
    assert speeds.std() * math.sqrt(2) == approx(amplitude * stroke, rel=0.05)
    assert loads.std() * math.sqrt(2) == approx(amplitude * load * 300, rel=0.05)


@pytest.mark.skipif("CONTACT_PATCH_REFERENCES" not in os.environ, reason="needs the references")
def test_a_measured_road_has_its_published_roughness_index():
    path = Path(os.environ["CONTACT_PATCH_REFERENCES"], "ride", "profile_544m.csv")
    profile = np.loadtxt(path, delimiter=",", skiprows=1)
    distances, heights = (profile - profile[0]).T
    sim, slope = Simulation(), np.interp(11, distances, heights) / 11
    add_road(sim, [-5, *distances], [-5 * slope, *heights])
    assert roughness(golden_car(sim, slope=slope), 540) == approx(3.309, rel=0.03)


def test_the_peak_load_on_a_step_does_not_depend_on_the_substeps():
    def peak(substep_rate, start):
        sim = flat_world(substep_rate=substep_rate)
        add_box(sim, (10, 40, 0.1), (0, 20 + start, 0))
        car = Vehicle.spawn(sim, "sedan", speed=15)
        return trace(sim, 0.5, lambda: car.wheels[0].impact_force).max()

    converged = peak(10000, 5)
    for start in (5, 5.01, 5.02, 5.03):  # where the substeps fall on the step
        assert peak(400, start) == approx(converged, rel=0.1)
    assert converged < MASS * G / 4 + 0.05 * 300000  # the hub rises before the tire takes it all


@pytest.mark.parametrize("scale", [0.01, 1, 40])
def test_the_tire_carries_the_hub_and_the_spring_does_not(scale):
    car = reference_car(scale=scale, **{name: value * scale for name, value in HOPPING.items()})
    car.run(3)
    wheel = car.wheels[0]
    assert wheel.load == approx(MASS * G / 4 * scale, rel=1e-3)
    assert wheel.tire_deflection == approx(DEFLECTION, rel=0.01)
    assert wheel.wheel_world_position.z == approx(RADIUS - DEFLECTION, abs=2e-4)
    assert wheel.spring.force == approx((MASS / 4 - HUB) * G * scale, rel=2e-3)
    assert car.position[2] == approx(HEIGHT - SINK, abs=2e-4)


def test_a_bare_wheel_has_a_massless_hub_on_a_rigid_tire():
    wheel = reference_car().wheels[0]
    assert (wheel.unsprung_mass, wheel.tire_stiffness, wheel.tire_damping) == (0, 0, 0)


def test_a_light_hub_on_a_hard_tire_tends_to_the_rigid_wheel():
    def heights(**settings):
        car = reference_car(flat_world(tick_rate=400), (0, 0, 0.05), **settings)
        car.roll_at(10)
        return car.trace(1.5, lambda: car.position[2])

    assert heights(unsprung_mass=0.01, tire_stiffness=1e10) == approx(heights(), abs=1e-3)


@pytest.mark.parametrize("damper", [300, 3000, 1e7])
@pytest.mark.parametrize("stiffness", [0, 6e4, 1e10])
@pytest.mark.parametrize("hub", [0, 0.01, 40, 1e4])
def test_any_hub_on_any_tire_lands_and_comes_to_rest(hub, stiffness, damper):
    dampers = {"bump_rate": damper, "rebound_rate": max(damper, 3000)}
    car = reference_car(
        at=(0, 0, 0.4),
        unsprung_mass=hub,
        tire_stiffness=stiffness,
        tire_damping=1500,
        damper=dampers,
    )
    car.node.angular_velocity = (0.3, 0.5, 0)
    assert car.trace(6, lambda: car.position[2]).max() < HEIGHT + 0.41
    loads = car.trace(0.5, lambda: sum(wheel.load for wheel in car.wheels))
    assert loads == approx(MASS * G, rel=0.01)


def test_hubs_that_drop_in_the_air_push_the_body_up_and_keep_the_momentum():
    sim = flat_world(tick_rate=400)
    car = hopping_car(sim)
    car.run(1)
    car.body.set_z(100)
    start, length = car.position[2], car.wheels[0].spring.length
    sim.world.set_gravity(0, 0, 0)
    momenta = car.trace(
        1, lambda: MASS * car.velocity[2] - HUB * sum(w.spring.velocity for w in car.wheels)
    )
    assert momenta == approx(0, abs=0.05)
    dropped = car.wheels[0].spring.length - length
    assert dropped > 0.8 * SAG
    assert car.position[2] - start == approx(dropped * 4 * HUB / MASS, abs=5e-4)


def test_the_rim_hits_at_the_greatest_deflection():
    car = hopping_car(at=(0, 0, 2), max_tire_deflection=0.06)
    deflections = car.trace(1.5, lambda: car.wheels[0].tire_deflection)
    assert deflections.max() == approx(0.06, abs=0.003)


def test_editing_a_setting_on_every_tick_does_not_disturb_the_hub():
    def loads(edits):
        car = hopping_car()
        car.node.linear_velocity = (0, 0, -0.5)
        if edits:
            car.sim.before_tick += lambda: car.wheels[0].update(damage_threshold=100 + car.sim.time)
        return car.trace(0.5, lambda: car.wheels[0].load)

    assert loads(True) == approx(loads(False), rel=0.02)


@pytest.mark.parametrize("mass", [1, 30])
def test_a_soft_tire_rests_on_a_loose_board(mass):
    sim = flat_world()
    add_box(sim, (0.4, 0.6, 0.04), (-0.8, WHEELBASE / 2, 0.02), mass=mass)
    car = hopping_car(sim, at=(0, 0, 0.04), brake_torque=2000)
    car.run(4)
    loads = car.trace(1, lambda: [wheel.load for wheel in car.wheels])
    assert np.ptp(loads, axis=0).max() < 0.02 * MASS * G / 4
    assert loads[-1].sum() == approx(MASS * G, rel=0.01)


def test_a_soft_tire_in_a_v_loads_both_sides_and_is_still():
    sim = Simulation()
    for x, y, _ in corners():
        for side in (-1, 1):
            add_box(sim, (0.3, 1, 0.02), (x, y + side * 0.4, 0.2), hpr=(0, side * 30, 0))
    car = hopping_car(sim, at=(0, 0, 0.05))
    car.run(5)
    wheel = car.wheels[0]
    assert wheel.contact.share == approx(0.5, abs=0.05) == wheel.second_contact.share
    assert car.trace(1, lambda: wheel.load) == approx(MASS * G / 4, rel=0.01)


@pytest.mark.parametrize("camber", [5, -3, -8])
def test_camber_changes_neither_the_ride_height_nor_the_roll(camber):
    def roll(camber):
        car = hopping_car(camber=camber, brake_torque=3000)
        car.run(2)
        assert car.position[2] == approx(HEIGHT - SINK, abs=2e-4)
        car.sim.before_tick += lambda: car.node.apply_central_force((6000, 0, 0))
        car.run(4)
        return car.body.get_r()

    assert roll(camber) == approx(roll(0), rel=0.01)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_spawns_at_its_stated_height_and_falls_asleep_without_a_bounce(preset):
    vehicle = spawn(preset)
    vehicle.controls.brake = 1
    heights = trace(vehicle.simulation, 4, vehicle.body.get_z)
    assert heights == approx(vehicle.blueprint.body.center_of_mass.z, abs=1e-4)
    for wheel in vehicle.wheels:
        assert wheel.unsprung_mass > 0 and wheel.tire_deflection > 0.01 * wheel.wheel.radius
    assert vehicle.group.is_asleep
