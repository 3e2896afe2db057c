import numpy as np
import pytest
from panda3d.bullet import BulletSphereShape

from drivekit.sound import noises
from drivekit.sound.engines import EngineTimbre, engine_loop
from drivekit.sound.impacts import Impacts
from drivekit.sound.signals import RATE
from drivekit.sound.voice import TIRE_SOUNDS, tire_levels
from physics.scene.tires import Tires
from tests.scenes import add_body, add_box, spawn

PRESETS = ("sedan", "coupe", "rally", "offroader", "truck", "semi", "tank", "motorcycle")


def character(preset):
    return EngineTimbre.of(spawn(preset).engine)


def test_each_preset_has_a_character_of_its_own():
    characters = {preset: character(preset) for preset in PRESETS}
    assert len(set(characters.values())) == len(PRESETS)
    assert {p for p in PRESETS if characters[p].is_diesel} == {"truck", "semi", "tank"}
    assert characters["rally"].has_turbo and not characters["coupe"].has_turbo
    assert characters["tank"].exhaust < characters["sedan"].exhaust
    assert characters["sedan"].exhaust < characters["motorcycle"].exhaust


@pytest.mark.parametrize("idle, limit", [(100, 500), (5000, 5100), (100, 30000), (5000, 30000)])
@pytest.mark.parametrize("cylinders", [1, 12])
def test_any_engine_in_range_has_a_sound(idle, limit, cylinders):
    for band in (0, 1):
        loop = engine_loop(EngineTimbre(cylinders, True, True, 40.0, idle, limit), band, True)
        assert loop.std() > 0.1 and np.abs(loop).max() <= 1


def test_an_engine_is_brighter_under_load():
    def centroid(is_loaded):
        power = np.abs(np.fft.rfft(loop := engine_loop(character("sedan"), 1, is_loaded))) ** 2
        return np.average(np.fft.rfftfreq(len(loop), 1 / RATE), weights=power)

    assert centroid(True) > 1.15 * centroid(False)


@pytest.mark.parametrize("name", noises.RECIPES)
def test_no_sound_clicks_where_it_repeats_or_ends(name):
    signal = noises.synthesize(name)
    assert np.abs(signal).max() <= 1
    assert abs(signal[0] - signal[-1]) <= np.abs(np.diff(signal)).max()


@pytest.mark.parametrize(
    "surface, loudest",
    [("asphalt", "road"), ("wet_asphalt", "hiss"), ("gravel", "grit"), ("sand", "swish")],
)
def test_rolling_sounds_of_its_surface(surface, loudest):
    car = spawn("sedan", surface=surface)
    car.controls.neutral, car.body.node().linear_velocity = True, (0, 15, 0)
    car.simulation.tick(100)
    levels = dict(zip(TIRE_SOUNDS, tire_levels(Tires(car.simulation)).sum(axis=1), strict=True))
    assert max(levels, key=levels.get) == loudest
    assert levels["squeal"] == 0


def impacts_in(car, ticks, meanwhile=lambda tick: None):
    impacts, sounds = Impacts(car.simulation), set()
    for tick in range(ticks):
        meanwhile(tick)
        car.simulation.tick()
        impacts.listen([car])
        sounds |= {impact.sound for impact in impacts.take()}
    return sounds


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank", "motorcycle"])
def test_driving_and_resetting_on_the_level_make_no_blow(preset):
    car = spawn(preset)
    car.controls.throttle, car.controls.steer = 1, 0.1
    assert not impacts_in(car, 300, lambda tick: tick == 200 and car.reset())


def test_a_landing_thumps():
    car = spawn("rally")
    car.body.set_z(car.body.get_z() + 0.8)
    assert "thump" in impacts_in(car, 100)


@pytest.mark.parametrize(("preset", "speed"), [("sedan", 3), ("semi", -3)])
def test_a_wall_crashes_at_either_end_of_a_train_whatever_the_game_listens_to(preset, speed):
    car = spawn(preset)
    car.reset(speed=speed)
    car.controls.neutral = True
    add_box(car.simulation, (9, 1, 9), (0, 4.5 if speed > 0 else -14, 0))
    assert "crash" in impacts_in(car, 150, lambda _: setattr(car.train[-1], "on_collision", None))


def test_closed_impacts_leave_no_listener():
    car = spawn("semi")
    impacts = Impacts(car.simulation)
    impacts.listen([car, car.trailer])
    impacts.close()
    assert not any(part.on_collision.listeners for part in car.train)


def test_a_struck_prop_knocks():
    car = spawn("sedan")
    add_body(car.simulation, BulletSphereShape(0.4), (0, 4, 0.4), mass=3)
    car.body.node().linear_velocity = (0, 10, 0)
    assert impacts_in(car, 25) == {"knock"}
