"""The circuit against Gymnasium's rules, and its observations against geometry."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from physics import Fleet, InputError, Simulation, Vehicle
from physics.lab import Line
from physics.learning import Sensors, Track, act
from tests.scenes import G, add_box

NAME = "physics.learning:ContactPatch/Circuit-v0"
RADIUS = 50
ANGLES = np.linspace(0, 2 * np.pi, 400, endpoint=False)
CIRCLE = RADIUS * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])  # it turns left


def follow(observations):
    """Steers for the line's direction ahead, at 12 m/s."""
    speed, offset, ahead = observations[..., 0], observations[..., 5], observations[..., 7]
    return np.stack([0.6 * ahead - 0.4 * offset, 10 * (0.4 - speed)], axis=-1)


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_checker():
    check_env(gymnasium.make(NAME, mass=(0.9, 1.1), grip=(0.7, 1)).unwrapped)


def test_a_seed_gives_the_track_and_every_later_episode():
    def run(env, seed):
        seen = [env.reset(seed=seed)[0]]
        for _ in range(70):
            seen.append(env.step(np.ones((3, 2)))[0])
        return np.array(seen), env.unwrapped.track.length

    env, other = (gymnasium.make_vec(NAME, 3, mass=(0.8, 1.2)) for _ in range(2))
    first, changed, again = run(env, 1), run(other, 2), run(other, 1)
    assert np.array_equal(first[0], again[0]) and first[1] == again[1] != changed[1]


def test_a_simple_driver_laps_and_is_paid_the_length_of_the_lap():
    env = gymnasium.make(NAME, max_episode_steps=2000)
    (observation, info), total = env.reset(seed=3), 0
    while info["laps"] < 1:
        observation, reward, terminated, truncated, info = env.step(follow(observation))
        total += reward
        assert not (terminated or truncated)
    assert total == pytest.approx(env.unwrapped.track.length, abs=1)


def test_observations_on_a_circle_are_those_of_its_geometry():
    env = gymnasium.make(NAME, line=CIRCLE, rays=3)
    observation, _ = env.reset(seed=0, options={"distance": 0, "speed": 12})
    assert observation[6:10] == pytest.approx(-np.array([0, 10, 25, 50]) / RADIUS, abs=0.015)
    along = RADIUS * np.sin(np.radians([60, 0, -60]))  # from the center to each ray's nearest point
    walls = np.sqrt(along**2 + np.array([44, 56, 56]) ** 2 - RADIUS**2) * [-1, 1, 1] + along
    assert observation[10:] * 60 == pytest.approx(walls, abs=0.3)
    for _ in range(200):
        observation = env.step(follow(observation))[0]
    speed, radius = observation[0] * 30, np.hypot(*env.unwrapped.batch.positions[0, :2])
    assert observation[2] == pytest.approx(-speed / radius, rel=0.02)
    assert observation[5] * 6 == pytest.approx(radius - RADIUS, abs=0.02)


def test_a_member_that_has_ended_restarts_in_the_next_step():
    env = gymnasium.make_vec(NAME, 2, max_episode_steps=60, line=CIRCLE)
    assert env.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP
    env.reset(seed=0, options={"speed": 10})
    steps = [env.step([(0.3, 1), (0, -1)]) for _ in range(61)]
    observations, rewards, terminated, truncated, infos = zip(*steps, strict=True)
    crash = np.flatnonzero(np.array(terminated)[:, 0])[0]
    assert observations[crash][0, 5] > 0.5 and infos[crash]["laps"][0] > 0
    assert (
        rewards[crash + 1][0] == infos[crash + 1]["laps"][0] == 0 and not terminated[crash + 1][0]
    )
    assert abs(observations[crash + 1][0, 5]) < 0.01
    assert np.argwhere(truncated).tolist() == [[59, 1]] and infos[60]["laps"][1] == 0
    assert all(each in env.observation_space for each in observations)
    masked, _ = env.reset(options={"reset_mask": np.array([False, True]), "speed": 15})
    assert masked[0] == pytest.approx(observations[-1][0], abs=1e-3) and masked[1, 0] == 0.5


def test_an_episode_starts_with_no_damage_and_no_controls():
    env = gymnasium.make(NAME)
    env.reset()
    env.step((1, 1))
    batch = env.unwrapped.batch
    batch.set_wheels(damage=0.5)
    env.reset()
    assert not batch.read_wheels("damage").any() and not batch.read("controls.throttle").any()


