"""Gizmos show the wheels' true sizes and forces, where the wheels are drawn."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from panda3d.core import NodePath

from drivekit.render.looks import draw_unlit
from physics import InputError, Simulation, Vehicle
from physics.scene.gizmos import LAYERS, Gizmos, legend
from tests.rendering import empty_stage, picture, shared_base
from tests.scenes import RADIUS, TRAVEL, WIDTH, add_box, flat_world, reference_car, spawn

VIEW = (3, -3, 2), (0, 0, 0.3)


def points(gizmos, entry):
    """The vertices that are drawn in a legend entry's color."""
    node = gizmos.root.find("canvas").node()
    if gizmos.root.is_hidden() or not node.get_num_geoms():
        return np.zeros((0, 3))
    vertices = node.get_geom(0).get_vertex_data()
    positions = np.frombuffer(vertices.get_array(0).get_handle().get_data(), "f4").reshape(-1, 3)
    colors = np.frombuffer(vertices.get_array(1).get_handle().get_data(), "u1").reshape(-1, 4)
    return positions[(np.abs(colors[:, :3] / 255 - entry.color) < 0.003).all(axis=1)]


def middle(vertices):
    return (vertices.min(axis=0) + vertices.max(axis=0)) / 2


def one_wheel(car, place=0, layers=tuple(layer.name for layer in LAYERS)):
    gizmos = Gizmos(car.sim, NodePath("scene"), layers, visible=False)
    car.wheels[place].show_gizmos = True
    return gizmos, car.wheels[place]


def test_the_deflection_is_the_part_of_the_tire_under_the_ground():
    car = reference_car(tire_stiffness=1e5)
    gizmos, wheel = one_wheel(car)
    car.run(3)
    car.sim.advance(0)
    depth, drawn = wheel.load / 1e5, points(gizmos, legend.DEFLECTION)
    assert (drawn[:, 2].min(), drawn[:, 2].max()) == pytest.approx((-depth, 0), abs=1e-3)
    chord = 2 * (RADIUS**2 - (RADIUS - depth) ** 2) ** 0.5
    assert np.ptp(drawn[:, :2], axis=0) == pytest.approx((WIDTH, chord), abs=2e-3)


def test_each_layer_shows_and_hides_on_its_own():
    with empty_stage() as stage:
        empty, car = picture(stage, *VIEW), spawn("sedan")
        gizmos, sim = Gizmos(car.simulation, stage.scene, layers=()), car.simulation
        draw_unlit(gizmos.root)
        sim.advance(0.05)
        pictures = {empty.tobytes()}
        for layer in LAYERS:
            gizmos.toggle_layer(layer.name)
            sim.advance(0)
            pictures.add(picture(stage, *VIEW).tobytes())
            gizmos.toggle_layer(layer.name)
            sim.advance(0)
            assert np.array_equal(picture(stage, *VIEW), empty)
        assert len(pictures) == len(LAYERS) + 1
        gizmos.layers, gizmos.visible = [layer.name for layer in LAYERS], False
        sim.advance(0)
        assert np.array_equal(picture(stage, *VIEW), empty)


@pytest.mark.parametrize("pipeline", ["fixed", "own shader", "core profile"])
def test_one_line_shows_them_in_a_plain_showbase(pipeline):
    shared_base()
    script = [sys.executable, "-m", "tests.physics.scene.plain_game", pipeline]
    quiet = os.environ | {"ALSOFT_DRIVERS": "null"}
    output = subprocess.check_output(script, cwd=Path(__file__).parents[3], env=quiet)
    seen = json.loads(output.splitlines()[-1])
    assert 0 == seen["no wheel"] < seen["one wheel"] < 0.5 * seen["all wheels"]
    assert seen["marks"] > 100 and not seen["imports game"]


