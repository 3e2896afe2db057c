"""The names that `physics` exports."""

from physics.blueprint import Blueprint
from physics.controller import WheelController, WheelHit
from physics.core.errors import InputError
from physics.core.records import RemovedError
from physics.fleet import Fleet
from physics.ground.surfaces import Surface
from physics.group import WheelControllerGroup
from physics.rewind import Rewind
from physics.scene.gizmos import Gizmos
from physics.scene.skid_marks import SkidMarks
from physics.scenery import Scenery
from physics.simulation import Simulation
from physics.snapshot import Snapshot
from physics.surfaces import load_surface
from physics.vehicle import Vehicle
from physics.warmup import warm_up
from physics.wheel.parts import (
    BumpStop,
    Damper,
    FrictionPreset,
    Pacejka,
    Spring,
    StabilityControl,
    Wheel,
)

__all__ = [
    "Blueprint",
    "BumpStop",
    "Damper",
    "Fleet",
    "FrictionPreset",
    "Gizmos",
    "InputError",
    "Pacejka",
    "RemovedError",
    "Rewind",
    "Scenery",
    "Simulation",
    "SkidMarks",
    "Snapshot",
    "Spring",
    "StabilityControl",
    "Surface",
    "Vehicle",
    "Wheel",
    "WheelController",
    "WheelControllerGroup",
    "WheelHit",
    "load_surface",
    "warm_up",
]
