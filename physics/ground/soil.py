"""Soil: its settings, and the pressures with which it meets what sinks into it.

The equations are Bekker's, as in Wong, "Theory of Ground Vehicles", chapter 2.
"""

import math

from physics.core.fields import Number
from physics.core.kernel import kernel
from physics.core.records import Record
from physics.core.roles import SETTING, Model

MIN_MODULUS = 1.0  # a negative kc must not cancel kphi under a narrow tire


class Soil(Record):
    """Ground that yields. A pressure of `(kc / b + kphi) zⁿ` sinks a plate of width `b` by `z`."""

    n = Number(SETTING, "", "Exponent of sinkage.", 1, (0.05, 3))
    kc = Number(SETTING, "N/m^(n+1)", "Cohesive modulus of sinkage.", 0, (-1e8, 1e8))
    kphi = Number(SETTING, "N/m^(n+2)", "Frictional modulus of sinkage.", 0, (0, 1e10))
    cohesion = Number(SETTING, "Pa", "Shear strength under no pressure.", 0, (0, 1e6))
    friction_angle = Number(SETTING, "°", "Its tangent is strength per pressure.", 30, (0, 60))
    shear_modulus = Number(
        SETTING, "m", "Janosi's K: the shear that builds 63% of the strength.", 0.025, (1e-4, 1)
    )
    bulldozing = Number(SETTING, "", "Factor on the drag of soil that is pushed ahead.", 0, (0, 10))
    density = Number(SETTING, "kg/m³", "Of that soil.", 1600, (10, 5000))
    digging = Number(SETTING, "", "Depth dug per length of wheelspin.", 0.004, (0, 0.1))
    depth = Number(SETTING, "m", "Down to a firm layer.", math.inf, (0, math.inf))


@kernel
def is_soil(soil: Model[Soil]) -> bool:
    return soil.kphi > 0.0 or soil.kc > 0.0


@kernel
def pressure_at(soil: Model[Soil], width: float, sinkage: float) -> float:
    pressure: float = max(soil.kc / width + soil.kphi, MIN_MODULUS) * sinkage**soil.n
    return pressure


@kernel
def internal_friction(soil: Model[Soil]) -> float:
    return math.tan(math.radians(soil.friction_angle))


@kernel
def bulldozing_force(soil: Model[Soil], height: float, gravity: float) -> float:
    """Per width of a blade. It is Rankine's passive thrust, `γ h² N / 2 + 2 c h √N`."""
    tangent = internal_friction(soil)
    flow = tangent + math.sqrt(1.0 + tangent * tangent)  # √N = tan(45° + φ / 2)
    weight = 0.5 * soil.density * gravity * height * flow
    return soil.bulldozing * height * flow * (weight + 2.0 * soil.cohesion)
