"""The courses of cones: `slalom` and `lane-change`."""

from functools import partial
from typing import Annotated

import numpy as np

from physics.lab.bench import Bench, Plan
from physics.lab.course import Attempt, Course, Gate, attempt, fastest_clean, footprint
from physics.lab.measures import at_first, elapsed
from physics.lab.parameters import Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, Trace, over_time
from physics.lab.rig import Rig, Script
from physics.lab.site import Site

SPACING, SPACING_BY_LENGTH = 18.0, 2.5  # m, or this many lengths of a long vehicle
CONE_RADIUS = 0.15  # m
SECTIONS = (12.0, 13.5, 11.0, 12.5, 12.0)  # m, of ISO 3888-2: gate, gap, gate, gap, gate
LIFT_OFF = 2.0  # m into the first gate, where the standard releases the throttle
CONES_PER_SIDE = 5


def plan_slalom(
    bench: Bench,
    spacing: Annotated[float | None, Within(5, 100, "m")] = None,
    cones: Annotated[int, Within(3, 20)] = 6,
) -> Plan:
    bench.need_steering()
    rear, front = bench.extent
    spacing = spacing or max(SPACING, float(round(SPACING_BY_LENGTH * (front - rear))))
    places = spacing * np.arange(cones)
    sides = [(CONE_RADIUS, np.inf), (-np.inf, -CONE_RADIUS)]
    gates = [Gate(y - CONE_RADIUS, y + CONE_RADIUS, *sides[n % 2]) for n, y in enumerate(places)]
    course = Course(bench, gates, np.column_stack([np.zeros(cones), places]), spacing)
    return _plan(course, fastest_clean(bench, course), spacing)


def plan_lane_change(bench: Bench, offset: Annotated[float, Within(0, 5, "m")] = 1.0) -> Plan:
    """To the left and back, with `offset` between the first gate and the second.

    The last gate's right edge is in line with the first one's.
    """
    bench.need_steering()
    width = max(float(np.ptp(footprint(each)[:, 0])) for each in bench.blueprint.train)
    first, second, third = 1.1 * width + 0.25, width + 1, max(3.0, 1.3 * width + 0.25)
    ends, near = np.cumsum((0, *SECTIONS)).tolist(), -first / 2 - offset
    gates = [
        Gate(ends[0], ends[1], -first / 2, first / 2),
        Gate(ends[2], ends[3], near - second, near),
        Gate(ends[4], ends[5], first / 2 - third, first / 2),
    ]
    cones = [
        (x, y)
        for gate in gates
        for x in (gate.left - CONE_RADIUS, gate.right + CONE_RADIUS)
        for y in np.linspace(gate.start, gate.end, CONES_PER_SIDE)
    ]
    course = Course(bench, gates, np.array(cones), lead=0.0, lift_off=LIFT_OFF)
    return _plan(course, fastest_clean(bench, course), None)


def _plan(course: Course, best: Attempt, spacing: float | None) -> Plan:
    def script(rig: Rig) -> Script[Findings]:
        yield from rig.launch(best.speed)
        recorder = rig.record()
        yield from attempt(course, best, rig)
        return _judge(course, best, recorder, spacing)

    return Plan(Site(cones=course.cones + np.array([0, course.start(best.speed)])), script)


def _judge(course: Course, best: Attempt, recorder: Recorder, spacing: float | None) -> Findings:
    along, speed = recorder["y"] - course.start(best.speed), recorder["speed"]
    start, end = course.gates[0].start, course.gates[-1].end
    entered, left = (partial(at_first, along, place) for place in (start, end))
    time = (left(elapsed(recorder)) or 0.0) - (entered(elapsed(recorder)) or 0.0)
    if spacing:
        figures = [
            Figure("max_speed", (end - start) / time, "m/s", "Highest clean speed"),
            Figure("cone_spacing", spacing, "m", "Between cones"),
        ]
    else:
        figures = [
            Figure("max_speed", entered(speed), "m/s", "Highest clean entry speed"),
            Figure("exit_speed", left(speed), "m/s", "Exit speed"),
        ]
    figures += [
        Figure("course_time", time, "s", "Time through the cones"),
        Figure("peak_lateral_g", np.abs(recorder["lateral_g"]).max(), "g", "Peak cornering"),
        Figure("peak_roll", np.abs(recorder["roll"]).max(), "°", "Peak roll"),
        Figure("peak_body_slip", np.abs(recorder["body_slip"]).max(), "°", "Peak body slip"),
    ]
    path = [Trace("", "along", "leftward")]
    charts = [
        Chart("Along the course", "To the left", path, marks=course.cones[:, ::-1] * (1, -1)),
        over_time("Lateral acceleration", "lateral_g"),
        over_time("Steer control", "controls.steer"),
        over_time("Speed", "speed"),
    ]
    return Findings(figures, charts, {"along": (along, "m"), "leftward": (-recorder["x"], "m")})
