"""Damage from hard blows."""

from physics.core.kernel import kernel
from physics.wheel.record import WheelRecord

DAMAGE_PER_THRESHOLD = 0.1  # a blow of twice the threshold does this much
MAX_DAMAGE_PER_TICK = 0.35  # so no single blow ruins a wheel


@kernel
def take_damage(wheel: WheelRecord) -> None:
    limit = wheel.damage_threshold * wheel.load_rating
    if 0.0 < limit < wheel.impact_force:
        harm = min((wheel.impact_force / limit - 1.0) * DAMAGE_PER_THRESHOLD, MAX_DAMAGE_PER_TICK)
        wheel.damage = min(wheel.damage + harm, 1.0)
