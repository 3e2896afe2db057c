"""Runs the level's moving props at each tick, and draws all props between ticks."""

import numpy as np

from drivekit.level.level import Level, Prop, cast_shadow
from game.app.part import Part
from models.mesh import Flags
from physics import Simulation

CHECK_INTERVAL = 20  # ticks
REACH = 28.0  # m from a vehicle within which scenery is in the world; a check is 16 m at top speed
HYSTERESIS = 5.0  # m
SHADOW_DELAY = 2.0  # s from the last fall; redrawing the far shadows stalls a software renderer


class Props(Part):
    """Scenery that stands far from every vehicle is dormant: it is drawn, but not in the world.

    Even a sleeping body costs Bullet, the mirror and each snapshot some time.
    """

    def __init__(self, simulation: Simulation, level: Level) -> None:
        self._simulation, self._level = simulation, level
        self._scenery = [prop for prop in level.props if prop.is_scenery]
        self._places = np.array([prop.home.get_pos() for prop in self._scenery]).reshape(-1, 3)
        self._reaches = REACH + np.array([p.body.node().shape_bounds.radius for p in self._scenery])
        self._is_dormant = np.zeros(len(self._scenery), bool)
        self._fallen: set[Prop] = set()
        self._has_fallen: set[Prop] = set()  # at any time, so a replay may show it move
        self._until_shadows: float | None = None
        for prop in level.props:
            self._follow(prop)
        self._check_scenery()
        simulation.before_tick.add(self._before_tick)
        simulation.participants.add(self)
        simulation.participants.add(level)

    def put_back(self) -> None:
        self._level.reset_props()

    def update(self, dt: float) -> None:
        if self._until_shadows is not None:
            self._until_shadows -= dt
            if self._until_shadows <= 0:
                self._until_shadows = None
                self._level.redraw_shadows()

    def save(self) -> Flags:
        """For snapshots, which hold only the bodies that are in the world."""
        return self._is_dormant

    def restore(self, saved: Flags) -> None:
        self._set_dormant(saved)

    def destroy(self) -> None:
        self._set_dormant(np.zeros_like(self._is_dormant))
        self._simulation.before_tick.remove(self._before_tick)
        self._simulation.participants.remove(self)
        self._simulation.participants.remove(self._level)

    def _before_tick(self) -> None:
        simulation = self._simulation
        self._level.move(simulation.time + simulation.dt)
        if simulation.tick_count % CHECK_INTERVAL == 0:
            self._check_scenery()

    def _check_scenery(self) -> None:
        if not self._scenery:
            return
        vehicles = np.array([group.state.position for group in self._simulation.groups])
        gaps = np.linalg.norm(self._places - vehicles.reshape(-1, 1, 3), axis=2)
        is_far = (gaps > self._reaches + HYSTERESIS * ~self._is_dormant).all(axis=0)
        for index in np.flatnonzero(~self._is_dormant).tolist():
            prop = self._scenery[index]
            is_awake = prop.body.node().active
            if is_awake or is_far[index] or prop in self._fallen:
                self._notice_fall(prop)
                is_far[index] &= not (is_awake or prop in self._fallen)
        self._set_dormant(is_far)

    def _notice_fall(self, prop: Prop) -> None:
        if prop.body.get_z() < self._level.fall_height:
            self._level.reset_props([prop])
        if prop.is_home == (prop in self._fallen):
            self._fallen ^= {prop}
            self._has_fallen.add(prop)
            cast_shadow(prop, is_still=prop not in self._fallen)
            self._until_shadows = SHADOW_DELAY

    def _set_dormant(self, is_dormant: Flags) -> None:
        former, self._is_dormant = self._is_dormant, is_dormant
        for index in np.flatnonzero(former != is_dormant).tolist():
            prop, world = self._scenery[index], self._level.world
            if is_dormant[index]:
                world.remove(prop.body.node())
                if prop not in self._has_fallen:
                    prop.drawn.reparent_to(self._level.root)
                    self._simulation.visuals.forget(prop.body)
                self._level.reset_props([prop])
                self._notice_fall(prop)
            else:
                world.attach(prop.body.node())
                self._follow(prop)

    def _follow(self, prop: Prop) -> None:
        twin = self._simulation.visuals.follow(prop.body)
        twin.reparent_to(self._level.root)
        prop.drawn.reparent_to(twin)
        prop.drawn.clear_transform()
