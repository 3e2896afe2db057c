"""The layers, and what each of their colors means."""

from typing import NamedTuple


class LegendEntry(NamedTuple):
    name: str
    color: tuple[float, float, float]  # sRGB
    meaning: str


class Layer(NamedTuple):
    name: str
    title: str
    is_default: bool
    legend: tuple[LegendEntry, ...]


OUTLINE = LegendEntry("Outline", (0.95, 0.97, 1.0), "The tire's radius and width")
SPIN = LegendEntry("Spin", (0.55, 1.0, 0.8), "A spoke that turns with the wheel")
TRAVEL = LegendEntry("Travel", (1.0, 0.55, 0.1), "Where the hub can go; the bead is the hub")
REST = LegendEntry("Rest", (1.0, 0.9, 0.65), "Where the hub sits under its static load")
DEFLECTION = LegendEntry("Deflection", (0.85, 1.0, 0.45), "The tread that the ground presses flat")
CAST = LegendEntry("Cast", (0.6, 0.75, 1.0), "The space searched for ground, or the ray")
CONTACT = LegendEntry("Contact", (0.1, 0.95, 1.0), "Each contact point, with its normal")
FORCE_POINT = LegendEntry("Force point", (1.0, 0.3, 0.9), "Where friction acts on the body")
LOAD = LegendEntry("Suspension", (0.35, 0.68, 1.0), "The load; 1.5 wheel heights at rest")
LONGITUDINAL = LegendEntry("Longitudinal", (1.0, 0.95, 0.15), "Drive or braking, to that scale")
LATERAL = LegendEntry("Lateral", (1.0, 0.58, 0.75), "Cornering force, to that scale")
HELD = LegendEntry("Held", (0.15, 0.4, 1.0), "Static friction holds the body at rest")
GRIPPING = LegendEntry("Gripping", (0.15, 0.95, 0.25), "Short of the slip of peak grip")
SKIDDING = LegendEntry("Skidding", (1.0, 0.12, 0.08), "Past it")
ANTI_ROLL = LegendEntry("Anti-roll bar", (0.72, 0.55, 1.0), "Joins a pair; its arms show the twist")
CENTER_OF_MASS = LegendEntry("Center of mass", (1.0, 0.8, 0.2), "Of the body")
VELOCITY = LegendEntry("Velocity", (1.0, 1.0, 1.0), "Where it will be in 0.2 s")
STATIC_SHAPE = LegendEntry("Static", (0.1, 0.85, 0.75), "Collision shapes that stand still")
MOVABLE_SHAPE = LegendEntry("Movable", (0.75, 1.0, 0.2), "Those of dynamic and kinematic bodies")

LAYERS = (
    Layer("wheels", "Wheels", True, (OUTLINE, SPIN)),
    Layer("suspension", "Suspension", True, (TRAVEL, REST, DEFLECTION)),
    Layer("cast", "Cast", False, (CAST,)),
    Layer("contacts", "Contacts", True, (CONTACT,)),
    Layer("force_points", "Force points", True, (FORCE_POINT,)),
    Layer("forces", "Forces", True, (LOAD, LONGITUDINAL, LATERAL)),
    Layer("grip", "Grip", True, (HELD, GRIPPING, SKIDDING)),
    Layer("anti_roll", "Anti-roll pairs", True, (ANTI_ROLL,)),
    Layer("body", "Body", True, (CENTER_OF_MASS, VELOCITY)),
    Layer("collision", "Collision shapes", False, (STATIC_SHAPE, MOVABLE_SHAPE)),
)
