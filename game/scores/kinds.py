"""The scores that there are, and how each is written and compared."""

from collections.abc import Callable
from dataclasses import dataclass

from drivekit.hud.lap_board import lap_time
from drivekit.level.level import CIRCUIT_AREA


@dataclass(frozen=True)
class Score:
    key: str  # in the file of bests
    title: str
    area: str
    written: Callable[[float], str]
    advice: str
    is_higher_better: bool = False

    def shown(self, value: float | None) -> str:
        return "–" if value is None else self.written(value)

    def beats(self, value: float, best: float | None) -> bool:
        return best is None or (value > best if self.is_higher_better else value < best)


SECONDS, METERS = "{:.2f} s".format, "{:.1f} m".format

SPRINT = Score("sprint", "0–100 km/h", "Drag strip", SECONDS, "Stop behind the red line, then go")
QUARTER_MILE = Score("quarter_mile", "Quarter mile", "Drag strip", SECONDS, SPRINT.advice)
BRAKING = Score("braking", "100–0 km/h", "Drag strip", METERS, "Brake to a stop from over 100 km/h")
JUMP = Score("jump", "Jump", "Jumps", METERS, "Take a ramp, and land on your wheels", True)
SKIDPAD = Score("skidpad", "Cornering", "Skidpad", "{:.3f} g".format, "Drive a full circle", True)
DRIFT = Score(
    "drift",
    "Drift",
    "Skidpad",
    "{:,.0f}".format,
    "Slide far and wide on the skidpad or the circuit, without a spin",
    True,
)
SLALOM = Score("slalom", "Slalom", "Slalom", SECONDS, "Weave from the gantry to the checkers")
PARKING = Score(
    "parking",
    "Trailer parking",
    "Trailer bay",
    SECONDS,
    "Tow a trailer over the blue line, and back it into a bay",
)
TRAIL = Score("trail", "Trail", "Off-road trail", lap_time, "Follow the trail to its finish")
LAP = Score("lap", "Lap", CIRCUIT_AREA, lap_time, "From the start line, with no short cut")

SCORES = {
    score.key: score
    for score in (SPRINT, QUARTER_MILE, BRAKING, SKIDPAD, DRIFT, SLALOM, JUMP, PARKING, TRAIL, LAP)
}
