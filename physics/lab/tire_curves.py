"""Any tire's steady forces at several loads, from the same model that its wheel runs on."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from physics.core.records import Part, Record
from physics.core.roles import SCRATCH_TABLE
from physics.core.views import copy_of, formula_view
from physics.ground.soil import is_soil
from physics.ground.surfaces import Surface
from physics.lab.channels import Floats
from physics.model.tires import file_of
from physics.tire import measured, simple, soil
from physics.tire.friction import aligning_torque
from physics.tire.records import Samples, Slip
from physics.tire.slip import tread_slip
from physics.wheel.fields import WheelFields
from physics.wheel.record import WheelRecord

LOADS = (0.5, 1.0, 1.5)  # times the static load
SPEED = 20.0  # m/s


class TireCurves(NamedTuple):
    """A row for each load, and a column for each slip. Signs are those of a wheel's readings."""

    loads: Floats  # N
    longitudinal_force: Floats
    lateral_force: Floats
    aligning_torque: Floats


def _plain(record: Record) -> Any:
    """A copy of its fields as ordinary attributes, which Python reads ten times as fast."""
    values = {}
    for name, field in record._layout.fields.items():
        if isinstance(field, Part):
            values[name] = _plain(field.load(record))
        elif field.dtype is not None:
            values[name] = field.default if field.table == SCRATCH_TABLE else field.load(record)
    return SimpleNamespace(**values)


def _reader(
    record: WheelRecord, tire: Any, surface: Surface, slip: Slip
) -> Callable[[float], None]:
    """Fits the tire's model to a surface. Returns what reads that model at `slip` and a load."""
    friction, file, samples = _plain(record.friction), file_of(record), _plain(Samples())
    if is_soil(surface.soil):
        soil.summarize(tire, friction, surface)
        return lambda load: soil.read(tire, friction, slip, load)
    if file:
        coefficients = file.coefficients
        measured.summarize(tire, friction, coefficients, surface)
        return lambda load: measured.read(tire, friction, coefficients, slip, samples, load, True)
    simple.summarize(tire, friction, surface)
    return lambda load: simple.read(tire, friction, slip, load, True)


def tire_curves(
    wheel: WheelFields,
    slip_ratios: Floats | float = 0.0,
    slip_angles: Floats | float = 0.0,
    surface: Surface | None = None,
) -> TireCurves:
    """For an upright wheel that has been fitted to a body. Angles are in degrees."""
    record = formula_view(copy_of(WheelRecord, wheel))
    tire, slip = _plain(record.tire), _plain(Slip())
    tire.grip.scale, tire.longitudinal_speed = 1.0, SPEED
    read = _reader(record, tire, surface or Surface(), slip)
    tread, loads, found = tire.tread, record.static_load * np.array(LOADS), []
    for ratio, angle in np.broadcast(slip_ratios, slip_angles):
        along = tire.longitudinal_sliding = SPEED * float(ratio)
        across = tire.lateral_sliding = SPEED * math.tan(math.radians(angle))
        tread_slip(slip, tire, 0.0)
        for load in loads.tolist():
            read(load)
            forward = tread.longitudinal.rate * along + tread.longitudinal.offset
            sideways = tread.lateral.rate * across + tread.lateral.offset
            found.append((forward, sideways, -aligning_torque(tread, sideways)))
    return TireCurves(loads, *np.reshape(found, (-1, len(loads), 3)).T.copy())
