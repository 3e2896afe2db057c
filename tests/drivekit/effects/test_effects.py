import numpy as np
import pytest

from drivekit.effects import Effects, particles
from physics import Snapshot, Vehicle, load_surface
from tests.rendering import empty_stage, picture
from tests.scenes import flat_world


def slide(stage, surface="asphalt", velocity=(14, 0, 0), cars=1, seconds=0.6, frame=1 / 60):
    sim = flat_world(surface=surface)
    effects = Effects(stage.base, sim)
    for place in range(cars):
        car = Vehicle.spawn(sim, "sedan", (0, 6 * place, 0))
        car.controls.neutral, car.body.node().linear_velocity = True, velocity
        for wheel in car.wheels:
            wheel.angular_velocity = velocity[1] / wheel.wheel.radius
    run(sim, effects, seconds, frame)
    return sim, effects


def run(sim, effects, seconds, frame=1 / 60):
    for _ in range(round(seconds / frame)):
        sim.advance(frame)
        effects.update()


def changed_pixels(before, after):
    return np.count_nonzero(np.abs(after - before).max(axis=2) > 8)


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_a_skid_shows_smoke_and_a_mark_that_outlasts_it(quality):
    with empty_stage(quality) as stage:
        view = (5, -9, 9), (5, 0, 0)
        empty = picture(stage, *view)
        sim, effects = slide(stage)
        smoky = picture(stage, *view)
        effects.particles.root.hide()
        assert changed_pixels(picture(stage, *view), smoky) > 300
        run(sim, effects, 5, frame=0.1)
        marked = picture(stage, *view)
        assert not len(effects.particles.alive(sim.time))
        assert changed_pixels(empty, marked) > 300 and (marked <= empty + 1).all()
        effects.clear()
        assert changed_pixels(empty, picture(stage, *view)) == 0


@pytest.mark.parametrize(
    "surface, has_puffs, has_bits",
    [
        ("asphalt", False, False),
        ("ice", False, False),
        ("wet_asphalt", True, False),
        ("dirt", True, True),
        ("snow", True, True),
    ],
)
def test_rolling_throws_up_what_the_surface_is_made_of(surface, has_puffs, has_bits):
    with empty_stage() as stage:
        sim, effects = slide(stage, surface, velocity=(0, 20, 0))
        alive = effects.particles.alive(sim.time)
    is_solid = alive[:, particles.FLIGHT][:, 2] > 0
    assert ((~is_solid).any(), is_solid.any()) == (has_puffs, has_bits)
    hue = np.argsort(load_surface(surface).color, kind="stable")
    assert (np.diff(alive[:, particles.COLOR][:, hue]) >= 0).all()


def test_the_number_of_particles_does_not_follow_the_frame_rate():
    with empty_stage() as stage:
        runs = [slide(stage, "dirt", (0, 20, 0), frame=1 / rate) for rate in (30, 240)]
        slow, fast = (len(effects.particles.alive(sim.time)) for sim, effects in runs)
    assert slow == pytest.approx(fast, rel=0.15)


def test_a_crowd_shares_one_budget():
    with empty_stage() as stage:
        runs = [slide(stage, "dirt", (0, 20, 0), cars=cars) for cars in (2, 12)]
        pair, crowd = (len(effects.particles.alive(sim.time)) for sim, effects in runs)
    assert crowd < 1.5 * pair


def test_particles_hang_still_in_a_pause_and_go_with_a_rewind():
    with empty_stage() as stage:
        sim, effects = slide(stage)
        snapshot, before = Snapshot(sim), picture(stage, (5, -9, 9))
        for _ in range(4):
            sim.advance(0)
            effects.update()
        assert changed_pixels(before, picture(stage, (5, -9, 9))) == 0
        snapshot.restore()
        assert not len(effects.particles.alive(sim.time))


def test_effects_stay_off_through_a_change_of_quality():
    with empty_stage() as stage:
        sim, effects = slide(stage, "dirt", seconds=0.2)
        effects.enabled = False
        stage.set_quality("medium")
        run(sim, effects, 0.2)
        assert not len(effects.particles.alive(sim.time)) and not len(effects.marks.corners()[0])
        effects.destroy()
        assert not (sim.after_tick.listeners or sim.on_frame.listeners or sim.on_restore.listeners)
