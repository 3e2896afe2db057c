"""Spring, bump stops and damper, on a hub with no mass: what the strut gives, the ground takes."""

from physics.chassis.record import Chassis
from physics.core.curves import sample
from physics.core.kernel import kernel
from physics.core.vectors import TINY, clamp, dot
from physics.wheel.contact import MAX_SQUASH, MIN_COSINE
from physics.wheel.record import NOT_OVERRIDDEN, WheelRecord

CONTACT_SLOP = 0.004  # of the radius: a loaded tire follows ground this much past its reach
SWALLOWED_SPEED = 1.5  # m/s; a sharp edge can drive the damper no faster, as the tire gives
DAMPER_SHARE = 0.9  # of the mass that a wheel may count on, per substep: more would overshoot
BAR_SHARE = 0.25  # of that, for an anti-roll bar's damping, which acts at both its ends
MAX_HYSTERESIS = 3.0  # times a bump stop's force at a standstill
LEAST_COMPRESSION = 1e-6  # keeps the secant rate defined at full droop
SUNK = 1.5 * MAX_SQUASH  # of the radius: well past where the rim hits


@kernel
def choose_rates(wheel: WheelRecord) -> None:
    """Picks this tick's travel, spring and damper: the overrides, or else the settings."""
    spring, damper = wheel.spring, wheel.damper
    has_rate = wheel.next_spring_rate != NOT_OVERRIDDEN
    has_damper = wheel.next_damper_rate != NOT_OVERRIDDEN
    has_travel = wheel.next_travel != NOT_OVERRIDDEN
    wheel.is_overridden = has_rate or has_damper or has_travel
    usual_rate = spring.max_force / spring.max_length
    wheel.last_runtime_spring_rate = wheel.next_spring_rate if has_rate else usual_rate
    wheel.last_runtime_damper_rate = wheel.next_damper_rate if has_damper else damper.bump_rate
    wheel.rebound_rate_in_use = wheel.next_damper_rate if has_damper else damper.rebound_rate
    wheel.last_runtime_suspension_travel = wheel.next_travel if has_travel else spring.max_length


@kernel
def report_spring_rate(wheel: WheelRecord, max_stiffness: float) -> None:
    """The secant rate: times the deflection, it is the force that compressing the spring added."""
    curve, travel = wheel.spring.force_curve, wheel.last_runtime_suspension_travel
    compression = max(1.0 - wheel.spring.length / travel, LEAST_COMPRESSION)
    slope = (sample(curve, compression) - sample(curve, 0.0)) / compression
    wheel.effective_spring_rate = min(wheel.last_runtime_spring_rate, max_stiffness) * slope


@kernel
def drop_overrides(wheel: WheelRecord) -> None:
    wheel.next_spring_rate = wheel.next_damper_rate = wheel.next_travel = NOT_OVERRIDDEN
    wheel.runtime_extra_downforce = 0.0


@kernel
def _elastic_force(wheel: WheelRecord, max_stiffness: float) -> tuple[float, float]:
    """Spring and stops, and their stiffness here. Neither is stiffer than the tick can carry."""
    travel, stop = wheel.last_runtime_suspension_travel, wheel.bump_stop
    # Past the rim nothing is elastic. Such a wheel is wedged or misplaced, and is eased out.
    is_sunk = wheel.ground_length < -SUNK * wheel.wheel.radius
    squeeze = travel * (1.0 - stop.compression_range) if is_sunk else travel - wheel.ground_length
    compression = squeeze / travel
    stiffness = min(wheel.last_runtime_spring_rate, max_stiffness)
    force = (
        stiffness * travel * sample(wheel.spring.force_curve, compression) + wheel.spring.preload
    )
    if compression > 1.0 - stop.compression_range:
        depth = (compression - 1.0) / stop.compression_range + 1.0
        most = max_stiffness * stop.compression_range * travel
        hysteresis = clamp(1.0 - stop.damping * wheel.spring.velocity, 0.0, MAX_HYSTERESIS)
        rubber = min(stop.compression_force * depth, most) * depth * hysteresis
        force += rubber
        stiffness += 2.0 * rubber / (depth * stop.compression_range * travel + TINY)
    elif stop.extension_force > 0.0 and compression < stop.extension_range:
        depth = 1.0 - compression / stop.extension_range
        span = stop.extension_range * travel
        pull = min(stop.extension_force, 0.5 * max_stiffness * span)
        force -= pull * depth * depth
        stiffness += 2.0 * pull / span
    return force, stiffness


