"""The lab's figures against what the textbook gives for the reference car."""

import math

import numpy as np
import pytest

from physics import load_surface
from physics.lab import Trial, run
from tests.lab_car import B, C, lab_car
from tests.scenes import (
    EFFECTIVE_MASS,
    HEIGHT,
    INERTIA,
    MASS,
    RADIUS,
    SAG,
    WHEELBASE,
    G,
    coefficient,
)

SPEED = 100 / 3.6
ICE = load_surface("ice").grip


def gripping(d):
    return {"wheels__friction__longitudinal__d": d, "wheels__friction__lateral__d": d}


@pytest.mark.parametrize(("surface", "grip"), [(None, 1.0), ("ice", ICE)])
def test_locked_wheels_stop_in_the_distance_that_sliding_grip_gives(surface, grip):
    figures = run("braking", lab_car(), surface).figures
    slowing = grip * coefficient(1.0) * G
    assert figures["initial_speed"] == pytest.approx(SPEED, rel=0.002)
    assert figures["stopping_distance"] == pytest.approx(SPEED**2 / (2 * slowing), rel=0.01)
    assert figures["stopping_time"] == pytest.approx(SPEED / slowing, rel=0.02)


def test_weak_brakes_stop_in_the_distance_that_their_torque_gives():
    result = run("braking", lab_car(brakes__max_torque=1500))
    slowing = 1500 / RADIUS / EFFECTIVE_MASS
    assert result.figures["stopping_distance"] == pytest.approx(SPEED**2 / (2 * slowing), rel=0.01)


def test_a_slow_vehicle_brakes_from_its_top_speed():
    top_speed = 6500 * math.tau / 60 / 12 * RADIUS
    result = run("braking", lab_car(gearbox__final_drive=12))
    assert result.figures["initial_speed"] == pytest.approx(top_speed, rel=0.01)


def test_a_constant_pull_gives_the_times_and_the_top_speed_of_newtons_law():
    """Against drag k v², v(t) = top × tanh(t / T), with T = m top / pull."""
    pull, drag = 300 * 4 / RADIUS, 0.5 * 1.225 * 3.0
    top = math.sqrt(pull / drag)
    time_scale = (EFFECTIVE_MASS + 0.02 * (4 / RADIUS) ** 2) * top / pull
    figures = run("acceleration", lab_car(air__drag_area=3.0)).figures
    assert figures["top_speed"] == pytest.approx(top, rel=0.005)
    assert figures["time_to_100"] == pytest.approx(time_scale * math.atanh(SPEED / top), rel=0.02)
    quarter_mile = time_scale * math.acosh(math.exp(402.336 / (top * time_scale)))
    assert figures["quarter_mile_time"] == pytest.approx(quarter_mile, rel=0.01)


@pytest.mark.parametrize("grip", [0.3, 1.0])
def test_the_skidpad_limit_is_the_tires_peak_grip(grip):
    """Slipping tires drag, and the drive that makes up for it takes grip and unloads the front.
    The closed form leaves that out, so these tires are stiff and the car is low."""
    stiff = {f"wheels__friction__{way}__b": 40 for way in ("longitudinal", "lateral")}
    car = lab_car(body__center_of_mass=[0, 0, 0.3], **stiff, **gripping(grip))
    assert 0.975 * grip < run("skidpad", car).figures["max_lateral_g"] <= grip


@pytest.mark.parametrize("preset", ["sedan", "coupe", "rally"])
@pytest.mark.parametrize("grip", [0.3, 0.5, 0.7])
def test_the_skidpad_verdict_is_oversteer_when_the_rear_has_less_grip(preset, grip):
    result = run("skidpad", preset, values={"axles.rear.wheels.friction.lateral.d": grip})
    assert result.figures["limited_by"] == "oversteer"


def assert_tips(height, lever, sprung_pairs, **values):
    """At the lever over the height, less the roll that the springs of its paired wheels allow."""
    values |= {"wheels__spring__rate": 320000, "wheels__spring__target_position": 0.4}
    figures = run("skidpad", lab_car(body__center_of_mass=[0, 0, height], **values)).figures
    roll = MASS * G * lever / (2 * sprung_pairs * 320000 * 0.8**2)
    assert figures["limited_by"] == "tipping"
    assert figures["max_lateral_g"] == pytest.approx(lever / height - roll, rel=0.03)


