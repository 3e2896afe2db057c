"""`drawbar`: the pull left for towing, as the driven wheels are forced to slip ever more."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from panda3d.core import Vec3

from physics.controller import record_of
from physics.core.kernel import entry
from physics.core.units import GRAVITY
from physics.group import assembly_of
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats
from physics.lab.measures import end_wheels, smoothed
from physics.lab.parameters import Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, Trace
from physics.lab.rig import CHANNELS, Rig, Script
from physics.lab.site import Site
from physics.wheel.parts import Wheel
from physics.wheel.readings import rolling_resistance

MAX_SLIP, USUAL_SLIP = 0.8, 0.2  # off-road tests quote the pull at the second
LEAD_IN, SWEEP_TIME, SMOOTHING = 3.0, 12.0, 0.1  # s, besides the time to roll the vehicle's length
LEAST_POWER = 0.05  # of the sweep's greatest thrust; with less, an efficiency is only noise


def plan_drawbar(bench: Bench, speed: Annotated[float, Within(0.1, 20, "m/s")] = 2.0) -> Plan:
    bench.need_engine()
    bench.blueprint = bench.blueprint.with_values({"rider": None, "esc": None, "arcade": None})
    rear, front = bench.extent
    return Plan(Site(), partial(_sweep, speed, LEAD_IN + (front - rear) / speed))


@entry
def _match_torques(wheels: Any, models: Any, first: int, count: int) -> float:
    """Drives each driven wheel with the torque that was taken from it, and returns the thrust."""
    thrust = 0.0
    for index in range(first, first + count):
        row, model = wheels[index], models[wheels[index].model]
        if model.is_driven:
            state = row.state
            torque = rolling_resistance(model, state.damage, state.tire.grip, state.load)
            torque += row.state.tire.longitudinal_force * row.outputs.patch.radius
            row.controls.motor_torque = torque
            thrust += torque / model.wheel.radius
    return thrust


def _sweep(speed: float, lead_in: float, rig: Rig) -> Script[Findings]:
    """The vehicle is held level and at a steady speed. The pull is the momentum that this takes."""
    dt, nodes = rig.simulation.dt, [vehicle.body.node() for vehicle in rig.vehicle.train]
    bypass, masses = rig.bypass, {unit: unit.node.mass for unit in rig.bypass.train}
    driven = [wheel for wheel in rig.vehicle.wheels if record_of(wheel).is_driven]
    for node in nodes:
        node.linear_factor, node.angular_factor = Vec3(0, 1, 1), Vec3(0, 0, 0)
    for wheel in driven:  # so much inertia that a tick does not change the spin
        wheel.update(unsprung_mass=wheel.unsprung_mass, wheel={"mass": Wheel.mass.within[1]})
    rig.controls.update(neutral=True, handbrake=0.0)
    wheels, chassis = rig.simulation.runtime.registry.wheels, assembly_of(rig.vehicle.group).chassis
    radii, own = (
        [wheel.wheel.radius for wheel in driven],
        (chassis.first_wheel, chassis.wheel_count),
    )

    def run(slip: float) -> Script[tuple[float, float]]:
        for unit in masses:
            bypass.set_level_velocity(unit, 0.0, speed)
        for wheel, radius in zip(driven, radii, strict=True):
            wheel.angular_velocity = speed / (1 - slip) / radius
        yield
        pull = sum(mass * (bypass.velocity(unit).y - speed) for unit, mass in masses.items()) / dt
        return pull, _match_torques(wheels.rows, wheels.models, *own)

    slips, forces = MAX_SLIP * np.linspace(0, 1, round(SWEEP_TIME / dt)) ** 2, []
    for _ in range(round(lead_in / dt)):
        yield from run(0.0)
    for slip in slips.tolist():
        forces.append((yield from run(slip)))
        if len(forces) == 1:
            recorder = rig.record((*CHANNELS, "*.sinkage"))
    pull, thrust = (smoothed(each, round(SMOOTHING / dt)) for each in np.transpose(forces))
    return _judge(recorder, slips, pull, thrust, GRAVITY * sum(masses.values()))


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
