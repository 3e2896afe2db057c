"""A `Player` of its own, with a model of a racing wheel that nobody holds."""

import math
from types import SimpleNamespace

import pytest

from drivekit import Player
from drivekit.input.gamepads import sdl2
from physics import Vehicle
from tests.rendering import shared_base
from tests.scenes import flat_world
from tests.virtual_wheel import RecordedMotor, VirtualDevice

# The motor's torque in N·m, the inertia in kg·m², and the viscous friction in N·m·s.
GEARED, DIRECT, STRONG = (2.5, 0.03, 0.15), (8, 0.05, 0.1), (20, 0.06, 0.1)
DRY_FRICTION = 0.05  # N·m
STOP = math.radians(450)


@pytest.fixture
def rig(monkeypatch):
    rig = SimpleNamespace(motor=RecordedMotor(monkeypatch), device=VirtualDevice("Wheel", [0]))
    yield rig
    rig.player.destroy()
    rig.device.close()


def hold(rig, preset, speed, steer):
    """Drives for a second with the wheel held. Returns its angle."""
    car = Vehicle.spawn(flat_world(), preset, speed=speed)
    car.controls.cruise_speed = speed
    rig.player = Player(shared_base(), car)
    travel = {"device": "Wheel", "control": "axis 0", "rest": 0, "full": 1}
    rig.player.inputs.wheel.travels = {"steer": travel}
    angle = math.radians(steer * car.steering.max_angle * car.steering.ratio)
    rig.device.axis(0, angle / STOP)
    for _ in range(55):
        frame(rig, 0.02)
    return angle


def frame(rig, dt, time_scale=1):
    rig.player.vehicle.simulation.advance(dt * time_scale)
    rig.player.update(dt)


def last_swing(rig, angle, wheel, frame_rate):
    """Degrees, in the fifth second after it is let go."""
    (torque, inertia, viscous), rate, angles = wheel, 0.0, []
    steps = math.ceil(500 / frame_rate)
    step = 1 / frame_rate / steps
    for _ in range(5 * frame_rate):
        frame(rig, 1 / frame_rate)
        for _ in range(steps):
            friction = viscous * rate + DRY_FRICTION * math.tanh(5 * rate)
            rate += (torque * rig.motor.force - friction) / inertia * step
            angle = min(max(angle + rate * step, -STOP), STOP)
        rig.device.axis(0, angle / STOP)
        angles.append(math.degrees(angle))
    return (max(angles[-frame_rate:]) - min(angles[-frame_rate:])) / 2


@pytest.mark.parametrize(
    ("preset", "speed", "wheel", "frame_rate"),
    [("sedan", 28, wheel, rate) for wheel in (GEARED, DIRECT, STRONG) for rate in (12, 60)]
    + [
        (*car, DIRECT, rate)
        for car in (("coupe", 60), ("truck", 25), ("kart", 22))
        for rate in (25, 60)
    ],
)
def test_a_wheel_with_no_damper_of_its_own_settles_when_let_go(
    rig, preset, speed, wheel, frame_rate
):
    rig.motor.kinds.remove(sdl2.SDL_HAPTIC_DAMPER)
    assert last_swing(rig, hold(rig, preset, speed, 0.04), wheel, frame_rate) < 2


def test_with_no_damping_the_same_wheel_swings(rig):
    angle = hold(rig, "sedan", 28, 0.04)
    rig.player.inputs.wheel.settings.force_damping = 0
    assert last_swing(rig, angle, DIRECT, 50) > 30 and rig.motor.damping == 0


def test_a_wheels_own_damper_runs_with_the_force_and_ends_with_it(rig):
    hold(rig, "sedan", 18, 0.1)
    assert rig.motor.damping == pytest.approx(0.5 * 0.35, abs=1e-3)
    rig.player.inputs.wheel.settings.force_strength = 0
    frame(rig, 0.02)
    assert rig.motor.force == rig.motor.damping == 0


@pytest.mark.parametrize("is_advanced", [True, False])
def test_the_force_lasts_through_slow_motion_and_ends_in_a_pauses_first_frame(rig, is_advanced):
    hold(rig, "sedan", 18, 0.1)
    for _ in range(40):
        frame(rig, 1 / 60, time_scale=0.02)
        assert rig.motor.force < -0.1
    frame(rig, 1 / 60, time_scale=0) if is_advanced else rig.player.update(1 / 60)
    assert rig.motor.force == rig.motor.damping == 0
