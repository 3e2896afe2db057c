"""The names that `physics` exports."""

from physics.batch import Batch
from physics.blueprint import Blueprint
from physics.bullet.collisions import Collision
from physics.controller import WheelController, WheelHit
from physics.core.descriptor import RemovedError
from physics.core.errors import InputError
from physics.fleet import Fleet
from physics.ground.soil import Soil
from physics.ground.surfaces import Surface
from physics.group import WheelControllerGroup
from physics.playback import Playback
from physics.rewind import Rewind
from physics.ruts import Ruts, RutTiles
from physics.scene.gizmos import Gizmos
from physics.scene.gizmos.gizmos import pick
from physics.scene.skid_marks import SkidMarks
from physics.scenery import Scenery
from physics.shipping import build_kernels, use_kernels
from physics.simulation import Simulation
from physics.snapshot import Snapshot
from physics.surface_map import SurfaceMap
from physics.surfaces import load_surface
from physics.tire.magic_formula import MagicFormula
from physics.tire.pacejka import Pacejka
from physics.tire.records import FrictionPreset
from physics.vehicle import Vehicle, VehicleState
from physics.visuals.visuals import Visuals
from physics.warmup import warm_up
from physics.wheel.parts import (
    BumpStop,
    Damper,
    Spring,
    StabilityControl,
    Wheel,
)

Visuals.on_show_gizmos = pick

__all__ = [
    "Batch",
    "Blueprint",
    "BumpStop",
    "Collision",
    "Damper",
    "Fleet",
    "FrictionPreset",
    "Gizmos",
    "InputError",
    "MagicFormula",
    "Pacejka",
    "Playback",
    "RemovedError",
    "Rewind",
    "RutTiles",
    "Ruts",
    "Scenery",
    "Simulation",
    "SkidMarks",
    "Snapshot",
    "Soil",
    "Spring",
    "StabilityControl",
    "Surface",
    "SurfaceMap",
    "Vehicle",
    "VehicleState",
    "Wheel",
    "WheelController",
    "WheelControllerGroup",
    "WheelHit",
    "build_kernels",
    "load_surface",
    "use_kernels",
    "warm_up",
]
