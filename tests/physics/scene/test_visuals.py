"""What is drawn moves smoothly at any frame rate, and never changes the physics."""

import math
import subprocess
import sys

import numpy as np
import pytest
from panda3d.core import NodePath, Vec3

from physics import Blueprint, InputError, Simulation, Snapshot, Vehicle
from tests.scenes import RADIUS, add_box, flat_world, reference_car, spawn

FRAME = 1 / 73  # s; no divisor or multiple of the tick


def rolling_car(speed, sim=None):
    car = reference_car(sim)
    car.run(1)
    car.roll_at(speed)
    return car


def frames(sim, count, read, frame=FRAME):
    values = []
    for _ in range(count):
        sim.advance(frame)
        values.append(read())
    return np.array(values)


@pytest.mark.parametrize("frame", [FRAME, 1 / 144, 1 / 37])
def test_at_50_meters_a_second_the_body_does_not_judder_and_wheels_stay_in_their_arches(frame):
    car = rolling_car(50)
    body, hubs = car.group.visual, [wheel.visual.rotating for wheel in car.wheels]
    resting = [tuple(wheel.wheel_local_position) for wheel in car.wheels]
    car.sim.advance(0.02)
    places = frames(car.sim, 60, lambda: [body.get_pos(), *(h.get_pos(body) for h in hubs)], frame)
    # Showing the last tick instead would be off by up to a tick's 0.5 m.
    assert np.diff(places[:, 0, 1]) == pytest.approx(50 * frame, abs=1e-3)
    assert np.abs(places[:, 1:] - resting).max() < 2e-3


@pytest.mark.parametrize(("speed", "tick_rate"), [(50, 100), (-20, 100), (70, 50)])
def test_a_wheel_spins_evenly_through_its_wrap_even_past_half_a_turn_a_tick(speed, tick_rate):
    car = rolling_car(speed, flat_world(tick_rate=tick_rate))
    node, frame = car.wheels[0].visual.rotating, 1 / 977
    car.sim.advance(0.05)
    tops = frames(car.sim, 300, lambda: node.get_mat().get_row3(2), frame)
    turned = np.unwrap(np.arctan2(tops[:, 1], tops[:, 2]))
    assert np.diff(turned) == pytest.approx(speed / RADIUS * frame, rel=0.02)


def test_a_tumbling_prop_is_drawn_on_its_arc_with_its_scale():
    sim = Simulation()
    sim.world.set_gravity((0, 0, 0))
    crate = add_box(sim, (1, 1, 1), (0, 0, 0), mass=10)
    crate.set_scale(2)
    crate.node().linear_velocity, crate.node().angular_velocity = (80, 0, 0), (0, 0, 40)
    drawn = sim.visuals.follow(crate)
    sim.advance(0.01)
    poses = frames(sim, 40, lambda: (drawn.get_x(), math.radians(drawn.get_h())))
    assert poses[:, 0] == pytest.approx(80 * FRAME * np.arange(1, 41), abs=1e-3)
    assert np.diff(np.unwrap(poses[:, 1])) == pytest.approx(40 * FRAME, rel=0.01)
    assert drawn.get_scale().almost_equal(Vec3(2), 1e-4)
    sim.visuals.forget(crate)
    assert not drawn.has_parent()


@pytest.mark.parametrize("when", ["between frames", "before_tick", "after_tick"])
def test_a_reset_is_never_drawn_on_its_way(when):
    car = spawn("sedan")
    sim, drawn = car.simulation, car.visual
    sim.advance(0.0151)

    def reset():
        car.reset((100, 0, 0), 90)

    reset() if when == "between frames" else setattr(sim, when, reset)
    for x, heading in frames(sim, 12, lambda: (drawn.get_x(), drawn.get_h()), 0.002).round():
        assert (x, heading) in ((0, 0), (100, 90))
    assert drawn.get_x() == pytest.approx(car.body.get_x(), abs=1e-3)


def test_a_single_step_and_a_rewind_show_at_once():
    car = rolling_car(30)
    sim, drawn, start = car.sim, car.group.visual, Snapshot(car.sim)
    sim.advance(0.035)
    for change in (sim.tick, start.restore):
        change()
        for _ in range(2):
            sim.advance(0)
            assert drawn.get_pos().almost_equal(car.body.get_pos(), 1e-5)


