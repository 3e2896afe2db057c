"""A wheel's containers take its pose however they are nested, and a mesh can place a wheel."""

import itertools
import math

import numpy as np
import pytest
from panda3d.core import NodePath, Vec3

from models.mesh import Paint
from models.primitives import cylinder
from physics import InputError, WheelController
from physics.core.roles import SCRATCH_TABLE
from physics.core.views import copy_tables
from tests.scenes import RADIUS, SAG, TRAVEL, reference_car

WORLD = NodePath()


def settled(**settings):
    car = reference_car(**settings)
    car.set_all(brake_torque=5000)
    car.run(2)
    return car


def show(car):
    car.sim.tick()
    car.sim.advance(0)


def axis(node, row, other=WORLD):
    return np.array(node.get_mat(other).get_row3(row))


def tire_mesh(parent, radius, width, position):
    mesh = cylinder(radius, width, Paint("#222222"), "x", 16).moved(*position)
    return mesh.attach_to(parent)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_containers_are_posed_the_same_however_they_are_nested(order):
    car = settled(camber=-4, caster=8, toe=1)
    wheel = car.wheels[0]
    nodes = [wheel.visual.suspension, wheel.visual.non_rotating, wheel.visual.rotating]
    other = reference_car(camber=-4, caster=8, toe=1)
    flat = other.wheels[0].visual
    twins = [flat.suspension, flat.non_rotating, flat.rotating]
    parent = car.group.visual.attach_new_node("model")
    parent.set_pos_hpr_scale((1, 2, 3), (10, 20, 30), (2, 2, 2))
    for place in order:
        nodes[place].reparent_to(parent)
        parent = nodes[place]
    wheel.update(steer_angle=25, angular_position=70)
    show(car)
    copy_tables(flat.wheel, wheel, *range(SCRATCH_TABLE))
    other.sim.advance(0)
    for node, twin in zip(nodes, twins, strict=True):
        assert node.get_mat(car.group.visual).almost_equal(twin.get_mat(), 1e-4)


def test_only_rotating_spins_and_suspension_does_not_even_steer():
    car = settled()
    wheel = car.wheels[1]
    nodes = wheel.visual.suspension, wheel.visual.non_rotating, wheel.visual.rotating
    wheel.update(steer_angle=30, angular_position=40)
    show(car)
    assert np.array([node.get_hpr() for node in nodes]) == pytest.approx(
        np.array([(0, 0, 0), (-30, 0, 0), (-30, -40, 0)]), abs=0.1
    )
    for node in nodes:
        assert node.get_z(WORLD) == pytest.approx(RADIUS, abs=1e-3)


def test_the_drawn_wheel_is_the_one_that_the_solver_rolls():
    car = settled(camber=-5, caster=12, toe=2, wheel={"rim_offset": 0.1})
    nodes = [wheel.visual.non_rotating for wheel in car.wheels]
    car.set_all(car.wheels[:2], steer_angle=-35)
    car.run(2)
    show(car)
    for wheel, node in zip(car.wheels, nodes, strict=True):
        assert axis(node, 0) == pytest.approx(wheel.wheel_right, abs=1e-3)
        assert axis(node, 3) == pytest.approx(wheel.wheel_world_position, abs=1e-3)


def test_caster_does_not_pitch_a_straight_wheels_fender():
    car = settled(caster=20)
    node = car.wheels[0].visual.non_rotating
    show(car)
    assert tuple(node.get_hpr()) == pytest.approx((0, 0, 0), abs=1e-3)


def test_a_damaged_rim_wobbles_round_its_axle_once_a_turn():
    car = settled(damage_max_wobble_angle=10, damage_camber_drift=0)
    wheel = car.wheels[0]
    rim, caliper = wheel.visual.rotating, wheel.visual.non_rotating
    tilts = []
    for angle in (0, 180):
        wheel.update(damage=0.5, angular_position=angle)
        show(car)
        tilts.append(axis(rim, 0, caliper))
    lean = math.radians(5)
    expected = [(math.cos(lean), sign * math.sin(lean), 0) for sign in (1, -1)]
    assert np.array(tilts) == pytest.approx(np.array(expected), abs=1e-3)


