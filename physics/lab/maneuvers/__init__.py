"""The maneuvers. Each plans its one recorded run, after any rehearsals that it needs."""

from collections.abc import Callable

from physics.lab.bench import Plan
from physics.lab.maneuvers import (
    bumps,
    cones,
    drawbar,
    frequency_response,
    replay,
    ride,
    skidpad,
    slopes,
    split_braking,
    stability,
    step_steer,
    straight,
    tire,
    trailer_sway,
)

PLANNERS: dict[str, Callable[..., Plan]] = {
    "acceleration": straight.plan_acceleration,
    "braking": straight.plan_braking,
    "skidpad": skidpad.plan_skidpad,
    "step-steer": step_steer.plan_step_steer,
    "slalom": cones.plan_slalom,
    "lane-change": cones.plan_lane_change,
    "slope-hold": slopes.plan_slope_hold,
    "climb": slopes.plan_climb,
    "curb": bumps.plan_curb,
    "drop": bumps.plan_drop,
    "tire": tire.plan_tire,
    "sine-dwell": stability.plan_sine_dwell,
    "fishhook": stability.plan_fishhook,
    "frequency-response": frequency_response.plan_frequency_response,
    "ride": ride.plan_ride,
    "split-braking": split_braking.plan_split_braking,
    "trailer-sway": trailer_sway.plan_trailer_sway,
    "drawbar": drawbar.plan_drawbar,
    "replay": replay.plan_replay,
}
