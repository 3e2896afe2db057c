"""Marks lie where tires slid or sank, and nowhere else."""

import numpy as np
import pytest
from panda3d.core import NodePath

from physics import InputError, Simulation, SkidMarks, Snapshot, Vehicle
from physics.scene.marks.sections import LIFT
from tests.scenes import TRACK, WIDTH, add_box, flat_world, reference_car


def skidding(sim=None, speed=15.0, capacity=8192, **options):
    """The reference car with its wheels locked, and its marks."""
    car = reference_car(sim, **options)
    car.roll_at(speed)
    car.set_all(angular_velocity=0.0, brake_torque=1e4)
    return car, SkidMarks(car.sim, NodePath("scene"), capacity)


def rolling(surface, capacity=8192):
    car, marks = skidding(flat_world(surface=surface), capacity=capacity)
    car.set_all(brake_torque=0.0)
    car.roll_at(15.0)
    return car, marks


def quad_lengths(corners):
    return np.linalg.norm(corners[:, 2:].mean(axis=1) - corners[:, :2].mean(axis=1), axis=1)


def test_locked_wheels_leave_unbroken_ribbons_of_their_own_width():
    car, marks = skidding()
    car.run(1.0)
    corners, _ = marks.corners()
    assert np.linalg.norm(corners[:, 0] - corners[:, 1], axis=1) == pytest.approx(WIDTH, abs=1e-4)
    assert np.abs(corners[..., 0].mean(axis=1)) == pytest.approx(TRACK / 2, abs=0.01)
    assert quad_lengths(corners).sum() == pytest.approx(4 * car.position[1], rel=0.04)
    starts, ends = ({quad.tobytes() for quad in half} for half in np.split(corners, 2, axis=1))
    assert len(starts - ends) == 4


def test_rolling_on_asphalt_leaves_nothing():
    car, marks = rolling("asphalt")
    car.run(1.0)
    assert not len(marks.corners()[0])


def test_rolling_on_softer_ground_leaves_a_deeper_rut():
    def opacity(surface):
        car, marks = rolling(surface)
        car.run(0.5)
        return marks.corners()[1].mean()

    assert 0.1 < opacity("gravel") < opacity("snow") < opacity("mud")


def test_more_slip_leaves_a_darker_mark():
    def opacity(brake_torque):
        car, marks = rolling("asphalt")
        car.set_all(car.wheels[:2], brake_torque=brake_torque)
        car.run(0.6)
        return marks.corners()[1].max(initial=0)

    assert opacity(500) == 0 < opacity(5000)
    car, marks = rolling("asphalt")
    for wheel in car.wheels:
        wheel.stability_control.abs_enabled, wheel.brake_torque = True, 5000
    car.run(0.6)
    assert 0 < np.median(marks.corners()[1]) < 0.5 * opacity(5000)


def test_each_track_leaves_one_print():
    tank = Vehicle.spawn(flat_world(surface="sand"), "tank")
    marks, start = SkidMarks(tank.simulation, NodePath("scene")), tank.body.get_y()
    tank.controls.throttle = 1
    tank.simulation.tick(400)
    driven = tank.body.get_y() - start
    assert quad_lengths(marks.corners()[0]).sum() == pytest.approx(2 * driven, rel=0.1)


def test_marks_lie_on_a_slope():
    car, marks = skidding(slope=20.0)
    car.run(0.6)
    heights = marks.corners()[0] @ (0, -np.sin(np.radians(20)), np.cos(np.radians(20)))
    assert len(heights) and heights == pytest.approx(LIFT, abs=1e-3)


@pytest.mark.parametrize("speed", [6.0, 25.0])
def test_no_mark_spans_a_ledge(speed):
    sim = flat_world(surface="sand")
    add_box(sim, (8, 2, 0.1), (0, 3, 0.05), surface="sand")
    car, marks = skidding(sim, speed)
    car.run(0.6)
    heights = marks.corners()[0][..., 2]
    assert heights.max() > 0.1 and np.ptp(heights, axis=1).max() < 0.02


