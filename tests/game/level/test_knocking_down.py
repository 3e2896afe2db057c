"""Signs, flags and fences give way, come back, and cost little while they stand."""

import pytest

from game.level.proving_ground import FLAT_LAND
from game.level.proving_ground.props import add_fence, add_flag
from game.level.proving_ground.signs import gantry, signpost
from game.level.proving_ground.site import Plot, Site
from models.scenery.palette import RED
from physics import Simulation, Vehicle
from tests.playing import open_field

THINGS = {
    "sign": lambda plot: signpost(plot.at(2), "BANKED 12°", 0.9),
    "flag": lambda plot: add_flag(plot, RED),
    "fence": lambda plot: add_fence(plot.at(-2, 0, -90), 1, RED),
    "gantry": lambda plot: gantry(plot.at(8), "GANTRY", 16, RED),
}


def field_with(thing, distance):
    def build(world):
        level = open_field(world)
        THINGS[thing](Plot(Site(level, FLAT_LAND), 0, distance))
        return level

    return build


@pytest.mark.parametrize(
    ("vehicle", "thing"),
    [("tank", "sign"), ("sedan", "flag"), ("sedan", "fence"), ("semi", "gantry")],
)
def test_it_gives_way_and_takes_about_its_share_of_the_momentum(play, vehicle, thing):
    game = play(vehicle, field_with(thing, 10), frame_rate=10)
    (prop,) = game.app.level.props
    game.player.reset(speed=12)
    game.run(1.3)
    mass = sum(part.body.node().mass for part in game.player.train)
    assert not prop.is_home
    assert game.player.speed > 12 * mass / (mass + prop.body.node().mass) - 2  # it also coasts


def test_a_tank_at_a_walk_passes_over_a_fence_that_it_has_felled_and_does_not_throw_it():
    sim = Simulation()
    (fence,) = field_with("fence", 6)(sim.world).props
    tank, highest = Vehicle.spawn(sim, "tank", (1.4, 0, 0), speed=2), 0.0
    for _ in range(160):
        tank.controls.throttle = float(tank.speed < 2)
        sim.tick(5)
        highest = max(highest, fence.body.get_z())
    assert highest < 0.7 and fence.body.get_y() < tank.body.get_y() - 4


def test_a_distant_sign_is_out_of_the_world_until_a_vehicle_nears_and_a_rewind_stands_it_up(play):
    game = play("sedan", field_with("flag", 60), frame_rate=10)
    (flag,), world = game.app.level.props, game.app.simulation.world
    assert flag.body.node() not in world.rigid_bodies
    game.player.reset(speed=50)
    game.run(1.5)
    assert flag.drawn.get_y(game.base.render) > 62
    game.hold("backspace", seconds=1.5)
    game.run(0.1)
    assert flag.is_home and flag.body.node() not in world.rigid_bodies
    assert flag.drawn.get_y(game.base.render) == pytest.approx(60)


def test_a_gantry_stays_up_when_a_car_drives_under_it_and_the_menu_stands_a_fallen_one_up(play):
    game = play("sedan", field_with("gantry", 10), frame_rate=10)
    (prop,) = game.app.level.props
    game.player.reset((8, 0, 0), speed=15)
    game.run(1.5)
    assert prop.is_home
    game.player.reset((0, 0, 0), speed=25)
    game.run(2)
    assert prop.body.get_quat().get_up().z < 0.7
    game.choose("Spawn and tow", "Put the props back")
    assert prop.is_home
    assert prop.drawn.get_pos(game.base.render).almost_equal(prop.home.get_pos(), 1e-3)
