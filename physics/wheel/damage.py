"""Damage from hard impacts."""

from physics.core.kernel import kernel
from physics.core.roles import Model, State
from physics.wheel.record import WheelRecord

DAMAGE_PER_THRESHOLD = 0.1  # an impact of twice the threshold does this much
MAX_DAMAGE_PER_TICK = 0.35  # so no single impact ruins a wheel


@kernel
def take_damage(model: Model[WheelRecord], state: State[WheelRecord], impact_force: float) -> None:
    limit = model.damage_threshold * model.load_rating
    if 0.0 < limit < impact_force:
        harm = min((impact_force / limit - 1.0) * DAMAGE_PER_THRESHOLD, MAX_DAMAGE_PER_TICK)
        state.damage = min(state.damage + harm, 1.0)
