"""The one interface to the tire models. `files` is the library's array of coefficients."""

from typing import Any

from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, State
from physics.ground.soil import is_soil
from physics.ground.surfaces import Surface
from physics.tire import measured, simple, soil
from physics.tire.library import NO_FILE
from physics.tire.records import FrictionPreset, Samples, Slip, Tire


@kernel
def update_grip(
    tire: State[Tire],
    friction: Model[FrictionPreset],
    files: Any,
    surface: Model[Surface],
    index: int,
    scale: float,
) -> None:
    """Keeps `tire.grip` true for the surface at `index`, with the peaks times `scale`."""
    if index != tire.grip.surface or scale != tire.grip.scale:
        tire.grip.surface, tire.grip.scale = index, scale
        summarize(tire, friction, files, surface)


@shared_kernel
def summarize(
    tire: State[Tire], friction: Model[FrictionPreset], files: Any, surface: Model[Surface]
) -> None:
    tire.grip.rolling_resistance = surface.rolling_resistance
    tire.grip.is_soil = is_soil(surface.soil)
    if tire.grip.is_soil:
        soil.summarize(tire, friction, surface)
    elif friction.file_row == NO_FILE:
        simple.summarize(tire, friction, surface)
    else:
        measured.summarize(tire, friction, files[friction.file_row], surface)


@kernel
def read_tread(
    tire: State[Tire],
    friction: Model[FrictionPreset],
    files: Any,
    slip: Slip,
    samples: Samples,
    load: float,
    is_new_tick: bool,
) -> None:
    """Fills `tire.tread` for this slip, and a load of zero or more."""
    if tire.grip.is_soil:
        soil.read(tire, friction, slip, load)
    elif friction.file_row == NO_FILE:
        simple.read(tire, friction, slip, load, is_new_tick)
    else:
        measured.read(tire, friction, files[friction.file_row], slip, samples, load, is_new_tick)