def test_penetration_sinks_a_loaded_wheel_and_a_frozen_one_stays_at_rest_in_the_air():
    car = settled()
    sunk, frozen, plain = (wheel.visual.rotating for wheel in car.wheels[:3])
    car.wheels[0].ground_penetration = 0.02
    car.wheels[1].disable_suspension_movement = True
    show(car)
    assert sunk.get_z(WORLD) == pytest.approx(RADIUS - 0.02, abs=1e-3)
    car.body.set_z(50)
    car.run(1)
    show(car)
    assert frozen.get_z() - plain.get_z() == pytest.approx(SAG, abs=1e-3)
    assert sunk.get_z() == pytest.approx(car.wheels[0].position.z - TRAVEL, abs=1e-3)


def test_containers_in_a_model_are_found_and_keep_their_scale_and_turn():
    car = settled()
    model = car.group.visual.attach_new_node("in centimeters")
    model.set_scale(0.01)
    found = model.attach_new_node("hub").attach_new_node("Rotating")
    found.set_h(180)
    wheel = car.wheels[0]
    visual = wheel.find_or_spawn_visual_containers(model)
    wheel.update(angular_position=0)
    show(car)
    assert visual.rotating == found
    assert visual.non_rotating.get_parent() == model
    assert axis(found, 0) == pytest.approx((-0.01, 0, 0), abs=1e-4)
    assert axis(found, 3) == pytest.approx(wheel.wheel_world_position, abs=1e-3)
    wheel.find_or_spawn_visual_containers(model)
    assert model.find_all_matches("**/*Rotating").get_num_paths() == 2


@pytest.mark.parametrize("where", ["visual", "chassis", "no scene", "container"])
def test_a_fitted_wheel_comes_to_rest_exactly_where_its_mesh_was(where):
    car = reference_car(at=(20, 5, 0), heading=50)
    parent = {"chassis": car.body, "no scene": NodePath("model")}.get(where, car.group.visual)
    places = [(x, y, -0.1) for y in (1.5, -1.5) for x in (-0.9, 0.9)]
    meshes = []
    for wheel, place in zip(car.wheels, places, strict=True):
        if where == "container":
            home = parent.attach_new_node("wheel")
            meshes.append(tire_mesh(home.attach_new_node("Rotating"), 0.4, 0.3, place))
            wheel.find_or_spawn_visual_containers(home)
            wheel.fit_to_visual()
        else:
            meshes.append(tire_mesh(parent, 0.4, 0.3, place))
            wheel.fit_to_visual(meshes[-1])
        wheel.update(brake_torque=5000, angular_position=90)
    car.run(3)
    show(car)
    for wheel, mesh, place in zip(car.wheels, meshes, places, strict=True):
        assert (wheel.wheel.radius, wheel.wheel.width) == pytest.approx((0.4, 0.3), abs=1e-4)
        low, high = mesh.get_tight_bounds(car.group.visual)
        assert tuple((low + high) / 2) == pytest.approx(place, abs=2e-3)
        assert wheel.wheel_local_position == pytest.approx(place, abs=2e-3)


def test_position_to_visual_leaves_the_size_alone():
    car = reference_car()
    wheel = car.wheels[0]
    wheel.position_to_visual(tire_mesh(car.group.visual, 0.5, 0.4, (-1, 1.35, -0.17)))
    assert (wheel.wheel.radius, wheel.position.x) == pytest.approx((RADIUS, -1))


def test_a_wheel_is_drawn_only_while_it_is_registered():
    car, wheel = settled(), WheelController((0, 0, 0.2))
    node = wheel.visual.rotating
    car.group.register(wheel)
    show(car)
    assert node.get_pos(car.group.visual).almost_equal(Vec3(*wheel.wheel_local_position), 1e-4)
    assert not node.is_hidden()
    car.group.deregister(wheel)
    show(car)
    assert node.is_hidden()


def test_fitting_names_what_is_missing():
    wheel = reference_car().wheels[0]
    for mesh, reason in ((NodePath(), "empty"), (NodePath("hub"), "'hub' holds no geometry")):
        with pytest.raises(InputError, match=reason):
            wheel.fit_to_visual(mesh)
    with pytest.raises(InputError, match="Register the wheel first"):
        WheelController((0, 0, 0)).position_to_visual()
