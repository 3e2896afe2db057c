"""Estimates from a tire's summary, which hold for any model."""

import math

from physics.core.tolerances import TINY
from physics.tire.records import GripSummary

LATEST_SLIP = 4.5  # times peak over stiffness; a tire with no peak would take endless slip


def slip_for(grip: GripSummary, coefficient: float) -> float:
    """The slip that gives this force per load, on the way up to the peak.

    It inverts the rational curve with the same slope and peak, `u / (1 + (1 - 2/p) u + (u/p)²)`.
    Slip `u` and its value `p` at the peak are in units of peak grip over stiffness.
    """
    unit, share = grip.peak / (grip.stiffness + TINY), min(coefficient / (grip.peak + TINY), 1.0)
    per_peak = unit / grip.peak_slip
    middle = 0.5 * (1.0 - share) + share * per_peak
    root = math.sqrt(max(middle * middle - (share * per_peak) ** 2, 0.0))
    return unit * min(share / (middle + root + TINY), LATEST_SLIP)
