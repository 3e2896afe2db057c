"""Getting a trailer, backing up to it, and hitching it."""

import math

from drivekit.cameras import Cameras
from drivekit.hud.pen import Pen
from drivekit.input.inputs import Inputs
from drivekit.parking import ahead_of
from game.app.garage import Garage
from game.app.part import Part
from game.interface.notices import Notices, draw_prompt
from physics import Blueprint, InputError, Vehicle
from physics.blueprint.rules import hitch_fault
from physics.core import library

REACH = 1.2  # m between hitch and coupler at which a hand can pull the trailer on
NEARBY = 30.0  # m within which a trailer counts as the one that the player means
IN_VIEW = 10.0  # m within which the camera backs out to show it, and the HUD counts down
DRAWBAR = 2.5  # m of the trailer that it then shows
PROMPT_Y = 190.0  # under the notices, and clear of the hitch
WALKING_PACE = 2.5  # m/s
DELIVERY_GAP = 4.0  # m behind the hitch


class Towing(Part):
    def __init__(self, garage: Garage, cameras: Cameras, inputs: Inputs, notices: Notices) -> None:
        self._cameras, self._gap = cameras, math.inf  # m to a trailer that could be hitched
        self._garage, self._inputs, self._notices = garage, inputs, notices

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
        player, self._gap = self._garage.player, math.inf
        is_seeking = not player.trailer and abs(player.speed) < 2 * WALKING_PACE
        if is_seeking and (trailer := self._nearest()):
            self._gap = player.hitch_gap(trailer)
        self._cameras.room_behind = self._gap + DRAWBAR if self._gap < IN_VIEW else 0.0

    def draw(self, pen: Pen) -> None:
        if self._gap <= REACH:
            draw_prompt(pen, PROMPT_Y, [(self._inputs.labels("hitch")[:1], "Hitch")])
        elif self._gap < IN_VIEW:
            draw_prompt(pen, PROMPT_Y, [([], f"{self._gap:.1f} m to the trailer's coupler")])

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
