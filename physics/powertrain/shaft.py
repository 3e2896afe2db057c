"""A shaft: the spin of a wheel or a belt, as one unknown of the drivetrain's solve.

Each thing that resists it is a bounded impulse toward a speed. Brakes aim at zero, and so lock and
hold exactly. ABS aims the same brake at the speed of best slip instead, and TCS aims from above.
"""

from collections.abc import Sequence

from physics.core.fields import Flag, Number
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.vectors import clamp


class Shaft(Struct):
    """Speeds are in rad/s, and impulses in N·m·s."""

    speed = Number()
    last_speed = Number()  # when the substep began
    free_speed = Number()  # with only the tire and the wheel's own motor acting
    inverse_inertia = Number()  # with the tire's stiffness over one substep
    drive_share = Number()  # of the gearbox's torque
    drag_limit = Number()  # of brakes and rolling resistance
    drag_impulse = Number()
    assist_target = Number()  # of ABS or TCS
    assist_min = Number()
    assist_max = Number()
    assist_impulse = Number()
    is_braking = Flag()  # whether the assist is ABS


Shafts = Sequence[Shaft]


@kernel
def warm_start(shaft: Shaft) -> None:
    """Applies the last substep's impulses, which are nearly always this one's too."""
    shaft.drag_impulse = clamp(shaft.drag_impulse, -shaft.drag_limit, shaft.drag_limit)
    shaft.assist_impulse = clamp(shaft.assist_impulse, shaft.assist_min, shaft.assist_max)
    shaft.speed += (shaft.drag_impulse + shaft.assist_impulse) * shaft.inverse_inertia


@kernel
def solve_resistance(shaft: Shaft) -> float:
    """Corrects the resisting impulses, and returns how much that changed the speed."""
    before, inertia = shaft.speed, 1.0 / shaft.inverse_inertia
    if shaft.assist_min < shaft.assist_max:
        wanted = shaft.assist_impulse + (shaft.assist_target - shaft.speed) * inertia
        impulse = clamp(wanted, shaft.assist_min, shaft.assist_max)
        shaft.speed += (impulse - shaft.assist_impulse) * shaft.inverse_inertia
        shaft.assist_impulse = impulse
    impulse = clamp(shaft.drag_impulse - shaft.speed * inertia, -shaft.drag_limit, shaft.drag_limit)
    shaft.speed += (impulse - shaft.drag_impulse) * shaft.inverse_inertia
    shaft.drag_impulse = impulse
    change: float = shaft.speed - before
    return abs(change)


@kernel
def drive_impulse(shaft: Shaft) -> float:
    """What changed the speed, other than the tire and the brakes, was the powertrain."""
    impulse = (shaft.speed - shaft.free_speed) / shaft.inverse_inertia
    return impulse - shaft.drag_impulse - shaft.assist_impulse