@kernel
def _damped_speed(wheel: WheelRecord) -> float:
    """The hub's speed as the damper feels it."""
    speed = wheel.spring.velocity
    if wheel.patch.is_edge and wheel.use_contact_modification:
        return max(speed, min(dot(wheel.patch.velocity, wheel.up), 0.0) - SWALLOWED_SPEED)
    return speed


@kernel
def _carry(group: Chassis, wheel: WheelRecord, force: float, rate: float, step: float) -> None:
    """Sets the load from the strut's force at a standstill and its damper rate."""
    patch = wheel.patch
    # The strut's balance is load * cosine + friction along it = its force.
    slant = max(patch.cosine + patch.lift_ratio, MIN_COSINE)
    most = DAMPER_SHARE * group.strut_mass * patch.cosine * slant / step
    bar_rate = min(wheel.coupled_damping, BAR_SHARE * most)
    speed = _damped_speed(wheel)
    bar_force = wheel.coupled_force + bar_rate * (wheel.coupled_velocity - speed)
    wheel.damper.force = -min(rate, most - 2.0 * bar_rate) * speed
    total = force + wheel.damper.force + bar_force
    if wheel.max_suspension_force_scale > 0.0:
        spring = wheel.last_runtime_spring_rate * wheel.last_runtime_suspension_travel
        capacity = spring + wheel.bump_stop.compression_force + max(wheel.spring.preload, 0.0)
        total = min(total, capacity * wheel.max_suspension_force_scale)
    wheel.axle_load_transfer = bar_force + wheel.link_force
    load = (total + wheel.link_force) / slant
    if patch.mobility > 0.0:
        # Implicit in the ground's own speed: any load beyond the last makes it give way.
        giving = (rate + wheel.last_runtime_spring_rate * step) * patch.mobility * step
        giving /= patch.cosine * slant
        load = min((load + giving * patch.loose_load) / (1.0 + giving), patch.most_load)
    wheel.load = max(load, 0.0)
    wheel.impact_force = max(wheel.impact_force, wheel.load)


@kernel
def suspend(group: Chassis, wheel: WheelRecord, step: float) -> None:
    """Finds the load, and how far the strut could push the hub in the next substep."""
    spring = wheel.spring
    spring.force, stiffness = _elastic_force(wheel, group.max_stiffness)
    force = spring.force + wheel.coupled_force
    rate = wheel.rebound_rate_in_use if force > 0.0 else wheel.last_runtime_damper_rate
    # With no ground, the hub moves at the speed at which the damper takes all the force.
    resistance = rate + wheel.coupled_damping + (stiffness + wheel.coupled_stiffness) * step
    free_speed = (force + wheel.coupled_damping * wheel.coupled_velocity) / (resistance + TINY)
    free_length = spring.length + free_speed * step
    wheel.free_length = clamp(free_length, 0.0, wheel.last_runtime_suspension_travel)
    wheel.reach = wheel.free_length
    if wheel.is_grounded:
        wheel.reach += CONTACT_SLOP * wheel.wheel.radius if force > 0.0 else 0.0
        is_extending = spring.velocity > 0.0
        rate = wheel.rebound_rate_in_use if is_extending else wheel.last_runtime_damper_rate
        _carry(group, wheel, spring.force, rate, step)
    else:
        spring.velocity = (wheel.free_length - spring.length) / step
        wheel.load = wheel.damper.force = wheel.axle_load_transfer = 0.0
