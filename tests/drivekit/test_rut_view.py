"""Ruts are drawn as grooves in ground that stays whole, on a stage or under a game's own lights."""

from contextlib import nullcontext

import numpy as np
import pytest
from panda3d.core import AmbientLight, CardMaker, DirectionalLight, GeomVertexReader, Vec3

from drivekit import RutView
from models.mesh import Paint
from models.primitives import box
from physics import InputError, Playback, SkidMarks, Snapshot, Vehicle
from tests.rendering import clear_scene, empty_stage, shared_base
from tests.scenes import add_box, flat_world

BROWN, BLUE = (0.4, 0.3, 0.2), (0.1, 0.2, 0.8)


class Field:
    """A truck on a card of the game's own, which is drawn at the height of a plane of soil."""

    def __init__(self, surface="mud", slope=0.0, heading=0.0, **options):
        self.base, self.sim = shared_base(), flat_world(slope, surface)
        maker = CardMaker("ground")
        maker.set_frame(-500, 500, -500, 500)
        maker.set_has_normals(True)
        self.ground = self.base.render.attach_new_node(maker.generate())
        self.ground.set_p(slope - 90)
        self.ground.set_color(*BROWN, 1)
        self.truck = Vehicle.spawn(self.sim, "truck", heading=heading, speed=4)
        self.truck.controls.update(cruise_speed=4, lock_differentials=True)
        self.view = RutView(self.base, self.sim, self.ground, **options)
        self.look((0, 0, 6), (0, 0.01, 0))

    def look(self, eye, target):
        self.base.camera.set_pos(*eye)
        self.base.camera.look_at(*target)

    def drive(self, seconds):
        self.sim.tick(round(100 * seconds))
        self.settle()

    def settle(self):
        for _ in range(12):
            self.view.update()

    def picture(self):
        self.base.graphics_engine.render_frame()
        texture = self.base.win.get_screenshot()
        pixels = np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8)
        return pixels.reshape(texture.get_y_size(), -1, 3).astype(int)

    def grooves(self):
        """The vertices of each mesh."""
        for path in self.view.root.find_all_matches("rut"):
            data = path.node().get_geom(0).get_vertex_data()
            reader = GeomVertexReader(data, "vertex")
            yield [tuple(reader.get_data3()) for _ in range(data.get_num_rows())]

    def points(self):
        """The vertices of the grooves, less those that hang hidden under others."""
        points = [point for groove in self.grooves() for point in groove]
        return np.array([*{point[:2]: point for point in sorted(points)}.values()])


@pytest.fixture(autouse=True)
def own_lights():
    base = shared_base()
    clear_scene()
    for light in (AmbientLight("sky"), DirectionalLight("sun")):
        light.set_color((0.5, 0.5, 0.5, 1))
        base.render.set_light(lamp := base.render.attach_new_node(light))
        lamp.set_p(-60)
    yield
    clear_scene()


def count_blue(pixels):
    return int((pixels[..., 2] > pixels[..., 0] + 30).sum())


@pytest.mark.parametrize("quality", [None, "low", "medium"])
def test_what_lies_in_a_rut_shows_and_what_lies_as_deep_beside_it_does_not(quality):
    with empty_stage(quality) if quality else nullcontext():
        field = Field()
        field.drive(1)
        wheel = field.truck.wheels[0]
        stone = box((0.2, 0.2, 0.04), Paint(BLUE)).attach_to(field.base.render)
        stone.set_color(*BLUE, 1)
        stone.set_pos(wheel.position.x, 0, -0.4 * wheel.sinkage)
        assert count_blue(field.picture()) > 20
        stone.set_x(0)
        assert count_blue(field.picture()) == 0
        stone.set_x(wheel.position.x)
        field.view.destroy()
        assert count_blue(field.picture()) == 0
        assert field.ground.node().get_geom_state(0).is_empty()


@pytest.mark.parametrize("slope", [0, -12])
def test_a_groove_is_as_deep_as_its_rut_and_has_raised_edges(slope):
    field = Field(slope=slope)
    field.drive(1)
    x, y, z = field.points().T
    z -= y * np.tan(np.radians(slope))
    track = abs(field.truck.wheels[0].position.x)
    depth, offset, is_level = (
        field.sim.ruts.depth_at(track, 1),
        abs(abs(x) - track),
        abs(y - 1) < 0.3,
    )
    assert depth > 0.1
    assert z[is_level & (offset < 0.06)].mean() == pytest.approx(-depth, rel=0.15)
    assert 0.2 * depth < z[is_level & (offset > 0.25)].max() < depth


