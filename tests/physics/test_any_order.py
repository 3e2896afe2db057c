"""The public interface in random order, from inside every kind of callback, with faulty listeners.

`FUZZ_SEEDS=500` in the environment makes it a longer search.
"""

import os
from contextlib import suppress
from functools import cache
from random import Random

import numpy as np
import pytest
from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath
from pytest import approx

from physics import (
    Blueprint,
    Fleet,
    Gizmos,
    InputError,
    RemovedError,
    Rewind,
    SkidMarks,
    Snapshot,
    Vehicle,
    WheelController,
    WheelControllerGroup,
)
from physics.core.copies import row_bytes
from physics.core.tables import row_of
from physics.lab import Recorder
from tests.scenes import G, add_box, corners, flat_world

SEEDS, STEPS = int(os.environ.get("FUZZ_SEEDS", 12)), 120
PRESETS = ("sedan", "offroader", "semi", "utility_trailer", "semi_trailer", "tank", "motorcycle")
SIMULATION_EVENTS = (
    *("before_tick", "after_tick", "on_keyframe", "on_frame"),
    *("on_add", "on_remove", "on_restore"),
)
GROUP_EVENTS = ("substep_callback", "on_substep_complete", "on_static_friction_broke")
blueprint = cache(Blueprint.load)


class OwnError(Exception):
    """What a game's own listener raises."""


class NothingToPickError(Exception):
    pass


