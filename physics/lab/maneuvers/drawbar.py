"""`drawbar`: the pull left for towing, as the driven wheels are forced to slip ever more."""

from functools import partial
from typing import Annotated

import numpy as np
from panda3d.core import Vec3

from physics.controller import WheelController, record_of
from physics.core.units import GRAVITY
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats
from physics.lab.measures import end_wheels, smoothed
from physics.lab.parameters import Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, Trace
from physics.lab.rig import CHANNELS, Rig, Script
from physics.lab.site import Site
from physics.wheel.parts import Wheel

MAX_SLIP, USUAL_SLIP = 0.8, 0.2  # off-road tests quote the pull at the second
LEAD_IN, SWEEP_TIME, SMOOTHING = 3.0, 12.0, 0.1  # s, besides the time to roll the vehicle's length
LEAST_POWER = 0.05  # of the sweep's greatest thrust; with less, an efficiency is only noise


def plan_drawbar(bench: Bench, speed: Annotated[float, Within(0.1, 20, "m/s")] = 2.0) -> Plan:
    bench.need_engine()
    bench.blueprint = bench.blueprint.with_values({"rider": None, "esc": None, "arcade": None})
    rear, front = bench.extent
    return Plan(Site(), partial(_sweep, speed, LEAD_IN + (front - rear) / speed))


def _torque_taken(wheel: WheelController) -> float:
    return wheel.counter_torque + wheel.effective_rolling_resistance_torque


def _sweep(speed: float, lead_in: float, rig: Rig) -> Script[Findings]:
    """The vehicle is held level and at a steady speed. The pull is the momentum that this takes."""
    dt, nodes = rig.simulation.dt, [vehicle.body.node() for vehicle in rig.vehicle.train]
    driven = [wheel for wheel in rig.vehicle.wheels if record_of(wheel).is_driven]
    for node in nodes:
        node.linear_factor, node.angular_factor = Vec3(0, 1, 1), Vec3(0, 0, 0)
    for wheel in driven:  # so much inertia that a tick does not change the spin
        wheel.update(unsprung_mass=wheel.unsprung_mass, wheel={"mass": Wheel.mass.within[1]})
    rig.controls.update(neutral=True, handbrake=0.0)

    def run(slip: float) -> Script[tuple[float, float]]:
        for node in nodes:
            node.linear_velocity = Vec3(0, speed, node.linear_velocity.z)
        for wheel in driven:
            wheel.angular_velocity = speed / (1 - slip) / wheel.wheel.radius
            wheel.motor_torque = _torque_taken(wheel)
        yield
        pull = sum(node.mass * (node.linear_velocity.y - speed) for node in nodes) / dt
        return pull, sum(_torque_taken(wheel) / wheel.wheel.radius for wheel in driven)

    slips, forces = MAX_SLIP * np.linspace(0, 1, round(SWEEP_TIME / dt)) ** 2, []
    for _ in range(round(lead_in / dt)):
        yield from run(0.0)
    for slip in slips.tolist():
        forces.append((yield from run(slip)))
        if len(forces) == 1:
            recorder = rig.record((*CHANNELS, "*.sinkage"))
    pull, thrust = (smoothed(each, round(SMOOTHING / dt)) for each in np.transpose(forces))
    return _judge(recorder, slips, pull, thrust, GRAVITY * sum(node.mass for node in nodes))


def _judge(
    recorder: Recorder, slips: Floats, pull: Floats, thrust: Floats, weight: float
) -> Findings:
    """Thrust is the driven wheels' torque over their radius. Efficiency is a ratio of powers."""
    efficiency = np.maximum(pull, 0) * (1 - slips) / np.maximum(thrust, LEAST_POWER * thrust.max())
    ends = end_wheels(recorder, "sinkage")
    sinkage = np.max([recorder[name] for name in ends], axis=0)
    figures = [
        Figure("max_pull", pull.max(), "N", "Greatest pull"),
        Figure("max_pull_per_weight", pull.max() / weight, "", "The same, over the weight"),
        Figure("slip_at_max_pull", slips[pull.argmax()], "", "Slip at that pull"),
        Figure("pull_at_20_percent", np.interp(USUAL_SLIP, slips, pull), "N", "Pull at 20% slip"),
        Figure("motion_resistance", thrust[0] - pull[0], "N", "Resistance with no slip"),
        Figure("peak_efficiency", efficiency.max(), "", "Best tractive efficiency"),
        Figure("rolling_sinkage", sinkage[0], "m", "Sinkage with no slip"),
        Figure("max_sinkage", sinkage.max(), "m", "Greatest sinkage"),
    ]
    channels = {
        "slip": (slips, ""),
        "drawbar_pull": (pull, "N"),
        "thrust": (thrust, "N"),
        "tractive_efficiency": (efficiency, ""),
    }
    forces = [Trace("drawbar pull", "slip", "drawbar_pull"), Trace("thrust", "slip", "thrust")]
    depths = [Trace(end, "slip", name) for end, name in zip(("front", "rear"), ends, strict=False)]
    charts = [
        Chart("Slip", "Force", forces),
        Chart("Slip", "Tractive efficiency", [Trace("", "slip", "tractive_efficiency")]),
        Chart("Slip", "Sinkage", depths),
    ]
    return Findings(figures, charts, channels)
