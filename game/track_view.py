"""One side's drawn track: the belt over the road wheels, the idler and the sprocket."""

import math

import numpy as np
from panda3d.core import NodePath

from game.render import looks
from models.vehicles.belt import Belt, Places
from physics import Vehicle


class TrackView:
    """`frame` is the preset's, in which `idler` and `sprocket` lie. `side` is left or right."""

    def __init__(
        self, vehicle: Vehicle, side: str, frame: NodePath, idler: NodePath, sprocket: NodePath
    ) -> None:
        wheels = vehicle.wheels[side == "right" :: 2]
        self._vehicle, self._frame, self._ends = vehicle, frame, (idler, sprocket)
        self._readings = f"{side}_distance", f"{side}_speed"
        self._hubs = [wheel.visual.rotating for wheel in wheels]
        self._radius, self._laid = wheels[0].wheel.radius, (0.0, self._places())
        self._belt = Belt(self._laid[1], idler.get_x(), self._radius, wheels[0].wheel.width)
        self._belt.node.reparent_to(frame)
        for node in (self._belt.node, *self._ends):
            node.hide(looks.MOVER_SHADOW)  # at the lowest quality, the hull's shadow does for them

    def update(self) -> None:
        run, speed = (getattr(self._vehicle.tracks, name) for name in self._readings)
        distance, places = run - speed * self._vehicle.simulation.visuals.lag, self._places()
        if distance == self._laid[0] and np.array_equal(places, self._laid[1]):
            return
        self._laid = distance, places
        self._belt.lay(places, distance)
        for end in self._ends:
            end.set_p(-math.degrees(distance / self._radius) % 360)

    def _places(self) -> Places:
        origin = self._frame.get_pos()
        idler, sprocket = (end.get_pos() for end in self._ends)
        points = [idler, *(hub.get_pos() - origin for hub in self._hubs), sprocket]
        return np.array([complex(point.y, point.z) for point in points])