def test_marks_do_not_depend_on_the_frame_rate():
    def drawn(frames):
        car, marks = skidding()
        car.node.angular_velocity = (0, 0, 2)
        for _ in range(frames):
            car.sim.advance(1.0 / frames)
        return marks.corners()[0]

    assert np.array_equal(drawn(10), drawn(250))


def test_the_oldest_marks_make_way_in_a_full_buffer():
    car, marks = rolling("gravel", capacity=256)
    car.run(12.0)
    ahead = marks.corners()[0][..., 1]
    assert 200 < len(ahead) <= 256
    assert ahead.min() > 30 and ahead.max() > car.position[1]


@pytest.mark.parametrize("options", [{"kinematic": True}, {"mass": 1e5}])
def test_ground_that_can_move_takes_no_mark(options):
    sim = flat_world()
    add_box(sim, (10, 60, 1), (0, 0, 0.5), surface="mud", **options)
    car, marks = skidding(sim, at=(0, 0, 1))
    car.run(0.5)
    assert car.wheels[0].is_grounded and not len(marks.corners()[0])


@pytest.mark.parametrize("is_removed", [True, False])
def test_marks_go_with_static_ground_that_is_moved_or_removed(is_removed):
    sim = Simulation()
    slab = add_box(sim, (10, 60, 1), (0, 0, -0.5))
    car, marks = skidding(sim)
    car.run(0.5)
    assert len(marks.corners()[0])
    sim.world.remove(slab.node()) if is_removed else slab.set_z(-5)
    sim.advance(0.1)
    assert not len(marks.corners()[0])


@pytest.mark.parametrize("shift", [(1.0, 0, 0), (0, 3.0, 0), (50, 50, 0)])
def test_no_mark_is_carried_across_a_teleport(shift):
    car, marks = skidding()
    car.run(0.3)
    car.body.set_pos(*(car.position + shift))
    car.run(0.3)
    path = car.position[1] - shift[1]
    assert 4 * (path - 1) < quad_lengths(marks.corners()[0]).sum() < 4 * path


def test_a_reset_adds_no_mark():
    car = Vehicle.spawn(flat_world(), "sedan")
    marks = SkidMarks(car.simulation, NodePath("scene"))
    car.body.node().linear_velocity = (12, 0, 0)
    car.simulation.tick(40)
    before = quad_lengths(marks.corners()[0]).sum()
    car.reset(heading=30)
    car.simulation.tick(40)
    assert 10 < before == quad_lengths(marks.corners()[0]).sum()


def test_a_rewind_takes_back_the_marks_that_came_after():
    car, marks = skidding()
    car.run(0.5)
    snapshot, reached = Snapshot(car.sim), marks.corners()[0][..., 1].max()
    car.run(0.5)
    snapshot.restore()
    assert reached - 2 < marks.corners()[0][..., 1].max() <= reached


def test_marks_stop_when_disabled_and_not_when_a_user_assigns_a_listener():
    car, marks = skidding()
    car.sim.after_tick = lambda: None
    car.run(0.3)
    marks.enabled, front = False, car.wheels[0].wheel_world_position.y
    car.run(0.5)
    assert marks.corners()[0][..., 1].max() == pytest.approx(front, abs=0.4)


def test_clearing_leaves_only_what_comes_after():
    car, marks = skidding()
    car.run(0.5)
    marks.clear()
    rear = car.wheels[2].wheel_world_position.y
    car.run(0.2)
    assert marks.corners()[0][..., 1].min() == pytest.approx(rear, abs=0.4)


def test_a_capacity_out_of_range_and_swapped_arguments_are_refused():
    with pytest.raises(InputError, match="capacity"):
        SkidMarks(Simulation(), NodePath("scene"), capacity=0)
    with pytest.raises(InputError, match="must be a Simulation"):
        SkidMarks(NodePath("scene"), Simulation())


def test_marks_stay_in_view_when_the_capacity_changes():
    car, marks = rolling("gravel")
    car.run(1)
    marks.capacity = 4096
    assert not all(page.is_hidden() for page in marks.root.children)
