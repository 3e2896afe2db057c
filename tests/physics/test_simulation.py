"""The tick: its clock, sleep, callbacks, things that come and go, and sameness."""

import subprocess
import sys

import numpy as np
import pytest
from panda3d.core import NodePath, TransformState
from pytest import approx

from physics import (
    Fleet,
    InputError,
    RemovedError,
    Simulation,
    Snapshot,
    Vehicle,
    WheelController,
    WheelControllerGroup,
)
from tests.scenes import (
    EFFECTIVE_MASS,
    HEIGHT,
    MASS,
    RADIUS,
    G,
    add_box,
    flat_world,
    reference_car,
    spawn,
    wheels_on_a_box,
)


def motion(body):
    node = body.node()
    return (*body.get_pos(), *body.get_quat(), *node.linear_velocity, *node.angular_velocity)


def test_importing_physics_opens_nothing_and_configures_nothing():
    code = (
        "import numba, sys, builtins; from panda3d.core import ConfigPageManager as M\n"
        "pages = M.get_global_ptr().get_num_explicit_pages(); import physics\n"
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


def test_tumbling_body_turns_as_it_would_with_no_wheels():
    car = reference_car(Simulation(), brake_torque=1000)
    twin = add_box(car.sim, (1, 1, 1), (50, 0, 0), mass=MASS)
    twin.node().inertia = car.node.inertia
    car.node.angular_velocity = twin.node().angular_velocity = (1, 2, 3)
    car.run(1)
    assert tuple(car.node.angular_velocity) == approx(tuple(twin.node().angular_velocity), abs=1e-3)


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


@pytest.fixture
def sleeper():
    sim = Simulation()
    floor = add_box(sim, (40, 40, 1), (0, 0, -0.5))
    places = [(x, y * 0.8, 0) for y in range(-3, 4) for x in (-1.4, 1.4)]
    wheels = [WheelController(place) for place in places]
    car = wheels_on_a_box(sim, wheels, 60000, (270000, 80000, 320000), sleeps=True)
    car.floor = floor
    car.run(5)
    assert car.group.is_asleep and not car.node.active
    assert sum(wheel.load for wheel in wheels) == approx(60000 * G, rel=1e-3)
    return car


WAKERS = {
    "torque": lambda car: car.set_all(motor_torque=2000),
    "velocity": lambda car: car.node.set_linear_velocity((0, 1, 0)),
    "force": lambda car: car.node.apply_central_force((0, 6e6, 0)),
    "impulse": lambda car: car.node.apply_central_impulse((0, 0, 6e4)),
    "pose": lambda car: car.body.set_z(2),
    "mass": lambda car: car.node.set_mass(90000),
    "setting": lambda car: car.set_all(spring={"max_force": 2e5}),
    "ground moves": lambda car: car.floor.set_z(-0.7),
    "ground vanishes": lambda car: car.sim.world.remove(car.floor.node()),
    "ground appears": lambda car: add_box(car.sim, (4, 8, 0.05), (0, 0, 0.025)),
}


@pytest.mark.parametrize("waker", WAKERS)
def test_sleeper_wakes_on_the_next_tick(sleeper, waker):
    WAKERS[waker](sleeper)
    sleeper.sim.tick()
    assert not sleeper.group.is_asleep
    assert np.linalg.norm(sleeper.velocity) > 5e-3


def test_sleeper_sleeps_on_while_its_controls_are_set_to_what_they_are(sleeper):
    start = motion(sleeper.body)
    for _ in range(50):
        sleeper.set_all(motor_torque=0, brake_torque=0, steer_angle=0)
        sleeper.sim.tick()
    assert sleeper.group.is_asleep and motion(sleeper.body) == start


def test_sleep_can_be_turned_off(sleeper):
    sleeper.group.can_sleep = False
    assert not sleeper.trace(5, lambda: sleeper.group.is_asleep).any()


def test_parked_neighbors_both_sleep():
    sim = flat_world()
    cars = [Vehicle.spawn(sim, "sedan", (x, -x, 0), heading=-45) for x in (0, 1.5)]
    cars.append(Vehicle.spawn(sim, "semi", (20, 0, 0)))
    sim.tick(1000)
    assert all(group.is_asleep for group in sim.groups)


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


REMOVALS = {
    "wheel": lambda car, floor: car.group.deregister(car.wheels[0]),
    "group": lambda car, floor: car.sim.remove(car.group),
    "chassis": lambda car, floor: car.sim.world.remove(car.node),
    "ground": lambda car, floor: car.sim.world.remove(floor.node()),
}


@pytest.mark.parametrize("removal", REMOVALS)
@pytest.mark.parametrize("event", ["substep", "tick"])
def test_removal_inside_a_callback_is_safe(removal, event):
    sim = Simulation()
    floor = add_box(sim, (10, 10, 1), (0, 0, -0.5))
    add_box(sim, (10, 10, 1), (20, 0, -0.5))
    car, other = reference_car(sim), reference_car(sim, at=(20, 0, 0))
    wheel, pending = car.wheels[0], [REMOVALS[removal]]
    hook = car.group.on_substep_complete if event == "substep" else sim.before_tick
    car.run(0.1)
    hook += lambda *_: pending and pending.pop()(car, floor)
    car.run(1)
    assert other.position[2] == approx(HEIGHT, abs=1e-3)
    if removal == "ground":
        assert car.position[2] < -3 and wheel.wheel_hit is None
    else:
        with pytest.raises(RemovedError):
            wheel.load  # noqa: B018


def test_removed_vehicle_raises_and_never_reads_the_next_ones_row():
    gone = spawn("sedan")
    sim, wheel, controls = gone.simulation, gone.wheels[0], gone.controls
    sim.tick()
    gone.remove()
    Vehicle.spawn(sim, "coupe")
    sim.tick()
    for read in (lambda: wheel.load, lambda: controls.throttle, lambda: gone.speed, gone.reset):
        with pytest.raises(RemovedError):
            read()
    assert sim.world.get_num_rigid_bodies() == 2


def test_group_can_leave_and_come_back_in_another_simulation():
    car = reference_car(rolling_resistance_torque=7)
    car.run(0.5)
    car.sim.remove(car.group)
    car.sim.world.remove(car.node)
    car.sim = flat_world()
    car.sim.world.attach(car.node)
    car.sim.add(car.group)
    car.run(1)
    assert car.wheels[0].load == approx(MASS * G / 4, rel=1e-3)
    assert car.wheels[0].rolling_resistance_torque == 7


def test_wheel_registered_while_running_carries_its_share():
    car = reference_car()
    car.run(1)
    car.group.register(WheelController((0, 0, -0.03)))
    car.run(3)
    assert car.group.wheel_count == 5 and car.wheels[4].load > 1000
    assert sum(wheel.load for wheel in car.wheels) == approx(MASS * G, rel=1e-3)


def test_wheel_moves_from_one_running_group_to_another():
    sim = flat_world()
    taker, giver = reference_car(sim), reference_car(sim, at=(10, 0, 0))
    spare = WheelController((0, 0, -0.03))
    giver.group.register(spare)
    taker.run(0.1)
    taker.wheels[0].camber = 0  # so that the taker is the first to be looked at
    giver.group.deregister(spare)
    taker.group.register(spare)
    taker.run(3)
    for car in (taker, giver):
        assert sum(wheel.load for wheel in car.wheels) == approx(MASS * G, rel=1e-3)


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
    with pytest.raises(AttributeError, match="tick_rate"):
        car.sim.tickrate = 50


def test_transform_cache_does_not_grow_without_a_window():
    car = reference_car()
    car.roll_at(5)
    car.run(1)
    before = TransformState.get_num_states()
    car.run(20)
    assert TransformState.get_num_states() < before + 100


def test_fleet_reads_and_writes_as_each_member_would():
    sim = flat_world()
    cars = [Vehicle.spawn(sim, name, (9 * x, 0, 0)) for x, name in enumerate(("sedan", "truck"))]
    fleet = Fleet(cars)
    fleet.set_controls(throttle=[0.5, 1], reverse=[False, True])
    sim.tick(200)
    assert fleet.speeds == approx([car.speed for car in cars], abs=1e-3)
    for name in ("load", "slip_ratio", "cast_mode"):
        assert list(fleet.read_wheels(name)) == [getattr(w, name) for c in cars for w in c.wheels]
    assert list(fleet.read("machine.gearbox.gear")) == [1, -1]
    with pytest.raises(InputError, match="throttle must be a number from 0 to 1"):
        fleet.set_controls(throttle=[0, np.nan])
    cars[0].remove()
    with pytest.raises(RemovedError):
        fleet.read_wheels("load")


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank", "motorcycle"])
def test_snapshot_replays_the_same_run(preset):
    car = spawn(preset)
    sim = car.simulation
    car.controls.update(throttle=0.6, steer=0.2)
    sim.tick(300)
    snapshot = Snapshot(sim)
    sim.tick(500)
    first = car.body.get_pos()
    car.detach_trailer()
    car.controls.brake = 1
    sim.tick(50)
    snapshot.restore()
    assert sim.time == approx(3) and car.controls.brake == 0
    sim.tick(500)
    assert (car.body.get_pos() - first).length() < 0.01


def test_snapshot_keeps_later_tuning():
    car = spawn("sedan")
    car.simulation.tick(10)
    snapshot = Snapshot(car.simulation)
    car.wheels[0].camber = -3
    car.apply(car.blueprint.with_values({"body.mass": 2000, "wheels.toe": 1}))
    car.simulation.tick(10)
    snapshot.restore()
    car.simulation.tick(300)
    assert car.wheels[0].toe == 1
    assert sum(wheel.load for wheel in car.wheels) == approx(2000 * G, rel=1e-3)
