"""On the off-road trail, the vehicle, low range and lockers decide who gets through."""

import numpy as np
import pytest
from panda3d.core import Vec3

from game.level.proving_ground import build_proving_ground
from physics import Simulation, Vehicle
from tests.game.level.trail_driver import drive


@pytest.fixture(scope="module")
def ground():
    sim = Simulation()
    return sim, build_proving_ground(sim.world)


def gets_through(ground, preset, section, length, speed=2.0, skip=0, **controls):
    sim, level = ground
    sim.ruts.clear()
    start = round(level.trail.sections[section]) + skip
    return (
        drive(sim, level.trail, preset, start, start + length, speed, **controls) >= start + length
    )


def test_the_line_lies_on_the_ground_and_starts_ahead_of_the_area(ground):
    sim, level = ground
    trail, area = level.trail, level.area("off-road trail")
    assert trail.locate(area.position) == pytest.approx((-12, 0))
    assert trail.locate(trail.center_line[-1]) == pytest.approx((trail.length, 0))
    heights = [1 - sim.cast_ray(p + Vec3.up(), Vec3.down(), 2)[0] for p in trail.center_line[::5]]
    assert np.median(np.abs(heights)) < 1e-3
    assert -1e-3 < min(heights) <= max(heights) < 0.5  # on a boulder


def test_markers_stay_up_on_their_slopes_when_woken_and_fall_when_hit():
    sim = Simulation()
    level = build_proving_ground(sim.world)
    markers = [prop for prop in level.props if prop.body.name == "marker"]
    for marker in markers:
        marker.body.node().force_active(True)
    sim.tick(100)
    assert len(markers) > 80 and all(marker.is_home for marker in markers)
    first = markers[0].body
    ahead = Vec3(*(level.trail.center_line[1] - level.trail.center_line[0]))
    heading = Vec3.forward().signed_angle_deg(ahead.normalized(), Vec3.up())
    car = Vehicle.spawn(sim, "offroader", first.get_pos() - ahead * 4 - (0, 0, 0.25), heading, 6)
    sim.tick(80)
    assert not markers[0].is_home and car.speed > 4


def test_the_offroader_drives_the_whole_trail_in_some_minutes(ground):
    sim, level = ground
    sim.ruts.clear()
    began, surfaces = sim.time, set()

    def watch(car, place):
        surfaces.update(hit.surface for hit in car.wheels[0].hits)

    length = level.trail.length
    assert drive(sim, level.trail, "offroader", 0, length, 4, watch=watch) >= length
    assert sim.time - began > 120
    assert surfaces >= {"mud", "sand", "gravel", "dirt", "asphalt"}


@pytest.mark.parametrize(
    ("preset", "section", "length", "without"),
    [
        ("offroader", "Axle twisters", 35, "lockers"),
        ("truck", "Axle twisters", 35, "lockers"),
        ("offroader", "Steep hill", 25, "low_range"),
    ],
)
def test_a_section_needs_lockers_or_low_range(ground, preset, section, length, without):
    assert gets_through(ground, preset, section, length)
    assert not gets_through(ground, preset, section, length, **{without: False})


@pytest.mark.parametrize(("section", "skip"), [("Bog", 46), ("Dunes", 60), ("Rock crawl", 0)])
def test_the_coupe_sticks_where_the_tank_goes_on(ground, section, skip):
    assert not gets_through(ground, "coupe", section, 40, 3.5, skip)
    assert gets_through(ground, "tank", section, 40, 3.5, skip)