class Game:
    """Each `do_` method is a thing that a game may do, to whatever it has ever held."""

    def __init__(self):
        self.sims, self.scene = [flat_world(), flat_world()], NodePath("scene")
        self.vehicles, self.groups, self.wheels, self.props = [], [], [], []
        self.snapshots, self.rewinds, self.fleets, self.drawings = [], [], [], []
        self.announced, self.places, self.random = {sim: [] for sim in self.sims}, 0, Random(0)
        self.recorders, self.done = [], set()
        for sim, groups in self.announced.items():
            sim.on_add.keep(groups.append)
            sim.on_remove.keep(groups.remove)

    def pick(self, things):
        if not things:
            raise NothingToPickError
        return self.random.choice(things[-6:])

    @property
    def sim(self):
        return self.sims[self.random.random() < 0.1]

    def place(self):
        self.places += 1
        return 30 * (self.places % 8), 40 * (self.places // 8), 0

    def step(self, action, event, raises, seed):
        def act():
            self.random = Random(seed)
            with suppress(NothingToPickError):
                getattr(self, action)()
                self.done.add(action)
            if raises:
                raise OwnError

        with suppress(InputError, RemovedError, OwnError, NothingToPickError):
            self.random = Random(seed)
            self.once(event, act) if event else act()
        self.check()

    def once(self, event, act):
        owner = self.sims[0] if event in SIMULATION_EVENTS else self.pick(self.sims[0].groups)
        pending = [act]

        def listen(*_):
            return pending and pending.pop()()

        if event == "substep_callback":
            owner.substep_callback = listen
        else:
            getattr(owner, event).add(listen)

    def do_tick(self):
        sim = self.sim
        sim.tick(self.random.choice((1, 1, 3, 9, 60)))

    def do_advance(self):
        self.sim.advance(self.random.choice((0.004, 0.017, 0.1)))

    def do_spawn(self):
        vehicle = Vehicle.spawn(self.sim, blueprint(self.random.choice(PRESETS)), self.place())
        self.vehicles += vehicle.train
        self.groups += [part.group for part in vehicle.train]
        self.wheels += vehicle.wheels[:1]

    def do_build(self):
        x, y, _ = self.place()
        sim = self.sim
        group = WheelControllerGroup(add_box(sim, (1.2, 2, 0.3), (x, y, 0.5), mass=1000))
        for corner in corners()[: self.random.choice((0, 4, 4, 4))]:
            group.register(WheelController(corner, arb_stiffness=9000))
        self.groups.append(group)
        self.wheels += group.wheels[:2]
        sim.add(group)

    def do_remove_vehicle(self):
        self.pick(self.vehicles).remove()

    def do_remove_newest(self):
        group = self.pick(self.sims[0].groups[-2:])
        group.vehicle.remove() if group.vehicle else self.sims[0].remove(group)

    def do_reset(self):
        self.pick(self.vehicles).reset(self.random.choice((None, self.place())))

    def do_apply(self):
        self.pick(self.vehicles).apply(blueprint(self.random.choice(PRESETS)))

    def do_hitch(self):
        pairs = [(a, b) for a in self.vehicles for b in self.vehicles if a.can_tow(b)]
        tractor, trailer = self.pick(pairs)
        tractor.attach_trailer(trailer)

    def do_unhitch(self):
        self.pick([vehicle for vehicle in self.vehicles if vehicle.trailer]).detach_trailer()

    def do_drive(self):
        self.pick(self.vehicles).controls.update(throttle=self.random.random(), steer=0.3)

    def do_tune(self):
        self.pick(self.wheels).update(camber=self.random.uniform(-2, 2), motor_torque=200)

    def do_register(self):
        self.wheels.append(WheelController((0, self.random.uniform(-1, 1), 0)))
        self.pick(self.groups).register(self.pick(self.wheels))

    def do_deregister(self):
        wheel = self.pick([wheel for wheel in self.wheels if wheel.group])
        wheel.group.deregister(wheel)

    def do_move_wheel(self):
        bare = [group for group in self.groups if not group.vehicle]
        giver, taker = self.pick(bare), self.pick(bare)
        wheel = self.pick(giver.wheels)
        taker.redesign()
        giver.deregister(wheel)
        taker.register(wheel)

    def do_add_group(self):
        self.sim.add(self.pick(self.groups))

    def do_remove_group(self):
        self.sim.remove(self.pick(self.groups))

    def do_take_body(self):
        node = self.pick([group.node for group in self.groups] + self.props[-2:])
        for sim in self.sims:
            if node in sim.world.get_rigid_bodies():
                sim.world.remove(node)

    def do_put_body_back(self):
        held = {node for sim in self.sims for node in sim.world.get_rigid_bodies()}
        group = self.pick([group for group in self.groups if group.node not in held])
        sim = group.simulation or self.sim
        sim.world.attach(group.node)
        if self.random.random() < 0.7:
            sim.remove(group)
            sim.add(group)

    def do_add_ground(self):
        x, y, _ = self.pick(self.groups).node.get_transform().get_pos()
        kind = self.random.choice(({}, {"mass": 500}, {"kinematic": True}, {"surface": "ice"}))
        self.props.append(add_box(self.sim, (6, 6, 0.04), (x, y, 0.02), **kind).node())

    def do_tag_ground(self):
        """A wrong tag raises from all that looks at the ground, until it is put right."""
        self.pick(self.props).set_tag("surface", self.random.choice(("ice", "snow", "", "lava")))

    def do_push(self):
        group = self.pick(self.groups)
        group.node.linear_velocity = (0, self.random.uniform(-9, 9), 0)
        group.add_force((0, 1000, 0))
        group.chassis.set_h(self.random.uniform(-20, 20))

    def do_make_kinematic(self):
        node = self.pick(self.groups).node
        node.kinematic = not node.kinematic

    def do_record(self):
        self.recorders.append(Recorder(self.pick(self.groups), "*load", self.random.random() < 0.5))
        assert self.pick(self.recorders).to_csv()

    def do_change_mass(self):
        node = self.pick(self.groups).node
        node.mass = self.random.choice((0, 1.2 * node.mass or 1000))

    def do_change_rate(self):
        self.sim.tick_rate = self.random.choice((50, 100, 240))

    def do_ignore(self):
        self.pick(self.groups).ignored_bodies = self.props[-2:]

    def do_let_go(self):
        self.pick(self.groups).break_all_static_friction()

    def do_snapshot(self):
        self.snapshots.append(Snapshot(self.sim, exact=self.random.random() < 0.5))

    def do_restore(self):
        self.pick(self.snapshots).restore()

    def do_rewind(self):
        if not self.rewinds:
            self.rewinds.append(Rewind(self.sims[0], 2))
        rewind = self.rewinds[0]
        self.random.choice((rewind.clear, rewind.resume, *[lambda: rewind.go_back(0.3)] * 3))()
        assert rewind.earliest <= rewind.resume_time <= rewind.time + 1e-6

    def do_fleet(self):
        self.fleets.append((groups := self.sim.groups, Fleet(groups)))

    def do_use_fleet(self):
        groups, fleet = self.pick(self.fleets)
        fleet.set_wheels(steer_angle=(angle := self.random.random()))
        wheels = [wheel for group in groups for wheel in group.wheels]
        assert [wheel.steer_angle for wheel in wheels] == [angle] * len(wheels)
        assert fleet.read_wheels("position").tolist() == [list(w.position) for w in wheels]

    def do_draw(self):
        sim, wheel = self.sim, self.pick(self.wheels)
        wheel.visual.rotating.attach_new_node("rim")
        wheel.show_gizmos = True
        kind = self.random.choice((Gizmos, SkidMarks))
        self.drawings.append(kind(sim, self.scene))
        if kind is Gizmos:
            self.drawings[-1].toggle_layer("collision")
            self.drawings[-1].visible = self.random.random() < 0.7

    def do_stop_drawing(self):
        self.pick(self.drawings).destroy()

    def do_ask(self):
        self.sim.cast_ray((0, 0, 5), (0, 0, -1), 10)
        assert all(isinstance(hit.body, BulletRigidBodyNode) for hit in self.pick(self.wheels).hits)
        vehicle = self.pick(self.vehicles)
        assert vehicle.body.node() not in vehicle.overlapping()

    def check(self):
        for sim in self.sims:
            wheels, table = (
                [w for group in sim.groups for w in group.wheels],
                sim.runtime.registry.wheels,
            )
            assert len(set(map(row_of, wheels))) == len(wheels)
            for wheel in wheels:
                assert table.rows[row_of(wheel)].tobytes() == row_bytes(wheel).tobytes()
            assert np.isfinite(table.columns().load).all()
        for vehicle in self.vehicles:
            assert vehicle.group.simulation in (None, vehicle.simulation)
            if vehicle.is_removed:
                assert vehicle.trailer is vehicle.tractor is None
                with pytest.raises(RemovedError):
                    vehicle.wheels[0].load  # noqa: B018

    def check_that_it_still_works(self):
        for sim in self.sims:
            for event in SIMULATION_EVENTS:
                getattr(sim, event).clear()
        for node in self.props:
            node.clear_tag("surface")
        for group in (*self.groups, *self.sims[0].groups):
            for event in GROUP_EVENTS:
                setattr(group, event, None)
        for sim in self.sims:
            car = Vehicle.spawn(sim, "sedan", (-300, 0, 0))
            for _ in range(5):
                sim.advance(0.2)
            weight = car.body.node().mass * G
            assert sum(wheel.load for wheel in car.wheels) == approx(weight, rel=0.02)
            assert sorted(map(id, self.announced[sim])) == sorted(map(id, sim.groups))
            assert {group.node for group in sim.groups} <= set(sim.world.get_rigid_bodies())


ACTIONS = [name for name in vars(Game) if name.startswith("do_")]


def script(seed):
    random = Random(seed)
    favorites = random.sample(ACTIONS, 8) * 4  # few enough to meet each other often
    actions = ACTIONS + favorites + ["do_tick", "do_advance"] * 6 + ["do_spawn", "do_build"] * 3
    events = (*SIMULATION_EVENTS, *GROUP_EVENTS, *GROUP_EVENTS[:2] * 2, *[None] * 20)
    for _ in range(STEPS):
        yield random.choice(actions), random.choice(events), random.random() < 0.2, random.random()


def play(steps):
    game = Game()
    for step in steps:
        game.step(*step)
    game.check_that_it_still_works()
    return game.done


def test_any_order_of_calls_gets_a_clear_error_or_works():
    done = set()
    for seed in range(SEEDS):
        print("seed", seed)
        done |= play(script(seed))
    assert done == set(ACTIONS)
