"""Vehicles as they are drawn, with their lamps, moving parts and levels of detail."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import itemgetter
from weakref import WeakValueDictionary

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import LMatrix4, NodePath, Point3

from drivekit.render import looks
from drivekit.render.stage import add_to_scene, quality_of
from drivekit.track_view import TrackView
from models.lamps import Lamps
from models.vehicles.crumpling import Dent
from models.vehicles.lod import LodProxy
from models.vehicles.panels import Panels
from models.vehicles.parts import Parts, parts_of
from physics import Simulation, Vehicle
from physics.core.errors import check_kind
from physics.core.fields import checked_vector
from physics.core.vectors import Vec3

BRAKE_SWITCH = 0.02  # of the pedal's travel
RAISED_LEGS = 0.4  # of their length
GRAIN = 0.05  # of the mean of a body's width and length: the size of a dent's facets
DETAIL_REACH = 10.0  # widths or heights away, at the lowest quality; a car is then 40 pixels wide
DETAIL_HYSTERESIS = 1.1  # detail goes this many times as far away as it comes back
DISTANT_INTERVAL = 3  # frames between looks at the lamps of a vehicle that has no detail

_views: "WeakValueDictionary[Vehicle, VehicleView]" = WeakValueDictionary()


class VehicleView:
    """One vehicle, without its trailers. Call `update` once a frame, after `Simulation.advance`.

    `node` is the smoothly moving chassis. `eye` and `bounds` are in its frame.
    """

    def __init__(self, base: ShowBase, vehicle: Vehicle) -> None:
        check_kind("base", base, ShowBase)
        check_kind("vehicle", vehicle, Vehicle)
        self._parts = parts_of(vehicle.blueprint)
        self.vehicle, self.node, self._base = vehicle, vehicle.visual, base
        self._attached: list[NodePath] = []
        self._details: list[NodePath] = []  # those of them that the LOD proxy replaces
        self._moves: list[Callable[[], None]] = []
        self._dents: tuple[Dent, ...] = ()
        self._panels: dict[bool, Panels] = {}  # by whether they are those with detail
        self._blueprint, self._wheels = vehicle.blueprint, vehicle.wheels
        self._updates = 0
        self.is_followed = False  # by a camera; it then keeps its detail at any distance
        self.color: Vec3 | None = None  # from `repaint`
        self._shows_rider = self._is_whole = self._is_detailed = True
        self._build()
        self.update()

    def update(self, dt: float = 0.0) -> None:
        vehicle = self.vehicle
        if vehicle.is_removed or not self._attached:
            return
        if vehicle.blueprint is not self._blueprint or vehicle.wheels is not self._wheels:
            self._follow_blueprint()
        self._updates += 1
        if not self._is_detailed and self._updates % DISTANT_INTERVAL:
            return
        driver = vehicle
        while self._can_be_towed and (tractor := driver.tractor):
            driver = tractor
        self._lamps.set(1.0, driver.controls.brake > BRAKE_SWITCH, driver.gearbox.gear < 0)
        for move in self._moves if self._is_whole and self._is_detailed else ():
            move()

    def repaint(self, color: Sequence[float]) -> None:
        """Draws it in this sRGB color, until its preset's is edited. A glTF model is tinted."""
        self.color = checked_vector("color", color, (0, 1), "")
        self._follow_blueprint()

    def relative_distance(self, to_camera: LMatrix4, detail_reach: float) -> float:
        """Its distance from the camera, as a fraction of the range in which it has detail."""
        place = to_camera.xform_point(self.node.get_net_transform().get_pos())
        if place.y < -self._length:  # behind the camera, where only its shadow shows
            return math.inf
        reach = self._reach * detail_reach
        return place.length() / (reach * DETAIL_HYSTERESIS if self._is_detailed else reach)

    def show_detail(self, is_detailed: bool) -> None:
        """Without detail it is one coarse mesh, in which no wheel moves."""
        if is_detailed != self._is_detailed:
            self._set_detail(is_detailed)

    def show_rider(self, is_shown: bool) -> None:
        """Hide the rider from a camera at `eye`, which is inside the helmet."""
        self._shows_rider = is_shown
        if rider := self._moving.get("rider"):
            rider.show() if is_shown else rider.hide()

    def show_dents(self, dents: tuple[Dent, ...]) -> None:
        """They are in the preset's frame. Its other level of detail gets them when it shows."""
        self._dents = dents
        if self._attached and (dents or self._panels):
            self._panels_of(self._is_detailed).show(dents)

    def build_dents(self, deadline: float) -> None:
        """New dents show once this has had enough time, on the clock of `time.perf_counter`."""
        if panels := self._panels.get(self._is_detailed):
            panels.build(deadline)

    def nearest_panel(self, point: Vec3) -> Vec3:
        """The place on the undamaged body that is nearest to a point of the preset's frame."""
        return Vec3(*self._panels_of(True).nearest(np.array(point)).tolist())

    def destroy(self) -> None:
        self._dents = ()
        self.show_detail(True)
        for node in self._attached:
            node.remove_node()
        self._attached.clear()
        self._details.clear()
        _views.pop(self.vehicle, None)

    def _panels_of(self, is_detailed: bool) -> Panels:
        if is_detailed not in self._panels:
            low, high = self.bounds
            roots = self._body if is_detailed or not self._distant else [self._distant]
            grain = GRAIN * math.sqrt((high.x - low.x) * (high.y - low.y))
            self._panels[is_detailed] = Panels(roots, grain if is_detailed else 2 * grain)
        return self._panels[is_detailed]

    def _set_detail(self, is_detailed: bool) -> None:
        if self._distant and self._attached:
            self._is_detailed = is_detailed
            for node in self._details:
                node.unstash() if is_detailed else node.stash()
            self._distant.stash() if is_detailed else self._distant.unstash()
            if not self.vehicle.is_removed:
                self.vehicle.simulation.visuals.freeze_wheels(self.vehicle.group, not is_detailed)
            self.show_dents(self._dents)

    def _follow_blueprint(self) -> None:
        """If the new look cannot be built, this raises once and the old body stays."""
        was_shown = self._parts if self.vehicle.wheels is self._wheels and self._is_whole else None
        if self.vehicle.blueprint.look.color != self._blueprint.look.color:
            self.color = None
        self._blueprint, self._wheels = self.vehicle.blueprint, self.vehicle.wheels
        self._is_whole = False
        self._parts = parts_of(self._blueprint, self.color)
        if self._parts is was_shown:
            self._place_body()
        else:
            dents = self._dents
            self.destroy()
            self._build()
            self.show_dents(dents)
        if self._blueprint.model:
            self._frame.set_color_scale((*(self.color or Vec3(1, 1, 1)), 1))
        self._is_whole = True

    def _build(self) -> None:
        parts = self._parts
        self._frame = self.node.attach_new_node("preset frame")
        self._attached.append(self._frame)
        self._place_body()
        self._copy(parts.body, self._frame, parts.caster)
        self._body, self._panels = list(self._frame.children), {}
        self._moving = {name: node.copy_to(self._frame) for name, node in parts.moving.items()}
        for wheel, nodes in zip(self._wheels, parts.wheels, strict=True):
            tire = self._copy(nodes.rotating, wheel.visual.rotating, nodes.caster)
            if parts.tracks and not self._blueprint.model:
                looks.set_look(tire, looks.Look.COARSE)
            if nodes.non_rotating:
                brake = self._copy(nodes.non_rotating, wheel.visual.non_rotating)
                if nodes.caster:
                    looks.cast_no_shadow(brake)
        self._moves = self._find_moves(parts)
        self._distant = self._copy_lod_proxy(parts.lod_proxy) if parts.lod_proxy else None
        self._set_detail(True)
        self.show_rider(self._shows_rider)
        self._lamps = Lamps(self.node)
        add_to_scene(self._base, self.node)
        _views[self.vehicle] = self

    def _copy(self, part: NodePath, parent: NodePath, caster: NodePath | None = None) -> NodePath:
        copy = part.copy_to(parent)
        self._attached.append(copy)
        self._details.append(copy)
        if caster:
            looks.cast_no_shadow(copy)
            looks.draw_as_shadow_caster(self._copy(caster, parent))
        return copy

    def _copy_lod_proxy(self, lod_proxy: LodProxy) -> NodePath:
        root = self._frame.attach_new_node("distant")
        drawn = lod_proxy.drawn.copy_to(root)
        looks.set_look(drawn, looks.Look.COARSE)
        looks.cast_no_shadow(drawn)
        looks.draw_as_shadow_caster(lod_proxy.caster.copy_to(root))
        if handlebar := self._moving.get("handlebar"):
            self._details.append(handlebar)
        return root

    def _place_body(self) -> None:
        center = self._blueprint.body.center_of_mass
        self._frame.set_pos(*(center * -1.0))
        self.eye = Point3(*(self._parts.eye - center))
        low, high = self._blueprint.bounds
        self.bounds = Point3(*(low - center)), Point3(*(high - center))
        self._reach = DETAIL_REACH * max(high.x - low.x, high.z)
        self._length = high.y - low.y
        self._can_be_towed = self._blueprint.machine.coupler.kind != "none"

    def _find_moves(self, parts: Parts) -> list[Callable[[], None]]:
        hubs = [wheel.visual.rotating for wheel in self._wheels]
        moves: list[Callable[[], None]] = []
        for node, beam in zip(parts.beams, parts.dimensions.beams, strict=False):
            moves.append(
                partial(_place_beam, self._copy(node, self.node), hubs[beam.left], hubs[beam.right])
            )
        by_part = {
            "turret": self._turn_turret,
            "legs": self._work_legs,
            "handlebar": self._turn_handlebar,
            "swingarm": self._swing_arm,
        }
        moves += [
            partial(by_part[name], node) for name, node in self._moving.items() if name in by_part
        ]
        for track in parts.tracks:
            moves.append(TrackView(self.vehicle, track, self._frame, self._moving).update)
        return moves

    def _turn_turret(self, node: NodePath) -> None:
        vehicle = self.vehicle
        turret, lag = vehicle.turret, vehicle.simulation.visuals.lag
        node.set_h(lag * turret.rate * vehicle.controls.turret - turret.angle)

    def _work_legs(self, node: NodePath) -> None:
        node.set_sz(RAISED_LEGS if self.vehicle.tractor else 1.0)

    def _turn_handlebar(self, node: NodePath) -> None:
        node.set_quat(self._wheels[0].visual.non_rotating.get_quat())

    def _swing_arm(self, node: NodePath) -> None:
        reach = self._wheels[-1].visual.rotating.get_pos(self._frame) - node.get_pos()
        node.set_p(math.degrees(math.atan2(reach.z, reach.y)))


