"""Splits a segmented model further, into the tracks and the turret that its preset has."""

import math
from dataclasses import dataclass, replace

import numpy as np

from models.importing.geometry import moved_points, transform
from models.importing.vehicle.segmentation import Segmentation
from models.importing.vehicle.tracks import FULL_COVERAGE, Track, TrackFinder
from models.importing.vehicle.turret import Turret, find_turret
from models.mesh import Floats, Integers, rotation

_PARTIAL_COVERAGE = 0.3  # of the wheelbase, as in a half-track
_CLOSE_WHEELS = 3.0  # radii from hub to hub; a truck has at least one wider gap
_TRACK_WORDS = {"track", "tracks", "caterpillar", "crawler"}
_STRAIGHT = 4.0  # degrees; a turret that is turned less is left as it was modeled


@dataclass(frozen=True, eq=False)
class Rig:
    """A model's moving parts, in its file's axes and units."""

    segments: Segmentation  # its body is without the tracks and the turret
    tracks: list[Track]  # two or none
    turret: Turret | None
    gun: Floats | None  # its direction, even if it does not turn
    doubts: list[str]

    def turret_frame(self, frame: Floats) -> Floats:
        """Like a preset's `frame`, but it also turns the turret to point straight ahead."""
        if self.turret is None or self.turret.gun is None:
            return frame
        x, y, _ = frame[:3, :3] @ self.turret.gun
        to_the_right = math.degrees(math.atan2(x, y))
        if abs(to_the_right) < _STRAIGHT:
            return frame
        turn, pivot = rotation(to_the_right).T, moved_points(self.turret.pivot, frame)
        return transform(turn, pivot - turn @ pivot) @ frame

    def placed(self, frame: Floats) -> list[tuple[Integers, Floats]]:
        """All of the vehicle's triangles, in groups, each with its matrix into a preset's frame."""
        wheels = [*self.segments.wheels, *(r for track in self.tracks for r in track.rollers)]
        fixed = [np.flatnonzero(self.segments.body), *(wheel.triangles for wheel in wheels)]
        fixed += [track.triangles for track in self.tracks]
        groups = [(np.concatenate(fixed), frame)]
        if self.turret:
            groups.append((np.flatnonzero(self.turret.triangles), self.turret_frame(frame)))
        return groups


def rig_vehicle(segments: Segmentation, has_tracks: bool | None, has_turret: bool | None) -> Rig:
    """Where an argument is None, the model decides. A part that it cannot have is left out."""
    turret, doubts = find_turret(segments), []
    tracks: list[Track] = []
    if has_tracks is not False and (finder := TrackFinder(segments)).has_two_sides:
        if has_tracks is None:
            has_tracks, doubt = _guess_tracks(segments, finder.coverage, turret)
            doubts.append(doubt)
        if has_tracks:
            segments, tracks = finder.tracked()
    if turret and not turret.is_named and not has_turret:
        doubt = ""
        # On two axles, the same shape is more often a cab with a ladder or a boom.
        if not tracks and len(segments.wheels) <= 4:
            turret, doubt = None, "its top may be a turret. To make it turn, pass --turret"
        elif turret.is_cut_out or not tracks:
            doubt = "its top is taken for a turret. If it should not turn, pass --no-turret"
        if has_turret is None:
            doubts.append(doubt)
    gun, doubts = turret.gun if turret else None, list(filter(None, doubts))
    if turret is None or has_turret is False:
        return Rig(segments, tracks, None, gun, doubts)
    body = segments.body & ~turret.triangles
    return Rig(replace(segments, body=body), tracks, turret, gun, doubts)


def _guess_tracks(
    segments: Segmentation, coverage: float, turret: Turret | None
) -> tuple[bool, str]:
    """Whether it has tracks, and any doubt. `coverage` is how much of the wheelbase has belts."""
    if coverage >= FULL_COVERAGE:
        return True, ""
    layout, remedy = segments.layout, "To steer it like a tank, pass --tracks"
    widest_gap = np.diff(np.sort(layout.hubs @ layout.longitudinal)).max()
    if len(layout.wheels) >= 8 and widest_gap < _CLOSE_WHEELS * layout.wheels[0].radius:
        # Armored cars have up to eight wheels.
        if segments.mesh.hinted(_TRACK_WORDS).any() or (turret and len(layout.wheels) > 8):
            return True, "it looks tracked, but no belts were found. If it is not, pass --no-tracks"
        return False, f"its wheels are as close as a tank's, but no belts were found. {remedy}"
    if coverage > _PARTIAL_COVERAGE:
        return False, f"belts run under only some of its wheels. {remedy}"
    return False, ""
