"""The autopilot on the proving ground's circuit, judged from the Bullet bodies alone."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from game.level.proving_ground import build_proving_ground
from physics import Simulation, Vehicle
from physics.core.library import BUILT_IN
from physics.lab import Autopilot
from tests.scenes import G, add_box, flat_world

PRESETS = sorted(path.stem for path in (BUILT_IN / "vehicles").glob("*.toml"))
LOOK_EVERY = 20  # ticks


@pytest.fixture(scope="module")
def ground():
    sim = Simulation()
    return sim, build_proving_ground(sim.world)


@pytest.fixture
def drive(ground):
    """Gives a function that spawns a preset under an autopilot, by default on the grid."""
    (sim, level), vehicles = ground, []
    grid = level.area("Circuit")

    def start(preset, position=grid.position, heading=grid.heading):
        vehicles.append(Vehicle.spawn(sim, preset, position, heading))
        pilot = Autopilot(vehicles[-1], level.circuit.center_line)
        sim.before_tick = pilot.step
        return vehicles[-1], pilot

    yield start
    sim.before_tick = None
    for vehicle in vehicles:
        vehicle.remove()


@pytest.mark.parametrize("preset", PRESETS)
def test_the_autopilot_finishes_a_lap_on_the_track(ground, drive, preset):
    (sim, level), (vehicle, pilot) = ground, drive(preset)
    hubs, velocities = [], []
    while not pilot.laps:
        assert len(velocities) < 150 * 100 / LOOK_EVERY, "no lap in 150 s"
        sim.tick(LOOK_EVERY)
        hubs += [wheel.wheel_world_position for each in vehicle.train for wheel in each.wheels]
        velocities.append(tuple(vehicle.body.node().linear_velocity.xy))
        assert vehicle.body.get_quat().get_up().z > 0.5
    line = level.circuit.center_line[:, :2]
    distances, nearest = KDTree(line).query(np.array(hubs)[:, :2])
    assert distances.max() < level.circuit.width / 2 - 1
    assert len(set(nearest // 10)) == len(line) // 10  # it passed every part of the lap
    if preset == "sedan":
        velocity = np.array(velocities) @ (1, 1j)
        turning = np.abs(np.angle(velocity[5:] / velocity[:-5]) * velocity[2:-3]) / G  # over 1 s
        assert turning[turning > 0.3].mean() >= 0.6


def test_the_autopilot_turns_round_and_finds_its_place_again_after_a_reset(ground, drive):
    sim, level = ground
    grid, line = level.area("Circuit"), level.circuit.center_line
    car, pilot = drive("coupe", heading=grid.heading + 170)
    sim.tick(1500)
    assert pilot.distance > 50 and abs(pilot.offset) < 1
    ahead, before = line[201] - line[200], pilot.distance
    car.reset(line[200], np.degrees(np.arctan2(-ahead[0], ahead[1])))
    sim.tick(600)
    assert 40 < pilot.distance - before < 150 and abs(pilot.offset) < 1


def test_the_autopilot_backs_away_from_a_wall_that_it_starts_against():
    sim = flat_world()
    add_box(sim, (1, 8, 3), (-3, 0, 1.5))
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    circle = 50 * np.column_stack([1 - np.cos(angles), np.sin(angles)])
    pilot = Autopilot(Vehicle.spawn(sim, "sedan", heading=90), circle)
    sim.before_tick += pilot.step
    sim.tick(2500)
    assert pilot.distance > 100 and abs(pilot.offset) < 1
