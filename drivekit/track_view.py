"""One side's drawn track: the belt over the road wheels, and the rollers that it spins."""

import math
from collections.abc import Mapping

import numpy as np
from panda3d.core import NodePath

from drivekit.render import looks
from models.vehicles.belt import Belt, Places, TrackParts
from physics import Vehicle


class TrackView:
    """`frame` is the preset's. `moving` has the vehicle's moving parts in it, by name."""

    def __init__(
        self, vehicle: Vehicle, track: TrackParts, frame: NodePath, moving: Mapping[str, NodePath]
    ) -> None:
        self._vehicle, self._frame = vehicle, frame
        self._readings = f"{track.side}_distance", f"{track.side}_speed"
        self._hubs = [wheel.visual.rotating for wheel in vehicle.wheels[track.side == "right" :: 2]]
        self._rollers = [(moving[name], radius) for name, radius in track.rollers.items()]
        self._laid = 0.0, self._places()
        self._belt = Belt(track.belt, self._laid[1]) if track.belt else None
        if self._belt:
            self._belt.node.reparent_to(frame)
            looks.set_look(self._belt.node, looks.Look.COARSE)
            self._belt.node.hide(looks.MOVER_SHADOW)
        for roller, _ in self._rollers:
            roller.hide(looks.MOVER_SHADOW)  # at the lowest quality, the hull's shadow does

    def update(self) -> None:
        run, speed = (getattr(self._vehicle.tracks, name) for name in self._readings)
        distance, places = run - speed * self._vehicle.simulation.visuals.lag, self._places()
        if distance == self._laid[0] and np.array_equal(places, self._laid[1]):
            return
        self._laid = distance, places
        if self._belt:
            self._belt.lay(places, distance)
        for roller, radius in self._rollers:
            roller.set_p(-math.degrees(distance / radius) % 360)

    def _places(self) -> Places:
        origin = self._frame.get_pos()
        points = (hub.get_pos() - origin for hub in self._hubs)
        return np.array([complex(point.y, point.z) for point in points])
