"""The tick: its clock, callbacks, queries, and sameness."""

import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pytest
from panda3d.core import BitMask32, NodePath
from pytest import approx

from physics import (
    Fleet,
    InputError,
    Rewind,
    Simulation,
    Vehicle,
    WheelControllerGroup,
)
from tests.scenes import (
    EFFECTIVE_MASS,
    HEIGHT,
    RADIUS,
    G,
    add_box,
    add_plane,
    energy_per_mass,
    flat_world,
    motion,
    reference_car,
    spawn,
)


def test_importing_physics_opens_nothing_and_configures_nothing():
    code = (
        "import numba, sys, builtins; from panda3d.core import ConfigPageManager as M\n"
        "pages = M.get_global_ptr().get_num_explicit_pages(); from physics import *\n"
        "assert pages == M.get_global_ptr().get_num_explicit_pages()\n"
        "assert not numba.config.CACHE_DIR\n"
        "assert 'direct.showbase.ShowBase' not in sys.modules and not hasattr(builtins, 'base')"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_gravity_counts_once():
    car = reference_car(Simulation())
    car.sim.tick(0)
    assert car.sim.time == 0
    car.run(2)
    assert car.velocity[2] == approx(-2 * G, rel=1e-5) and car.sim.time == approx(2)


@pytest.mark.parametrize("rate", [15, 21, 40, 80, 150])
def test_a_tumbling_body_gains_no_energy_at_any_spin(rate):
    car = reference_car(Simulation(), brake_torque=1e6)
    car.sim.world.set_gravity((0, 0, 0))
    car.node.angular_velocity = tuple(np.array((8, -15, 6)) / 18 * rate)
    energies = car.trace(5, lambda: energy_per_mass(car))
    assert energies.max() < 1.01 * energies[0]


@pytest.mark.parametrize(("spin", "error"), [((1, 2, 3), 0.005), ((8, -15, 6), 0.02)])
def test_a_tumbling_body_keeps_its_angular_momentum_and_energy(spin, error):
    car = reference_car(Simulation(), brake_torque=1000)
    car.node.angular_velocity, inertia = spin, np.array(car.node.inertia)
    car.run(1)
    rotation = car.body.get_quat()
    local = np.array(rotation.conjugate().xform(car.node.angular_velocity))
    momentum = np.array(rotation.xform(tuple(inertia * local)))
    assert np.linalg.norm(momentum - inertia * spin) < error * np.linalg.norm(inertia * spin)
    assert inertia * local @ local == approx(inertia * spin @ spin, rel=error)


@pytest.mark.parametrize("frame_rate", [30, 60, 144])
def test_advance_runs_the_ticks_that_are_due(frame_rate):
    sim = Simulation()
    assert sum(sim.advance(1 / frame_rate) for _ in range(3 * frame_rate)) == 300


def test_long_stall_drops_time():
    assert Simulation().advance(60) == 25


def drive_a_fleet(count, threads):
    sim = flat_world(threads=threads)
    cars = [
        Vehicle.spawn(sim, "sedan", (place % 20 * 6, place // 20 * 9, 0)) for place in range(count)
    ]
    random = np.random.default_rng(1)
    for _ in range(4):
        Fleet(cars).set_controls(throttle=random.random(count), steer=random.uniform(-1, 1, count))
        sim.tick(25)
    return [motion(car.body) for car in cars]


def test_same_inputs_give_the_same_state_on_any_number_of_threads():
    assert drive_a_fleet(210, threads=1) == drive_a_fleet(210, threads=2)


@pytest.mark.parametrize(("rate", "own_rate", "calls"), [(400, 0, 4), (1000, 0, 10), (400, 250, 3)])
def test_substep_rate_is_the_simulations_or_the_groups(rate, own_rate, calls):
    car = reference_car(flat_world(substep_rate=rate))
    car.group.substep_rate = own_rate
    order = []
    car.group.substep_callback = lambda step: order.append(("before", step))
    car.group.on_substep_complete += lambda step: order.append(("after", step))
    car.sim.tick()
    assert order == [("before", 0.01 / calls), ("after", 0.01 / calls)] * calls


def test_idle_callback_changes_nothing():
    cars = [reference_car(), reference_car()]
    cars[0].group.substep_callback = lambda step: None
    for car in cars:
        car.set_all(car.wheels[:2], motor_torque=500, steer_angle=10)
        car.run(2)
    assert motion(cars[0].body) == motion(cars[1].body)


def test_callback_reads_the_substep_and_adds_forces():
    car = reference_car()
    seen = []

    def push(step):
        seen.append(car.group.state.velocity.y)
        car.group.add_force((0, 1000, 0))
        car.group.add_torque((0, 800, 0))

    car.group.substep_callback = push
    car.run(2)
    assert car.speed == approx(2000 / EFFECTIVE_MASS, rel=0.01)
    assert np.diff(seen[-8:]) == approx(0.0025 * 1000 / EFFECTIVE_MASS, rel=0.02)
    assert car.wheels[1].load - car.wheels[0].load == approx(800 / 1.6, rel=0.05)


def test_exception_in_a_callback_reaches_the_user_and_the_simulation_goes_on():
    car = reference_car()
    car.group.substep_callback = lambda step: 1 / 0
    with pytest.raises(ZeroDivisionError):
        car.sim.tick(5)
    assert car.sim.tick_count == 1
    car.group.substep_callback = None
    car.run(1)
    assert car.position[2] == approx(HEIGHT, abs=1e-3)


def test_static_rig_spins_its_wheels():
    car = reference_car(at=(0, 0, 5))
    car.node.mass = 0
    car.wheels[0].motor_torque = 100
    car.run(1)
    assert car.wheels[0].angular_velocity == approx(100 / (11 * RADIUS**2), rel=1e-3)


def test_misuse_is_named():
    car = reference_car()
    with pytest.raises(InputError, match="BulletRigidBodyNode"):
        WheelControllerGroup(NodePath("plain"))
    with pytest.raises(InputError, match="already has a group"):
        car.sim.add(WheelControllerGroup(car.body))
    with pytest.raises(InputError, match="not attached"):
        Simulation().add(WheelControllerGroup(add_box(Simulation(), (1, 1, 1), (0, 0, 0), mass=1)))
    with pytest.raises(InputError, match="another group"):
        reference_car().group.register(car.wheels[0])
    with pytest.raises(InputError, match="tick_rate"):
        Simulation(tick_rate=0)
    with pytest.raises(InputError, match="Did you mean 'tick_rate'"):
        car.sim.tickrate = 50
    with pytest.raises(InputError, match=r"Did you mean 'controls\.throttle'"):
        spawn("sedan").throttle = 1
    with pytest.raises(InputError, match="whole"):
        car.sim.tick(1.5)


def test_transform_cache_does_not_grow_without_a_window():
    """In a process of its own, since sweeps wait longer where other tests have left transforms."""
    code = (
        "from panda3d.core import TransformState; from tests.scenes import reference_car;"
        "car = reference_car(); car.roll_at(5); car.run(1);"
        "before = TransformState.get_num_states(); car.run(20);"
        "assert TransformState.get_num_states() < before + 100"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows starts each process afresh")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_process_gets_threads_of_its_own():
    expected = drive_a_fleet(200, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(drive_a_fleet, (200, 2)).get(timeout=120) == expected


def test_assigning_a_listener_leaves_the_librarys_own():
    car, calls = reference_car(), []
    rewind = Rewind(car.sim)
    car.sim.after_tick += lambda: calls.append("first")
    car.sim.after_tick = lambda: calls.append("second")
    car.run(1)
    assert calls == ["second"] * 100 and rewind.resume_time == approx(1)


def test_ray_sees_ground_before_the_first_tick():
    sim = Simulation()
    box = add_box(sim, (4, 4, 2), (0, 0, 0))
    assert sim.cast_ray((0, 0, 5), (0, 0, -2), 10) == (approx(4), box.node())
    with pytest.raises(InputError, match="start must be a list of 3"):
        sim.cast_ray((0, 0), (0, 0, -1), 10)
    with pytest.raises(InputError, match="zero"):
        sim.cast_ray((0, 0, 5), (0, 0, 0), 10)


def test_body_leads_to_its_vehicle():
    car = spawn("semi")
    sim = car.simulation
    assert sim.group_of(car.trailer.body.node()).vehicle is car.trailer
    assert sim.group_of(car.body) is car.group and sim.group_of(add_plane(sim)) is None


def test_vehicle_passes_through_what_its_mask_leaves_out_even_after_tuning():
    car = spawn("sedan")
    sim, ground = car.simulation, BitMask32.bit(0)
    add_box(sim, (10, 2, 0.6), (0, 10, 0.3)).set_collide_mask(BitMask32.bit(1))
    car.body.set_collide_mask(ground)
    for wheel in car.wheels:
        wheel.layer_mask = ground
    car.apply(car.blueprint.with_values({"body.mass": 1700}))
    height = car.body.get_z()
    car.reset((0, 10, 3))
    assert car.body.get_z() == approx(height, abs=1e-3)
    car.reset((0, 0, 0))
    car.controls.throttle = 1
    for _ in range(500):
        sim.tick()
        assert car.body.get_z() == approx(height, abs=0.03)
    assert car.body.get_y() > 20


def test_reset_passes_over_an_ignored_body():
    car = spawn("sedan")
    height, roof = car.body.get_z(), add_box(car.simulation, (9, 9, 0.2), (0, 0, 3))
    car.group.ignored_bodies = [roof]
    car.reset((0, 0, 5))
    assert car.body.get_z() == approx(height, abs=1e-3)


def test_brake_set_on_one_wheel_of_a_vehicle_lasts_until_the_pedal_moves():
    car = spawn("sedan")
    car.wheels[0].brake_torque = 300
    car.simulation.tick(5)
    car.wheels[1].camber = -1
    car.simulation.tick(5)
    assert car.wheels[0].brake_torque == 300
    car.controls.brake = 1
    car.simulation.tick()
    car.reset()
    car.controls.brake = 0
    car.simulation.tick()
    assert not any(wheel.brake_torque for wheel in car.wheels)


def test_overlap_shows_at_once_and_leaves_out_the_own_train():
    semi = spawn("semi", heading=30)
    car = Vehicle.spawn(semi.simulation, "sedan", (30, 0, 0))
    semi.simulation.tick()
    assert semi.overlapping() == [] and semi.heading == approx(30, abs=0.01)
    car.body.set_pos(semi.body.get_pos())
    assert semi.overlapping() == [car.body.node()]
