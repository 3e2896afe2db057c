"""The workshop shows speeds over the road in the speedometer's unit. Files keep m/s."""

from drivekit.units import METERS_PER_SECOND


def shown_unit(name: str, unit: str, speed_unit: str) -> tuple[str, float]:
    """The unit in which a setting, reading or figure is shown, and the factor that gives it."""
    is_road_speed = unit == "m/s" and not name.endswith("spring.velocity")
    return (speed_unit, 1 / METERS_PER_SECOND[speed_unit]) if is_road_speed else (unit, 1.0)
