"""Declared fields: what they accept, what they refuse, and what they keep apart."""

import math
import pickle

import numpy as np
import pytest
from panda3d.core import LVector3

from physics import InputError, Pacejka, Spring, WheelController
from physics.control.commands import DriverControls
from physics.core.roles import CONTROL, READING, SETTING
from physics.core.tables import Table
from physics.core.views import raw
from physics.solver.chassis import ChassisRecord


@pytest.fixture
def wheel():
    return WheelController((0.8, 1.35, 0))


@pytest.mark.parametrize("value", [-1, math.nan, math.inf, "1", None, True, [1], 10**400])
def test_bad_number_names_the_field_and_its_range(wheel, value):
    with pytest.raises(InputError, match=r"brake_torque must be a number from 0 to 10,000,000 N·m"):
        wheel.brake_torque = value
    assert wheel.brake_torque == 0


@pytest.mark.parametrize("value", [5, 5.0, np.float32(5), np.int64(5)])
def test_any_real_number_will_do(wheel, value):
    wheel.brake_torque = value
    assert wheel.brake_torque == 5


def test_pedal_can_be_set_from_a_key():
    assert DriverControls(handbrake=True).handbrake == 1


def test_vectors_add_up_and_mix_with_panda3ds(wheel):
    assert sum([wheel.position, wheel.position]) / 2 == wheel.position
    assert (wheel.position - LVector3(0.8, 0.35, 0)).length() == pytest.approx(1)
    assert wheel.up.cross(LVector3(2, 0, 0)).normalized() == pytest.approx((0, 1, 0))


def test_misspelled_name_offers_the_nearest(wheel):
    with pytest.raises(AttributeError, match="Did you mean 'motor_torque'"):
        wheel.motor_torqe = 1
    with pytest.raises(AttributeError, match="Did you mean 'max_force'"):
        Spring(maxforce=1)


def test_name_of_a_parts_setting_is_offered_with_its_part(wheel):
    with pytest.raises(AttributeError, match=r"Did you mean 'wheel\.radius'"):
        wheel.radius = 1


def test_solvers_own_state_cannot_be_set(wheel):
    with pytest.raises(AttributeError, match="has no 'inertia'"):
        wheel.inertia = -1
    with pytest.raises(AttributeError, match="has no 'inertia'"):
        wheel.update(inertia=-1)


def test_reading_cannot_be_set(wheel):
    with pytest.raises(AttributeError, match="'load' is a reading"):
        wheel.load = 1


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("cast_mode", "rey", "Did you mean 'ray'"),
        ("position", (1, 2), "list of 3 numbers"),
        ("position", (0, math.nan, 0), "position must be a number"),
        ("use_camber_curve", "no", "true or false"),
        ("camber_curve", [(1, 0), (0, 1)], "rising x"),
        ("camber_curve", [(0, 0)], "2 to 16 points"),
        ("spring", Pacejka(), "must be a Spring"),
        ("layer_mask", 0.5, "whole number"),
    ],
)
def test_other_kinds_of_field_say_what_is_wrong(wheel, name, value, message):
    with pytest.raises(InputError, match=message):
        setattr(wheel, name, value)


def test_one_part_can_serve_many_wheels():
    spring = Spring(max_force=5000)
    first, second = (WheelController((x, 0, 0), spring=spring) for x in (-1, 1))
    first.spring.max_force = 6000
    assert (second.spring.max_force, spring.max_force) == (5000, 5000)


def test_none_hands_a_setting_back_to_its_default(wheel):
    wheel.load_rating = 5
    assert not wheel.is_derived("load_rating")
    wheel.load_rating = None
    assert wheel.is_derived("load_rating")


def test_parts_can_be_copied_and_pickled():
    spring = pickle.loads(pickle.dumps(Spring(max_force=5000)))
    assert spring.max_force == 5000 and not spring.is_derived("max_force")


def test_every_public_field_has_help_and_a_default_in_range(wheel):
    for record in (wheel, ChassisRecord()):
        for path, part, field in record.walk(SETTING, CONTROL, READING):
            assert field.help.endswith("."), path
            if field.public_role is not READING:
                field.checked(getattr(part, field.name))


def test_rows_keep_their_values_as_a_table_grows_and_shrinks():
    table, springs = Table(Spring), [raw(Spring(max_force=n + 1)) for n in range(50)]
    places = [table.place([spring]) for spring in springs]
    for spring in springs:
        spring.length = spring.max_force
    table.release(springs[10:11])
    assert table.place([Spring(max_force=999)]) == places[10]
    springs[3].max_force, springs[3].length = 77, 78
    table.publish(springs[3])
    assert (table.columns().max_force[3], table.columns().length[3]) == (77, 78)
    assert [spring.length for spring in springs[4:]] == list(range(5, 51))