def test_mass_and_grip_are_drawn_from_their_ranges():
    env = gymnasium.make_vec(NAME, 12, line=Line([(0, 0), (0, 900)]), mass=(1, 2), grip=(0.2, 0.5))
    env.reset(seed=0, options={"speed": 20})
    for _ in range(20):
        speeds = env.step(np.tile([0, -1], (12, 1)))[0][:, 0] * 30
    masses = env.unwrapped.batch.read_wheels("load").reshape(12, 4).sum(axis=1) / G / 1400
    assert 0.97 < masses.min() < 1.3 and 1.7 < masses.max() < 2.06
    grips = (20 - speeds) / G
    assert 0.17 < grips.min() < 0.3 and 0.4 < grips.max() < 0.56


def deck():
    sim = Simulation()
    for height in (0, 8):
        add_box(sim, (200, 200, 1), (0, 0, height - 0.5))
    return sim.world


@pytest.mark.parametrize("is_function", [False, True])
def test_on_a_level_of_your_own_an_episode_ends_at_the_edge_of_the_track(is_function):
    line = np.column_stack([CIRCLE, np.full(len(CIRCLE), 8)])
    env = gymnasium.make_vec(NAME, 1, line=line, world=deck if is_function else deck(), width=8)
    env.reset(seed=0, options={"speed": 15})
    assert any(env.step([(0, 0)])[2][0] for _ in range(40))
    x, y, z = env.unwrapped.batch.positions[0]
    assert np.hypot(x, y) == pytest.approx(RADIUS + 4, abs=0.4) and 8 < z < 9


def test_an_open_line_ends_at_its_end():
    env = gymnasium.make(NAME, line=Line([(0, 0), (0, 30)]))
    env.reset(options={"distance": 10, "speed": 20})
    assert any(env.step((0, 0.2))[2] for _ in range(22))
    assert env.unwrapped.batch.positions[0, 1] == pytest.approx(30.5, abs=0.6)


def test_a_vehicle_in_a_game_observes_what_a_member_does():
    env = gymnasium.make(NAME, line=CIRCLE)
    observation, _ = env.reset(options={"distance": 40, "speed": 8})
    track = Track(CIRCLE)
    sim = Simulation(track.world)
    fleet = Fleet([Vehicle.spawn(sim, "sedan", *track.poses(40), speed=8)])
    sensors = Sensors(track, fleet)
    for _ in range(20):
        act(fleet, follow(sensors.read()))
        sim.tick(5)
        observation = env.step(follow(observation))[0]
    assert sensors.read()[0] == pytest.approx(observation, abs=0.005)


def test_the_picture_has_the_car_on_its_road():
    env = gymnasium.make_vec(NAME, 2, line=CIRCLE, render_mode="rgb_array")
    env.reset(options={"distance": 0})
    first, _ = env.render()
    car, behind, beside = first[160, 160], first[180, 160], first[160, 260]
    assert car.argmax() == 0 and np.ptp(behind) < 20 and beside.argmax() == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_road_train_starts_clear_of_the_walls(seed):
    env = gymnasium.make_vec(NAME, 64, vehicle="road_train")
    observations, _ = env.reset(seed=seed)
    assert np.ptp(env.unwrapped.track.nearest(env.unwrapped.batch.positions)) > 300
    for _ in range(10):
        observations, _, ended, _, _ = env.step(follow(observations))
        assert not ended.any()


def step_two(actions):
    env = gymnasium.make_vec(NAME, 2)
    env.reset()
    env.step(actions)


MISTAKES = {
    "Did you mean 'vehicle'": lambda: gymnasium.make(NAME, vehicel="sedan"),
    "needs a line too": lambda: gymnasium.make(NAME, world=deck),
    "mass must be a list": lambda: gymnasium.make(NAME, mass=1.2),
    "Did you mean 'speed'": lambda: gymnasium.make(NAME).reset(options={"sped": 1}),
    "rays must be": lambda: gymnasium.make(NAME, rays=-1),
    "list of .x, y. points": lambda: gymnasium.make(NAME, line=[1, 2]),
    "Actions must be 2 × 2": lambda: step_two([(0, 0)]),
    "The pedal in action 1 is NaN": lambda: step_two([(0, 0), (0, np.nan)]),
    "dolly has no engine": lambda: gymnasium.make(NAME, vehicle="dolly"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(message):
    with pytest.raises(InputError, match=message):
        MISTAKES[message]()