@pytest.mark.parametrize("frame", [1 / 144, 1 / 60, 1 / 23])
def test_gizmos_sit_on_the_drawn_wheel_at_speed(frame):
    car = reference_car()
    gizmos, wheel = one_wheel(car)
    drawn = wheel.visual.rotating
    car.run(0.1)
    car.roll_at(50.0)
    wheel.steer_angle = 1.0
    for _ in range(12):
        car.sim.advance(frame)
        hub = np.array(drawn.get_pos(NodePath()))
        assert middle(points(gizmos, legend.OUTLINE)) == pytest.approx(hub, abs=0.005)
        spoke = points(gizmos, legend.SPIN) - hub
        assert (spoke @ drawn.get_quat(NodePath()).get_forward()).max() > 0.99 * RADIUS
        if car.sim.time > 0.125:
            foot = (*hub[:2], 0)
            assert middle(points(gizmos, legend.FORCE_POINT)) == pytest.approx(foot, abs=0.015)


def test_gizmos_do_not_smear_across_a_reset():
    car = spawn("sedan")
    gizmos = Gizmos(car.simulation, NodePath("scene"))
    car.simulation.advance(0.105)
    car.reset((40, 0, 0))
    car.simulation.advance(0)
    assert middle(points(gizmos, legend.OUTLINE))[0] == pytest.approx(40, abs=0.01)


@pytest.mark.parametrize("change", ["nudge", "tick"])
def test_gizmos_stay_on_the_drawn_wheel_whatever_happens_within_a_frame(change):
    car = reference_car()
    gizmos, wheel = one_wheel(car)
    drawn = wheel.visual.rotating
    car.sim.advance(0.105)
    if change == "nudge":  # too short to count as a teleport
        car.sim.before_tick.add(lambda: car.body.set_x(car.body.get_x() + 0.3))
    else:
        car.roll_at(30.0)
        car.sim.tick()
    for frame in (0.0, 0.01, 0.002):
        car.sim.advance(frame)
        hub = tuple(drawn.get_pos(NodePath()))
        assert middle(points(gizmos, legend.OUTLINE)) == pytest.approx(hub, abs=0.005)


def test_gizmos_show_the_true_hub_where_the_picture_is_told_to_differ():
    car = reference_car(ground_penetration=0.05)
    gizmos, _ = one_wheel(car)
    car.sim.advance(0.25)
    assert middle(points(gizmos, legend.OUTLINE))[2] == pytest.approx(RADIUS, abs=0.005)


def test_gizmos_are_drawn_in_the_world_under_a_parent_that_has_moved():
    with empty_stage() as stage:
        sim, level = spawn("sedan").simulation, stage.scene.attach_new_node("level")
        draw_unlit(Gizmos(sim, level, [layer.name for layer in LAYERS]).root)
        sim.advance(0.05)
        in_place = picture(stage, *VIEW)
        level.set_pos_hpr_scale((300, 20, 1), (40, 0, 0), (2, 2, 2))
        assert (picture(stage, *VIEW) != in_place).mean() < 0.001


def test_one_wheels_gizmos_make_no_nodes_for_other_vehicles():
    car = reference_car()
    reference_car(car.sim, at=(10, 0, 0))
    one_wheel(car)
    car.sim.advance(0.02)
    assert car.sim.visuals.root.get_num_children() == 1


def test_a_new_set_of_gizmos_takes_the_place_of_the_last():
    sim, scene = Simulation(), NodePath("scene")
    first, second = Gizmos(sim, scene), Gizmos(sim, scene)
    first.destroy()
    assert Gizmos.of(sim) is second and scene.get_num_children() == 1
    second.destroy()
    assert Gizmos.of(sim) is None and not scene.get_num_children()


def test_outline_travel_and_cast_have_the_wheels_sizes():
    car = reference_car()
    gizmos, wheel = one_wheel(car)
    car.sim.advance(0.25)
    size = np.ptp(points(gizmos, legend.OUTLINE), axis=0)
    assert size == pytest.approx((WIDTH, 2 * RADIUS, 2 * RADIUS), abs=0.02)
    assert np.ptp(points(gizmos, legend.TRAVEL)[:, 2]) == pytest.approx(TRAVEL, abs=0.02)
    assert middle(points(gizmos, legend.REST))[2] == pytest.approx(RADIUS, abs=0.002)
    assert np.ptp(points(gizmos, legend.CAST)[:, 2]) == pytest.approx(2 * RADIUS + TRAVEL, abs=0.01)
    wheel.cast_mode = "ray"
    car.sim.advance(0.01)
    assert np.ptp(points(gizmos, legend.CAST)[:, 1]) < 0.2 * RADIUS