class VehicleViews:
    """Draws every vehicle and trailer of a simulation, as they come and go.

    Call `update` once a frame, after the camera is posed. Only the nearest few have full detail.
    """

    def __init__(self, base: ShowBase, simulation: Simulation) -> None:
        check_kind("base", base, ShowBase)
        check_kind("simulation", simulation, Simulation)
        self._base, self._simulation = base, simulation
        self._views: dict[Vehicle, VehicleView] = {}
        self._follow_simulation()

    def __getitem__(self, vehicle: Vehicle) -> VehicleView:
        self._follow_simulation()
        return self._views[vehicle]

    def update(self, dt: float = 0.0) -> None:
        self._follow_simulation()
        choose_details(self._base, self._views.values())
        for view in self._views.values():
            view.update()

    def destroy(self) -> None:
        while self._views:
            self._views.popitem()[1].destroy()

    def _follow_simulation(self) -> None:
        for vehicle in [vehicle for vehicle in self._views if vehicle.is_removed]:
            self._views.pop(vehicle).destroy()
        for group in self._simulation.groups:
            if group.vehicle and group.vehicle not in self._views:
                self._views[group.vehicle] = VehicleView(self._base, group.vehicle)


def view_of(vehicle: Vehicle) -> VehicleView | None:
    return _views.get(vehicle)


def choose_details(base: ShowBase, views: Iterable[VehicleView]) -> None:
    """Draws in detail the vehicles that a camera follows, and the nearest few of the others."""
    others, quality = [], quality_of(base)
    to_camera = LMatrix4(base.cam.get_net_transform().get_inverse().get_mat())
    for view in views:
        if view.is_followed:
            view.show_detail(True)
        else:
            others.append((view.relative_distance(to_camera, quality.detail_reach), view))
    for rank, (distance, view) in enumerate(sorted(others, key=itemgetter(0))):
        view.show_detail(distance < 1 and rank < quality.detailed_vehicles)


def _place_beam(beam: NodePath, left_hub: NodePath, right_hub: NodePath) -> None:
    left, right = left_hub.get_pos(), right_hub.get_pos()
    roll = math.degrees(math.atan2(left.z - right.z, right.x - left.x))
    beam.set_pos_hpr((left + right) / 2, (0, 0, roll))