@pytest.mark.parametrize("eye", [(3, -3, 0.3), (-4, -5, 1.5), (1, 2, 2)])
def test_no_gap_opens_in_the_ground_along_a_rut_that_runs_into_the_distance(eye):
    field = Field(heading=-30)
    field.base.set_background_color(*BLUE)
    field.look(eye, Vec3(*eye) + Vec3(3, 6, -1.5))
    is_ground = field.picture()[..., 2] < 128
    field.drive(8)
    assert count_blue(field.picture()[is_ground]) == 0
    field.base.set_background_color(0.41, 0.41, 0.41)


def test_ruts_that_cross_on_two_decks_are_each_drawn_as_they_would_be_alone():
    def drawn(*decks):
        field = Field()
        add_box(field.sim, (40, 10, 0.5), (0, 0, 4.75), surface="mud")
        for z in decks:
            field.truck.reset((6, 0, z) if z else (0, -6, 0), 90 if z else 0, 4)
            field.truck.controls.update(cruise_speed=4, lock_differentials=True)
            field.drive(3)
        return {tuple(np.round(point, 2)) for groove in field.grooves() for point in groove}

    lower, upper = drawn(0), drawn(5)
    assert {point[:2] for point in lower} & {point[:2] for point in upper}
    assert drawn(0, 5) == lower | upper


def test_the_picture_follows_a_rewind_and_a_clear():
    field = Field()
    untouched = field.picture()
    field.drive(0.1)
    snapshot, early = Snapshot(field.sim), field.picture()
    field.drive(1)
    assert np.abs(field.picture() - early).max() > 15
    snapshot.restore()
    field.settle()
    assert np.abs(field.picture() - early).max() <= 4
    field.sim.ruts.clear()
    field.view.update()
    assert np.array_equal(field.picture(), untouched)


def test_a_playback_shows_no_rut_ahead_of_the_wheels():
    field = Field()
    playback, fronts = Playback(field.sim), []
    for _ in range(3):
        field.drive(0.6)
        fronts.append(field.points()[:, 1].max())
    with playback.at(0.61):
        field.settle()
        assert field.points()[:, 1].max() == fronts[0] < fronts[1] < fronts[2]
    field.settle()
    assert field.points()[:, 1].max() == fronts[2]


def test_ruts_that_have_faded_are_drawn_no_more():
    field = Field()
    field.sim.ruts.max_tiles = 40
    field.drive(1)
    assert field.sim.ruts.depth_at(1, 2) > 0
    field.drive(16)
    assert field.sim.ruts.depth_at(1, 2) == 0
    kept = field.sim.ruts.changed_since(0).origins
    assert field.points()[:, 1].min() > kept[:, 1].min() - 0.4 > 2


def test_a_rut_takes_the_color_that_is_given_for_its_surface():
    field = Field(colors={"Mud": BLUE})
    field.drive(1)
    assert count_blue(field.picture()) > 1000


def test_with_no_soil_nothing_is_drawn_and_the_ground_is_left_alone():
    field = Field("dirt")
    field.drive(1)
    assert not field.view.root.find_all_matches("**/+GeomNode")
    assert field.ground.node().get_geom_state(0).is_empty()


def test_painted_ruts_give_way_to_real_ones_only_while_those_are_drawn():
    field = Field()
    marks = SkidMarks(field.sim, field.base.render)
    field.drive(0.5)
    assert len(marks.corners()[0]) == 0
    field.view.destroy()
    field.sim.tick(50)
    assert len(marks.corners()[0]) > 0


def test_a_wrong_argument_is_refused_with_its_cause():
    base, sim = shared_base(), flat_world()
    ground = base.render.attach_new_node("ground")
    with pytest.raises(InputError, match="no vehicles in it"):
        RutView(base, sim, base.render)
    with pytest.raises(InputError, match="Did you mean 'mud'"):
        RutView(base, sim, ground, {"mudd": BROWN})
    with pytest.raises(InputError, match="from 0 to 1"):
        RutView(base, sim, ground, {"mud": (255, 128, 0)})


def test_ruts_are_no_longer_drawn_once_their_ground_has_left():
    field = Field()
    field.drive(2)
    assert len(field.points())
    field.sim.world.remove(field.truck.wheels[0].wheel_hit.body)
    field.drive(0.01)
    assert not len(field.points())
