"""The test lab's maneuvers by name. They stand here so that listing them loads no physics."""

import inspect
from collections.abc import Callable
from typing import Any

from physics.core.errors import InputError, check_kind, nearest

MANEUVERS = {
    "acceleration": "Full throttle from rest: 0-100 km/h, quarter mile and top speed.",
    "braking": "A full stop from 100 km/h, or from top speed if that is lower.",
    "skidpad": "Ever faster around a circle: the cornering limit and the understeer gradient.",
    "step-steer": "A sudden, steady steer at 80 km/h: how quickly and cleanly it turns in.",
    "slalom": "The highest clean speed through a row of cones.",
    "lane-change": "The highest clean entry speed in the ISO 3888-2 double lane change.",
    "slope-hold": "The steepest slopes that the brakes and the handbrake hold, and the creep.",
    "climb": "The steepest slope that it climbs from rest.",
    "curb": "The jolt of a curb at 10 km/h, and the tallest step that it crawls up.",
    "drop": "A fall onto its wheels: peak load, travel used and settling time.",
    "tire": "Force over slip, measured on the running wheels.",
    "sine-dwell": "Ever harder swerves at 80 km/h: whether it straightens with the steering.",
    "fishhook": "A hard steer one way and then the other: whether it lifts a side or rolls over.",
    "frequency-response": "A swept sine of steer: the gain and lag of yaw rate and cornering.",
    "ride": "An uneven road, by ISO 8608 class or from a CSV file: comfort and road holding.",
    "split-braking": "A stop with ice under the left wheels: how far it turns.",
    "trailer-sway": "A pulse of steer while towing: how quickly the trailer's swing dies away.",
    "drawbar": "The pull that is left for towing, over wheel slip. It is meant for soil.",
    "replay": "The controls in a CSV file, with the result plotted over what the file logged.",
}


def is_planner(function: Callable[..., Any]) -> bool:
    """Whether a maneuver's function returns a plan, instead of being the script itself."""
    return list(inspect.signature(function).parameters)[:1] == ["bench"]


def find_maneuver(name: str) -> str:
    """A maneuver's own name, from any letter case and with spaces or underscores for hyphens."""
    check_kind("A maneuver's name", name, str)
    key = "-".join(name.casefold().replace("_", " ").split())
    if key not in MANEUVERS:
        raise InputError(f"There is no maneuver named '{name}'. {nearest(name, MANEUVERS)}")
    return key
