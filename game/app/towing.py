"""Getting a trailer, backing up to it, and hitching it."""

import math

import numpy as np
from panda3d.core import Point3

from drivekit.hud import theme
from drivekit.hud.pen import Pen
from drivekit.parking import ahead_of
from game.app.app import App
from game.app.part import Part
from game.interface.notices import Hint, draw_prompt
from physics import Blueprint, InputError, Vehicle
from physics.blueprint.rules import hitch_fault
from physics.core import library
from physics.core.vectors import Vec3

REACH = 1.2  # m between hitch and coupler at which a hand can pull the trailer on
NEARBY = 30.0  # m within which a trailer counts as the one that the player means
IN_VIEW = 10.0  # m within which the camera shows it, and the HUD counts down
DRAWBAR = 2.5  # m of the trailer that it then shows
BACKING_ROOM = 4.0  # m that it shows behind a trailer that is being backed
PROMPT_RISE = 84.0  # from the window's foot, where it lies over the trailer and not the tractor
WALKING_PACE, PULLING_AWAY, STANDING = 2.5, 2.0, 0.3  # m/s
DELIVERY_GAP = 4.0  # m behind the hitch


class Towing(Part):
    """Near a trailer, and while backing one, the chase camera looks down from above."""

    def __init__(self, app: App) -> None:
        self._app, self._garage = app, app.garage
        self._cameras, self._notices = app.cameras, app.notices
        self._sought: Vehicle | None = None  # a trailer close by that could be hitched

    def refusal(self) -> str:
        return "This vehicle has no hitch." if self._garage.player.hitch.kind == "none" else ""

    def hitch_or_unhitch(self) -> None:
        """With no trailer near, it brings one."""
        player, trailer = self._garage.player, self._nearest()
        if player.trailer:
            player.detach_trailer()
            self._notices.show("Unhitched")
        elif not trailer:
            self._bring_any()
        elif player.hitch_gap(trailer) > REACH:
            self._notices.show("Back up closer to the trailer")
        elif abs(player.speed) > WALKING_PACE:
            self._notices.show("Slow down to hitch")
        else:
            player.attach_trailer(trailer)
            self._notices.show("Hitched")

    def bring(self, blueprint: Blueprint) -> None:
        """Stands a trailer behind the player."""
        player = self._garage.player
        if reason := hitch_fault(player.blueprint, blueprint):
            raise InputError(f"It cannot be hitched: {reason}")
        heading = player.heading
        hitch = player.hitch.position.y - player.blueprint.body.center_of_mass.y
        behind = hitch - DELIVERY_GAP - blueprint.machine.coupler.position.y
        self._garage.spawn(blueprint, player.body.get_pos() + ahead_of(heading) * behind, heading)
        self._notices.show("A trailer is behind you. Back up to it")

    def update(self, dt: float) -> None:
        player, cameras = self._garage.player, self._cameras
        is_seeking = not player.trailer and abs(player.speed) < 2 * WALKING_PACE
        trailer = self._nearest() if is_seeking else None
        self._sought = trailer if trailer and player.hitch_gap(trailer) < IN_VIEW else None
        self._app.driving.player.is_hitching = bool(self._sought)
        is_backing = player.gearbox.gear < 0
        if not (self._sought or player.trailer) or player.speed > PULLING_AWAY:
            cameras.looks_down = False
        elif is_backing or (self._sought and abs(player.speed) < STANDING):
            cameras.looks_down = True
        cameras.room_behind = BACKING_ROOM * cameras.looks_down
        if self._sought and cameras.looks_down:
            cameras.room_behind = player.hitch_gap(self._sought) + DRAWBAR

    def draw(self, pen: Pen) -> None:
        player, trailer = self._garage.player, self._sought
        if self._app.is_covered or not trailer or trailer.is_removed:
            return
        gap = player.hitch_gap(trailer)
        if self._cameras.looks_down and self._cameras.mode != "hood":
            self._mark_coupling(pen, trailer, theme.GREEN if gap <= REACH else theme.YELLOW)
        hint: Hint = [], f"{gap:.1f} m to the trailer's coupler"
        if gap <= REACH:
            hint = self._app.inputs.labels("hitch")[:1], "Hitch"
        draw_prompt(pen, pen.height - PROMPT_RISE, [hint])

    def _mark_coupling(self, pen: Pen, trailer: Vehicle, color: theme.Color) -> None:
        """Over the picture, since a fifth wheel and its kingpin are under the trailer."""
        player = self._garage.player
        ends = _drawn(player, player.hitch.position), _drawn(trailer, trailer.coupler.position)
        pixels = self._app.stage.pixels_of(ends, (pen.width, pen.height))
        if np.isfinite(pixels).all():
            hitch, coupler = pixels.tolist()
            for ink, edge in ((theme.GLASS, 3), (color, 0)):
                pen.line([hitch, coupler], ink, 2 + edge)
                pen.arc(hitch, 11, (0, math.tau), ink, 3 + edge)
                pen.disc(coupler[0], coupler[1], 5 + edge / 2, ink)

    def _nearest(self) -> Vehicle | None:
        player = self._garage.player
        loose = [v for v in self._garage.views if not v.tractor and player.can_tow(v)]
        trailer = min(loose, key=player.hitch_gap, default=None)
        return trailer if trailer and player.hitch_gap(trailer) < NEARBY else None

    def _bring_any(self) -> None:
        """The preset's own trailer, or else the lightest that fits."""
        tractor, fitting = self._garage.player.blueprint, []
        for path in library.catalog("trailers").values():
            try:
                trailer = tractor.trailer or Blueprint.load(path)
            except InputError:  # the menu of trailers says what is wrong with it
                continue
            if not hitch_fault(tractor, trailer):
                fitting.append(trailer)
        if not fitting:
            raise InputError(f"No trailer preset fits a {tractor.machine.hitch.kind} hitch.")
        self.bring(min(fitting, key=lambda each: sum(part.body.mass for part in each.train)))


def _drawn(vehicle: Vehicle, point: Vec3) -> Point3:
    """A point of its preset, in the scene."""
    local = Point3(*(point - vehicle.blueprint.body.center_of_mass))
    return Point3(vehicle.visual.get_net_transform().get_mat().xform_point(local))
