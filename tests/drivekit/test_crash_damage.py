"""Bodies dent where they were hit, lamps break, scraping throws sparks, and repair undoes it."""

from functools import partial
from itertools import count

import numpy as np
import pytest

from drivekit import Dents, Sparks, VehicleViews
from models.importing.preset_file import import_vehicle
from models.lamps import is_lamp
from models.mesh import geom_arrays
from physics import Snapshot, Vehicle
from tests.models.importing import vehicles
from tests.rendering import empty_stage, picture, shared_base
from tests.scenes import add_box, flat_world


class Scene:
    def __init__(self, stage):
        self.stage, self.sim, base = stage, flat_world(), shared_base()
        self.views = VehicleViews(base, self.sim)
        self.dents, self.sparks = Dents(base, self.sim), Sparks(base, self.sim)

    def run(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.sim.advance(0.05)
            for part in (self.views, self.dents, self.sparks):
                part.update()

    def geoms(self, car):
        """The corners and the state of each Geom of its body."""
        self.views[car].show_detail(True)
        self.dents.update()
        body = car.visual.find("**/body")
        for path in (body, *body.find_all_matches("**/+GeomNode")):
            if path.node().is_geom_node():
                for geom, state in zip(
                    path.node().get_geoms(), path.node().get_geom_states(), strict=True
                ):
                    rows, triangles = geom_arrays(geom)
                    yield rows[triangles, :3].reshape(-1, 3), state

    def points(self, car):
        return np.concatenate([points for points, _ in self.geoms(car)])

    def sparks_alive(self):
        return self.sparks.particles.alive(self.sim.time)


@pytest.fixture
def scene():
    with empty_stage() as stage:
        stage.camera.set_pos(0, -12, 2)
        yield Scene(stage)


@pytest.fixture(params=["built-in", "imported"])
def blueprint(request, tmp_path):
    if request.param == "built-in":
        return "sedan"
    import_vehicle(vehicles.game_car().save(tmp_path / "a.glb"), tmp_path / "a.toml")
    return tmp_path / "a.toml"


def test_a_wall_crushes_the_nose_but_not_the_tail_or_a_twin_until_a_repair(scene, blueprint):
    add_box(scene.sim, (10, 1, 3), (0, 5, 1.5))
    car = Vehicle.spawn(scene.sim, blueprint, speed=10)
    twin = Vehicle.spawn(scene.sim, blueprint, (-4, -3, 0))
    whole = scene.points(car)
    scene.run(0.6)
    crushed = scene.points(car)
    # Crash tests give a car 0.15 to 0.5 m of crush at this speed.
    assert 0.1 < whole[:, 1].max() - crushed[:, 1].max() < 0.5
    assert crushed[:, 1].min() == whole[:, 1].min() and np.isfinite(crushed).all()
    assert np.array_equal(scene.points(twin), whole) and not scene.dents[twin]
    car.repair()
    scene.run(0.05)
    assert np.array_equal(scene.points(car), whole)


def test_a_dent_is_built_over_many_frames_to_the_shape_that_it_has_when_built_at_once(
    scene, monkeypatch
):
    add_box(scene.sim, (20, 1, 3), (0, 5, 1.5))
    car, twin = (Vehicle.spawn(scene.sim, "sedan", (x, 0, 0), speed=10) for x in (0, 4))
    scene.run(0.05)
    scene.sim.tick(55)
    body, frames = car.visual.find("**/body"), 0
    nose = body.get_tight_bounds()[1].y
    monkeypatch.setattr("time.perf_counter", partial(next, count(step=0.001)))  # 1 ms a batch
    while body.get_tight_bounds()[1].y == nose and frames < 60:
        scene.dents.update(1 / 60)
        frames += 1
    assert 3 < frames < 30
    scene.views[twin].show_dents(scene.dents[car])
    assert np.array_equal(scene.points(car), scene.points(twin))


def test_a_post_breaks_the_lamp_on_its_side_alone_and_a_restore_mends_it(scene):
    add_box(scene.sim, (0.2, 0.2, 3), (0.65, 4, 1.5))
    car = Vehicle.spawn(scene.sim, "sedan", speed=7)
    moment = Snapshot(scene.sim)

    def lit_sides():
        lit = np.concatenate([points for points, state in scene.geoms(car) if is_lamp(state)])
        return set(np.sign(lit[lit[:, 1] > 1.5, 0]).tolist())

    scene.run(0.6)
    (dent,) = scene.dents[car]
    assert dent.point.x == pytest.approx(0.65, abs=0.2) and dent.direction.y < -0.7
    assert lit_sides() == {-1}
    moment.restore()
    scene.dents.update()
    assert lit_sides() == {-1, 1}


def test_a_faster_blow_dents_deeper_and_a_nudge_not_at_all(scene):
    add_box(scene.sim, (40, 1, 3), (0, 3.2, 1.5))
    cars = [
        Vehicle.spawn(scene.sim, "sedan", (4 * n, 0, 0), 0, v) for n, v in enumerate((1.5, 5, 9))
    ]
    scene.run(1)
    nudge, slow, fast = (max((d.depth for d in scene.dents[car]), default=0) for car in cars)
    assert nudge == 0 < slow < fast / 1.5


def test_a_glancing_blow_at_speed_dents_the_corner_that_struck_and_throws_sparks_there(scene):
    add_box(scene.sim, (1, 100, 1), (3, 0, 0.5))
    car = Vehicle.spawn(scene.sim, "sedan", (0, -10, 0), -10, 35)
    scene.run(0.3)
    first = scene.dents[car][0]
    assert first.point.x > 0.6 and abs(first.point.y) > 1 and first.direction.x < -0.9
    assert len(scene.sparks_alive()) > 10
    assert scene.sparks_alive()[:, 0] == pytest.approx(2.5, abs=0.1)
    view = (0, car.body.get_y() - 6, 2), (2.5, car.body.get_y(), 0.5)
    sparkling = picture(scene.stage, *view)
    scene.sparks.particles.root.hide()
    assert (sparkling != picture(scene.stage, *view)).any(axis=2).sum() > 20


@pytest.mark.parametrize(("surface", "has_sparks"), [("asphalt", True), ("snow", False)])
def test_a_slide_on_the_roof_throws_sparks_from_hard_ground_until_it_stops(
    scene, surface, has_sparks
):
    add_box(scene.sim, (40, 80, 1), (0, 0, 0.5)).set_tag("surface", surface)
    car = Vehicle.spawn(scene.sim, "sedan", (0, 0, 1), speed=9)
    car.body.set_r(180)
    car.body.set_z(2)
    scene.run(0.7)
    assert (len(scene.sparks_alive()) > 10) == has_sparks
    car.reset()
    scene.run(0.8)
    assert len(scene.sparks_alive()) == 0


def test_both_of_two_cars_that_collide_are_dented(scene):
    moving = Vehicle.spawn(scene.sim, "sedan", speed=12)
    parked = Vehicle.spawn(scene.sim, "sedan", (0, 5, 0), 90)
    scene.run(0.5)
    assert scene.dents[moving][0].point.y > 1.5 and scene.dents[parked][0].point.x < -0.6


def test_a_distant_vehicles_coarse_mesh_is_dented_too_and_its_detail_when_it_nears(scene):
    add_box(scene.sim, (10, 1, 3), (0, 304, 1.5))
    car = Vehicle.spawn(scene.sim, "sedan", (0, 300, 0), speed=10)
    scene.run(0.05)
    coarse = car.visual.find("**/distant/**/near")
    nose = coarse.get_tight_bounds()[1].y
    scene.run(0.5)
    assert coarse.get_tight_bounds()[1].y < nose - 0.1
    assert scene.points(car)[:, 1].max() < nose - 0.1


def test_frames_with_no_crash_look_at_no_vehicle(scene, monkeypatch):
    Vehicle.spawn(scene.sim, "sedan", speed=10)
    scene.run(0.1)
    looks = []
    monkeypatch.setattr(Vehicle, "contacts", property(looks.append))
    monkeypatch.setattr("drivekit.dents.view_of", looks.append)
    scene.run(0.5)
    assert not looks and scene.sparks.particles.root.is_hidden()
