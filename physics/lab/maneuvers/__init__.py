"""The maneuvers. Each plans its one recorded run, after any rehearsals that it needs."""

from collections.abc import Callable

from physics.lab.bench import Bench, Plan
from physics.lab.maneuvers import bumps, cones, skidpad, slopes, step_steer, straight, tire

PLANNERS: dict[str, Callable[[Bench], Plan]] = {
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
}
