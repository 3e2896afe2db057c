"""The test lab: maneuvers, an automatic driver, telemetry and suspension analysis."""

from physics.lab.autopilot import Autopilot
from physics.lab.batch import Run, sweep
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Channel
from physics.lab.driver import Driver
from physics.lab.line import Line
from physics.lab.parameters import Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, ManeuverError, Result, Trace, over_time
from physics.lab.rig import Rig
from physics.lab.site import Site
from physics.lab.suspension import Corner, analyze_suspension, tune_suspension
from physics.lab.trial import Trial, run

__all__ = [
    "Autopilot",
    "Bench",
    "Channel",
    "Chart",
    "Corner",
    "Driver",
    "Figure",
    "Findings",
    "Line",
    "ManeuverError",
    "Plan",
    "Recorder",
    "Result",
    "Rig",
    "Run",
    "Site",
    "Trace",
    "Trial",
    "Within",
    "analyze_suspension",
    "over_time",
    "run",
    "sweep",
    "tune_suspension",
]
