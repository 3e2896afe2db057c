"""Scenery that was prepared on another thread is the same ground as if attached directly."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import LVecBase3f, NodePath, PTA_float, PTA_LVecBase3f

from physics import InputError, Scenery, Simulation, Vehicle
from tests.physics.ground.rig import hull_shape, mesh_shape, terrain
from tests.scenes import spawn

BLOCK = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, -0.04)]  # its margin reaches 0


def add(parent, shape, position=(0, 0, 0), mass=0):
    body = parent.attach_new_node(bullet.BulletRigidBodyNode("body"))
    body.node().add_shape(shape)
    body.node().set_mass(mass)
    body.set_pos(*position)
    return body


def tile(y=0.0, z=0.0, cell=1.0):
    """A bumpy mesh 20 m square, with a block 1 m high at (5, 0)."""
    root = NodePath("tile")
    add(root, mesh_shape(terrain(lambda x, y: 0.03 * np.sin(np.pi * y / 2), 10.0, cell)))
    add(root, hull_shape(BLOCK), (5, 0, 1)).set_tag("surface", "ice")
    root.set_pos(0, y, z)
    return root


def prepared(sim, bodies):
    with ThreadPoolExecutor(1) as worker:
        return worker.submit(Scenery, sim, bodies).result()


def height(sim, x, y):
    hit = sim.cast_ray((x, y, 50), (0, 0, -1), 100)
    return hit and pytest.approx(50 - hit[0], abs=1e-4)


def test_scenery_is_ground_only_while_it_is_attached():
    sim = Simulation()
    scenery = prepared(sim, root := tile(y=30, z=2))
    assert set(scenery.bodies) == {child.node() for child in root.children}
    for ticks in (1, 0, 20):
        assert height(sim, 5, 30) is None
        scenery.attach()
        scenery.attach()
        sim.tick(ticks)
        assert (height(sim, 0, 30), height(sim, 5, 30), scenery.is_attached) == (2, 3, True)
        assert sim.world.ray_test_closest((0, 30, 9), (0, 30, 0)).hit_pos.z == pytest.approx(2)
        scenery.remove()
        scenery.attach()  # with no tick between
        assert height(sim, 5, 30) == 3
        scenery.remove()
        assert (sim.world.get_num_rigid_bodies(), scenery.is_attached) == (0, False)


def test_attaching_reads_no_shape_again(monkeypatch):
    sim = Simulation()
    scenery = prepared(sim, root := tile())
    root.reparent_to(render := NodePath("render"))
    monkeypatch.setattr("physics.bullet.mirror.shapes._READERS", {})
    scenery.attach()
    sim.tick(20)
    assert (height(sim, 5, 0), render.get_num_children()) == (1, 1)


def test_a_car_drives_over_streamed_tiles_as_over_tiles_that_were_always_there():
    cars = []
    for is_streamed in (False, True):
        sim, roots = Simulation(), [tile(20 * n, cell=1 / (1 + n % 3)) for n in range(8)]
        for root in roots[:1] if is_streamed else roots:
            for body in root.children:
                body.node().set_transform_dirty()
                sim.world.attach(body.node())
        cars.append(car := Vehicle.spawn(sim, "sedan"))
        car.controls.throttle = 1.0
        with ThreadPoolExecutor(2) as workers:
            waiting = [workers.submit(Scenery, sim, root) for root in roots[1:] if is_streamed]
            attached = []
            for _ in range(700):
                if waiting and car.body.get_y() > 20 * len(attached):
                    attached.append(waiting.pop(0).result())
                    attached[-1].attach()
                    for behind in attached[:-3]:
                        behind.remove()
                sim.tick()
    assert cars[0].body.get_y() > 60
    assert tuple(cars[1].body.get_pos()) == pytest.approx(tuple(cars[0].body.get_pos()), abs=0.01)


def test_what_changed_after_preparing_is_as_it_is_now():
    sim, roots = Simulation(), [tile(30 * n) for n in range(4)]
    sceneries = [prepared(sim, root) for root in roots]
    roots[0].set_z(4)
    roots[1].get_child(1).set_sx(3)
    roots[2].get_child(1).node().add_shape(bullet.BulletSphereShape(2))
    roots[3].get_child(1).node().set_collision_response(False)
    for scenery in sceneries:
        scenery.attach()
    places = [(5, 0), (7.5, 30), (5, 60), (5, 90)]
    assert [height(sim, *place) for place in places] == [5, 1, 3, 0]
    roots[0].set_z(6)
    sim.tick()
    assert height(sim, 5, 0) == 7


def test_scenery_has_its_surface_and_wakes_a_car_that_it_appears_under():
    car, root = spawn("sedan"), NodePath("slab")
    sim = car.simulation
    add(root, bullet.BulletBoxShape((5, 5, 0.05))).set_tag("surface", "ice")
    sim.tick(600)
    assert not car.body.node().is_active()
    before = car.body.get_z()
    prepared(sim, root).attach()
    sim.tick(300)
    assert car.body.get_z() == pytest.approx(before + 0.05, abs=0.005)
    assert car.wheels[0].wheel_hit.surface == "ice"


def test_a_loose_prop_in_scenery_falls():
    sim, root = Simulation(), tile()
    prop = add(root, bullet.BulletBoxShape((0.5, 0.5, 0.5)), (5, 0, 3), mass=10)
    prepared(sim, [root, prop.node()]).attach()
    sim.tick(300)
    assert 50 - sim.cast_ray((5, 0, 50), (0, 0, -1), 100)[0] == pytest.approx(2, abs=0.01)


def test_streaming_reuses_the_memory_of_scenery_that_was_dropped():
    sim, sizes = Simulation(), []
    for n in range(40):
        scenery = prepared(sim, tile(z=n, cell=1 / (1 + n % 2)))
        scenery.attach()
        sim.tick()
        assert height(sim, 0, 0) == n
        scenery.remove()
        sizes.append(len(sim.runtime.mirror.ground.geometry))
    assert sizes[-1] == sizes[9]


def test_bad_scenery_is_refused_and_leaves_the_world_alone():
    sim, root = Simulation(), tile()
    for bad in (None, "tile", NodePath(), [root, 3]):
        with pytest.raises(InputError, match="rigid bodies"):
            Scenery(sim, bad)
    root.get_child(1).set_tag("surface", "icy")
    with pytest.raises(InputError, match="Did you mean 'ice'"):
        prepared(sim, root).attach()
    add(root, bullet.BulletMultiSphereShape(PTA_LVecBase3f([LVecBase3f(0)]), PTA_float([1])))
    with pytest.raises(InputError, match="BulletMultiSphereShape"):
        prepared(sim, root)
    sim.tick()
    assert sim.world.get_num_rigid_bodies() == 0
