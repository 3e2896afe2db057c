"""The test lab: maneuvers, an automatic driver, telemetry and suspension analysis."""

from physics.lab.autopilot import Autopilot
from physics.lab.channels import Channel
from physics.lab.driver import Driver
from physics.lab.line import Line
from physics.lab.recorder import Recorder
from physics.lab.suspension import Corner, analyze_suspension, tune_suspension

__all__ = [
    "Autopilot",
    "Channel",
    "Corner",
    "Driver",
    "Line",
    "Recorder",
    "analyze_suspension",
    "tune_suspension",
]