def test_force_arrows_share_one_scale_and_point_the_way_of_their_forces():
    car = reference_car(slope=15.0, brake_torque=3000.0)
    gizmos, wheel = one_wheel(car)
    car.run(3.0)
    car.sim.advance(0)
    normal, forward = np.array(wheel.wheel_hit.normal), np.array(wheel.wheel_forward)
    load = ((points(gizmos, legend.LOAD) - wheel.force_point) @ normal).max()
    grip = ((points(gizmos, legend.LONGITUDINAL) - wheel.force_point) @ forward).max()
    assert load == pytest.approx(3 * RADIUS * wheel.load / wheel.static_load, rel=0.01)
    assert grip / load == pytest.approx(wheel.longitudinal_force / wheel.load, rel=0.01)


def test_color_tells_held_from_gripping_from_skidding():
    car = reference_car(brake_torque=5000.0)
    gizmos, _ = one_wheel(car)

    def states():
        car.sim.advance(0.25)
        return [
            e for e in (legend.HELD, legend.GRIPPING, legend.SKIDDING) if len(points(gizmos, e))
        ]

    car.run(1.0)
    assert states() == [legend.HELD]
    car.node.linear_velocity = (0, 20, 0)
    assert states() == [legend.SKIDDING]
    car.set_all(brake_torque=0.0)
    assert states() == [legend.GRIPPING]
    car.body.set_z(5)
    assert states() == []


def test_a_wheel_in_a_slot_shows_both_contacts():
    sim = Simulation()
    for y in (-4.0 + 1.2, 4.0 + 1.5):
        add_box(sim, (5, 8, 1), (0, y, -0.5))
    car = reference_car(sim)
    gizmos, wheel = one_wheel(car)
    car.run(2.0)
    sim.advance(0)
    for hit in wheel.hits:
        assert np.linalg.norm(points(gizmos, legend.CONTACT) - hit.point, axis=1).min() < 0.003
    assert len(wheel.hits) == 2


def test_only_wheels_with_a_bar_between_them_are_joined():
    car = reference_car()
    gizmos = Gizmos(car.sim, NodePath("scene"))
    car.set_all(car.wheels[:2], arb_stiffness=2e4)
    car.sim.advance(0.02)
    bar = points(gizmos, legend.ANTI_ROLL)
    assert bar[:, 1].min() > 0 and bar[:, 0].min() < -0.7 and bar[:, 0].max() > 0.7


def test_gizmos_follow_vehicles_that_come_and_go():
    sim = flat_world()
    gizmos = Gizmos(sim, NodePath("scene"), [layer.name for layer in LAYERS])
    sim.advance(0.01)
    counts = []
    for preset in ("tank", "motorcycle", "semi", "sedan"):
        vehicle = Vehicle.spawn(sim, preset)
        vehicle.wheels[0].show_gizmos = True
        sim.advance(0)
        sim.advance(0.025)
        wheels = sum(len(member.wheels) for member in vehicle.train)
        counts.append(len(points(gizmos, legend.OUTLINE)) / wheels)
        vehicle.remove()
        sim.advance(0)
        assert not len(points(gizmos, legend.OUTLINE))
    assert len(set(counts)) == 1
    gizmos.visible = False
    sim.advance(0.01)
    assert not len(points(gizmos, legend.OUTLINE))


def test_gizmos_change_nothing_in_the_physics():
    def path(has_gizmos):
        car = reference_car(motor_torque=300.0, steer_angle=5.0)
        if has_gizmos:
            one_wheel(car)
        for _ in range(30):
            car.sim.advance(1 / 60)
        return car.position

    assert np.array_equal(path(True), path(False))


def test_a_users_only_listener_does_not_unseat_the_gizmos():
    sim = spawn("sedan").simulation
    gizmos = Gizmos(sim, NodePath("scene"))
    sim.on_frame = lambda share: None
    sim.advance(0.02)
    assert len(points(gizmos, legend.OUTLINE))


def test_an_unknown_layer_or_attribute_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match="visible"):
        Gizmos(Simulation(), NodePath("scene")).visble = False
    with pytest.raises(InputError, match="forces"):
        Gizmos(Simulation(), NodePath("scene")).toggle_layer("force")