def test_a_tall_vehicle_tips_over_its_outer_wheels():
    """An open differential would spin first."""
    slips = {f"axles__{name}__differential__kind": "limited_slip" for name in ("front", "rear")}
    assert_tips(height=1.3, lever=0.8, sprung_pairs=2, **slips)


def test_a_three_wheeler_tips_over_the_line_from_its_front_wheel_to_a_rear_one():
    """Midway along the wheelbase, that line is a quarter of the track from the center."""
    layout = {"axles__front__track": 0, "axles__rear__drive_share": 0}
    assert_tips(height=0.8, lever=0.4, sprung_pairs=1, **layout)


def test_a_vehicle_that_steers_from_behind_is_driven_up_to_its_grip():
    steering = {"axles__front__steer": 0, "axles__rear__steer": -1}
    car = lab_car(axles__front__wheels__friction__lateral__d=0.8, **steering)
    assert 0.9 * 0.8 < run("skidpad", car).figures["max_lateral_g"] <= 0.8


@pytest.mark.parametrize(("front", "rear"), [(8, 12), (12, 12), (14, 11)])
def test_the_understeer_gradient_is_the_bicycle_models(front, rear):
    """Each axle needs the slip angle at which its curve gives the cornering, and the gradient is
    the slope of their difference: 1 / (b c d) each at first, and more as the curves bend."""
    tires = {
        "axles__front__wheels__friction__lateral__b": front,
        "axles__rear__wheels__friction__lateral__b": rear,
    }
    low = lab_car(body__center_of_mass=[0, 0, 0.05], **tires)  # the model moves no load
    figures = run("skidpad", low).figures
    cornering, angles = np.linspace(0.1, 0.35) * figures["max_lateral_g"], np.linspace(0, 0.1, 500)
    slips = [
        np.interp(cornering, [coefficient(a, b) for a in angles], angles) for b in (front, rear)
    ]
    expected = math.degrees(np.polyfit(cornering, slips[0] - slips[1], 1)[0])
    assert figures["understeer_gradient"] == pytest.approx(expected, rel=0.03, abs=0.05)


def test_a_step_steer_gives_the_bicycle_models_yaw_rate_and_time():
    """A neutral car turns at v δ / L. Its yaw is first order, with the time I v / (Σ C x²)."""
    figures = run("step-steer", lab_car()).figures
    speed, angle = figures["test_speed"], math.radians(35 * figures["steer"])
    assert figures["steady_lateral_g"] == pytest.approx(0.4, rel=0.02)
    assert figures["steady_yaw_rate"] == pytest.approx(speed * angle / WHEELBASE, rel=0.02)
    time_constant = INERTIA[2] * speed / (B * C * MASS * G * (WHEELBASE / 2) ** 2)
    assert figures["yaw_response_time"] == pytest.approx(time_constant * math.log(10), rel=0.2)


@pytest.mark.parametrize("grip", [0.2, 0.6])
def test_brakes_hold_up_to_the_angle_of_friction(grip):
    """The handbrake has only the rear wheels, which the slope loads by h tan / L."""
    figures = run("slope-hold", lab_car(**gripping(grip))).figures
    assert figures["max_slope"] == pytest.approx(math.degrees(math.atan(grip)), abs=0.5)
    rear_only = math.atan(grip / 2 / (1 - grip * HEIGHT / WHEELBASE))
    assert figures["max_handbrake_slope"] == pytest.approx(math.degrees(rear_only), abs=0.5)
    assert figures["creep"] < 0.001


def test_a_weak_engine_climbs_the_slope_that_its_pull_gives():
    """3 m in 10 s takes 0.06 m/s² on top of the slope."""
    spare = 300 * 4 / RADIUS - 0.06 * EFFECTIVE_MASS
    slope = run("climb", lab_car()).figures["max_slope"]
    assert slope == pytest.approx(math.degrees(math.asin(spare / (MASS * G))), abs=0.4)


def test_front_drive_climbs_the_slope_that_its_grip_gives():
    car = lab_car(axles__rear__drive_share=0, gearbox__final_drive=12, **gripping(0.6))
    expected = math.atan(0.6 / 2 / (1 + 0.6 * HEIGHT / WHEELBASE))
    assert run("climb", car).figures["max_slope"] == pytest.approx(math.degrees(expected), rel=0.08)


