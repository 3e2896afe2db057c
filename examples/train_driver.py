"""Trains a driver with NumPy alone, by the cross-entropy method, and tries it on a new track.

The policy is linear, so it is one small matrix. With --watch it drives in a window.
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from rich.progress import track as progress_bar

from physics import Fleet, Simulation, Vehicle
from physics.learning import Sensors, Track, act

Array = NDArray[np.floating]
NAME = "physics.learning:ContactPatch/Circuit-v0"
POPULATION, ELITE, STARTS, STEPS = 64, 10, 3, 200
CRASH_COST = 200  # m of progress
WIDTH, GRIP = 9, (0.7, 0.7)  # narrow and slippery tracks leave it a margin on others
NEW_TRACK = 1000  # a seed that training does not use


def drive(weights: Array, observations: Array) -> Array:
    """Steering is odd in what it sees, and the pedal is even: left and right are alike."""
    own, ranges = observations[:, :10], observations[:, 10:]
    left, right = ranges[:, 7::-1], ranges[:, 8:]
    odd = np.column_stack([own[:, [1, 2, 5, 6, 7, 8]], (right - left)[:, ::2]])
    even = np.column_stack(
        [np.ones(len(own)), own[:, [0, 3]], abs(own[:, 5:]), (right + left)[:, :2]]
    )
    return np.column_stack([(weights[:, 0] * odd).sum(1) / 2, (weights[:, 1] * even).sum(1) * 2])


def train(generations: int) -> Array:
    """Each generation drives a new track from a few starts. The best set the next one's weights."""
    count, random = STARTS * POPULATION, np.random.default_rng(0)
    envs = gymnasium.make_vec(NAME, count, width=WIDTH, grip=GRIP)
    mean, spread = np.zeros((2, 10)), np.ones((2, 10))
    for generation in progress_bar(range(generations), "Training"):
        weights = random.normal(mean, spread, (POPULATION, *mean.shape))
        envs.reset(seed=generation)
        for start in range(STARTS):
            mask = np.arange(count) // POPULATION == start
            observations, _ = envs.reset(
                options={"distance": 220 * start, "speed": 15, "reset_mask": mask}
            )
        drivers, scores = np.tile(weights, (STARTS, 1, 1)), np.zeros(count)
        is_driving = np.ones(count, bool)
        for _ in range(STEPS):
            observations, rewards, crashed, _, _ = envs.step(drive(drivers, observations))
            scores += (rewards - CRASH_COST * crashed) * is_driving
            is_driving &= ~crashed
        elite = weights[np.argsort(scores.reshape(STARTS, -1).sum(0))[-ELITE:]]
        mean, spread = elite.mean(0), elite.std(0) + 0.15 * (1 - generation / generations)
    return mean[None]


def lap(weights: Array, seed: int) -> str:
    env = gymnasium.make(NAME, max_episode_steps=3000)
    observation, info = env.reset(seed=seed, options={"speed": 0})
    steps, is_over = 0, False
    while info["laps"] < 1 and not is_over:
        observation, _, crashed, is_late, info = env.step(drive(weights, observation[None])[0])
        steps, is_over = steps + 1, crashed or is_late
    outcome = "stopped" if is_over else "finished"
    return f"It {outcome} after {info['laps']:.2f} laps of a new track, in {steps / 20:.1f} s."


def watch(weights: Array, seed: int) -> None:
    """The same driver at the wheel of an ordinary vehicle in a `Simulation`."""
    import drivekit as kit
    from models.mesh import Paint, merge
    from models.primitives import box, sheet

    track = Track.random(seed)
    base, sim = kit.open_window(), Simulation(track.world)
    position, heading = track.poses(0)
    car = Vehicle.spawn(sim, "sedan", position, float(heading))
    sensors = Sensors(track, fleet := Fleet([car]))

    def steer() -> None:
        if sim.tick_count % 5 == 0:
            act(fleet, drive(weights, sensors.read()))

    sim.before_tick.add(steer)

    left, right = np.pad(track.edges(), ((0, 0), (0, 0), (0, 1)))
    rise, white = np.array([0, 0, 2]), Paint("#e8e6df")
    meshes = [box((900, 900, 1), Paint("#79a857"), (0, 0, -0.55))]
    meshes += [sheet([right, left], Paint("#565b63")), sheet([left, left + rise], white)]
    meshes += [sheet([right + rise, right], white)]
    parts: list[Any] = [kit.Cameras(base, car), kit.VehicleViews(base, sim)]
    parts += [stage := kit.Stage(base), kit.Effects(base, sim), kit.Dial(base, car)]
    scenery = merge(meshes).attach_to(base.render)
    scenery.set_two_sided(True)
    stage.add(scenery)

    def frame(task: object) -> int:
        sim.advance(base.clock.dt)
        for part in parts:
            part.update(base.clock.dt)
        return 1  # Task.cont

    base.task_mgr.add(frame)
    base.run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        default=Path("driver.npy"),
        help="the weights; it trains only if there is no such file",
    )
    parser.add_argument("--generations", type=int, default=16)
    parser.add_argument("--track", type=int, default=NEW_TRACK, help="the seed of the track to lap")
    parser.add_argument("--watch", action="store_true", help="show it driving in a window")
    options = parser.parse_args()
    if not options.file.exists():
        trained = train(options.generations)
        with options.file.open("xb") as file:
            np.save(file, trained)
        print(f"Saved the driver as {options.file}.")
    driver = np.load(options.file)
    watch(driver, options.track) if options.watch else print(lap(driver, options.track))
