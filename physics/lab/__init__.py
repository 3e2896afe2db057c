"""The test lab: maneuvers, an automatic driver, telemetry and suspension analysis."""

from physics.lab.autopilot import Autopilot
from physics.lab.batch import Run, sweep
from physics.lab.channels import Channel
from physics.lab.driver import Driver
from physics.lab.line import Line
from physics.lab.recorder import Recorder
from physics.lab.result import ManeuverError, Result
from physics.lab.suspension import Corner, analyze_suspension, tune_suspension
from physics.lab.trial import Trial, run

__all__ = [
    "Autopilot",
    "Channel",
    "Corner",
    "Driver",
    "Line",
    "ManeuverError",
    "Recorder",
    "Result",
    "Run",
    "Trial",
    "analyze_suspension",
    "run",
    "sweep",
    "tune_suspension",
]