def test_a_drop_falls_freely_and_ends_at_ride_height():
    result = run("drop", lab_car())
    height, landing = result.channels["height"], np.argmax(result.channels["front.left.load"] > 0)
    assert height[0] == pytest.approx(0.5, abs=0.002)
    assert result.channels["vertical_g"][:landing] == pytest.approx(-1, abs=1e-4)
    assert height[landing] < SAG + 0.03  # wheels hang no lower, and a tick falls 0.03 m
    assert height[-1] == pytest.approx(0, abs=0.001)
    assert result.figures["peak_load"] == pytest.approx(result.channels["front.left.load"].max())
    assert 0 < result.figures["settling_time"] < 2


def test_a_curb_lifts_each_hub_by_its_height_and_no_step_above_the_hubs_is_climbed():
    result = run("curb", lab_car(gearbox__final_drive=20))
    for hub in ("front.left", "rear.left"):
        assert result.channels[f"{hub}.hub_rise"][-1] == pytest.approx(0.1, abs=0.002)
    assert 0.1 < result.figures["max_height"] <= RADIUS + 0.1


@pytest.mark.parametrize(("surface", "grip"), [(None, 1.0), ("ice", ICE)])
def test_the_measured_tire_curves_are_the_magic_formula(surface, grip):
    result = run("tire", lab_car(), surface)
    for chart, to_slip in zip(result.charts[:2], (np.asarray, np.radians), strict=True):
        for trace in chart.traces:
            slip, measured = (result.channels[name][chart.rows] for name in (trace.x, trace.y))
            expected = [grip * coefficient(each) for each in to_slip(slip)]
            assert measured == pytest.approx(expected, abs=0.015 * grip)
    figures, slips = result.figures, np.linspace(0, 1, 2001)
    peak = slips[np.argmax([coefficient(slip) for slip in slips])]
    assert figures["front_peak_slip_ratio"] == pytest.approx(peak, rel=0.03)
    assert figures["front_locked_grip"] == pytest.approx(grip * coefficient(1.0), rel=0.005)
    stiffness = math.radians(grip * B * C * MASS * G / 4)
    assert figures["rear_cornering_stiffness"] == pytest.approx(stiffness, rel=0.02)


def test_the_slalom_speed_is_near_what_grip_allows_on_the_gentlest_line():
    """Arcs that swing ±A each s have the radius s² / 8A, and a sine has s² / π²A."""
    result = run("slalom", lab_car(**gripping(0.6)))
    swing = 0.91 + 0.15  # half the car, and a cone
    sine, arcs = (math.sqrt(0.6 * G * 18**2 / (shape * swing)) for shape in (math.pi**2, 8))
    assert 0.92 * sine < result.figures["max_speed"] < arcs
    passing = np.interp(18 * np.arange(6), result.channels["along"], result.channels["leftward"])
    assert (passing * [-1, 1, -1, 1, -1, 1] > swing - 0.02).all()


def test_the_lane_change_is_driven_inside_the_gates_of_iso_3888_2():
    result, width = run("lane-change", lab_car()), 1.82
    along, leftward = result.channels["along"], result.channels["leftward"]
    edge = (1.1 * width + 0.25) / 2
    gates = {(0, 12): (-edge, edge), (25.5, 36.5): (edge + 1, edge + 2 + width)}
    gates[49, 61] = -edge, 3 - edge
    for (start, end), (right, left) in gates.items():
        inside = leftward[(along >= start) & (along <= end)]
        assert right + width / 2 <= inside.min() <= inside.max() <= left - width / 2
    assert not result.channels["controls.throttle"][(along > 2.5) & (along < 61)].any()
    assert result.figures["peak_lateral_g"] > 0.9  # so it is the tires that set the speed


def test_the_gates_are_sized_for_a_trailer_that_is_wider_than_its_tractor(tmp_path):
    caravan = tmp_path / "caravan.toml"
    caravan.write_text('extends = "utility_trailer"\naxles.main.track = 2.2\n')
    trial = Trial("lane-change", "sedan", values={"trailer": str(caravan)})
    width = 2.2 + trial.vehicle.trailer.wheels[0].wheel.width
    assert trial.site.cones[:, 0].max() == pytest.approx((1.1 * width + 0.25) / 2 + 0.15)
