"""The one interface to the tire models."""

from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, State
from physics.ground.surfaces import Surface
from physics.tire import simple
from physics.tire.records import FrictionPreset, Slip, Tire


@kernel
def update_grip(
    tire: State[Tire],
    friction: Model[FrictionPreset],
    surface: Model[Surface],
    index: int,
    scale: float,
) -> None:
    """Keeps `tire.grip` true for the surface at `index`, with the peaks times `scale`."""
    if index != tire.grip.surface or scale != tire.grip.scale:
        tire.grip.surface, tire.grip.scale = index, scale
        _summarize(tire, friction, surface)


@shared_kernel
def _summarize(tire: State[Tire], friction: Model[FrictionPreset], surface: Model[Surface]) -> None:
    tire.grip.rolling_resistance = surface.rolling_resistance
    simple.summarize(tire, friction, surface)


@kernel
def read_tread(tire: State[Tire], friction: Model[FrictionPreset], slip: Slip, load: float) -> None:
    """Fills `tire.tread` for this slip, and a load of zero or more."""
    simple.read(tire, friction, slip, load)