def test_drawing_changes_nothing_even_with_nodes_under_the_chassis_and_the_chassis_under_a_node():
    def run(is_drawn):
        car = reference_car()
        parent = NodePath("scene").attach_new_node("turned")
        parent.set_pos_hpr((5, 7, 0), (90, 0, 0))
        car.body.wrt_reparent_to(parent)
        if is_drawn:
            car.group.visual.reparent_to(parent)
            for wheel in car.wheels:
                wheel.find_or_spawn_visual_containers(car.body.attach_new_node("wheel"))
        car.set_all(motor_torque=300)
        for _ in range(100):
            car.sim.advance(0.01)
        return car

    plain, drawn = run(False), run(True)
    assert drawn.body.get_net_transform().get_mat() == plain.body.get_net_transform().get_mat()
    world = NodePath()
    behind = drawn.body.get_pos(world) - drawn.group.visual.get_pos(world)
    assert tuple(behind) == pytest.approx(drawn.velocity * drawn.sim.visuals.lag, abs=1e-4)
    hub = drawn.wheels[0].visual.rotating.get_pos(drawn.group.visual)
    assert tuple(hub) == pytest.approx(drawn.wheels[0].wheel_local_position, abs=2e-3)


def test_a_group_drawn_before_it_joins_is_posed_and_leaves_the_scene_with_it():
    car = rolling_car(10)
    car.sim.remove(car.group)
    drawn = car.group.visual
    car.sim.add(car.group)
    car.sim.on_frame = lambda share: None  # a user's only listener does not unseat the visuals
    car.sim.advance(0.11)
    assert drawn.get_parent() == car.sim.visuals.root
    assert drawn.get_y() == pytest.approx(1.0, abs=0.02)
    car.sim.remove(car.group)
    assert not drawn.has_parent()


def test_the_wheels_of_another_blueprint_replace_the_old_ones():
    car = spawn("sedan")
    old = car.wheels[0].visual.rotating
    car.apply(Blueprint.load("truck"))
    new = car.wheels[5].visual.rotating
    car.simulation.advance(0.015)
    assert not old.has_parent()
    assert new.get_y(car.visual) == pytest.approx(car.wheels[5].position.y)


def test_a_removed_vehicle_leaves_the_others_posed():
    sim = flat_world()
    first, second = (Vehicle.spawn(sim, "sedan", (x, 0, 0)) for x in (0, 5))
    nodes = [car.wheels[0].visual.non_rotating for car in (first, second)]
    sim.advance(FRAME)
    first.remove()
    second.controls.steer = 1
    sim.advance(0.05)
    assert nodes[1].get_h() == pytest.approx(-second.wheels[0].steer_angle, abs=0.01)
    assert not sim.visuals.root.is_ancestor_of(nodes[0])


def test_a_followed_prop_leaves_the_picture_when_its_node_is_removed():
    sim = flat_world()
    crate = add_box(sim, (1, 1, 1), (0, 0, 3), mass=10)
    drawn = sim.visuals.follow(crate)
    sim.world.remove(crate.node())
    crate.remove_node()
    sim.advance(0.01)
    sim.visuals.forget(crate)
    assert not drawn.has_parent()


def test_removing_drawn_nodes_in_panda3ds_way_leaves_the_others_posed():
    sim = flat_world()
    first, second = (Vehicle.spawn(sim, "sedan", (x, 0, 0)) for x in (0, 5))
    gone, kept = (car.wheels[0].visual for car in (first, second))
    for node in (gone.rotating, gone.non_rotating, gone.suspension, first.visual, sim.visuals.root):
        node.remove_node()
    caliper, second.controls.steer = kept.non_rotating, 1
    sim.advance(0.05)
    assert caliper.get_h() == pytest.approx(-second.wheels[0].steer_angle, abs=0.01)


def test_a_chassis_may_be_removed_from_the_world_and_the_scene_just_before_a_frame():
    car = rolling_car(10)
    drawn = car.group.visual
    car.sim.world.remove(car.node)
    car.body.remove_node()
    car.sim.advance(0.01)
    assert not drawn.has_parent()


def test_frozen_wheels_stay_as_they_are_until_they_are_thawed():
    car = spawn("sedan")
    sim, caliper = car.simulation, car.wheels[0].visual.non_rotating
    sim.visuals.freeze_wheels(car.group)
    car.controls.steer = 1
    sim.advance(0.05)
    assert caliper.get_h() == 0
    sim.visuals.freeze_wheels(car.group, False)
    sim.advance(0.05)
    assert caliper.get_h() == pytest.approx(-car.wheels[0].steer_angle, abs=0.01)
    with pytest.raises(InputError, match="WheelControllerGroup"):
        sim.visuals.freeze_wheels(car)


def test_only_a_bullet_body_can_be_followed():
    with pytest.raises(InputError, match="Bullet body"):
        Simulation().visuals.follow(NodePath("model"))


def test_a_headless_vehicle_makes_no_nodes_and_loads_no_meshes():
    script = (
        "import sys; from physics import *; sim = Simulation(); Vehicle.spawn(sim, 'sedan');"
        "sim.advance(0); print('models' in sys.modules, sim.visuals.root.get_num_children())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False 0"
