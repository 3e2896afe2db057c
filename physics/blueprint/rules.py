"""Presets whose values are each allowed, but which cannot work together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from physics.blueprint.parts import Design
from physics.core.vectors import norm
from physics.model.machine import axles_of
from physics.solver.machine import Machine

LEAST_GYRATION = 0.01  # radius of gyration over size; real vehicles have 0.07 or more
LEAST_REV_RANGE = 1.5  # the limiter over idle; the clutch needs room to bite between them
NEED_AN_ENGINE = ("clutch", "gearbox", "center_differential", "tracks")


def faults(blueprint: Design) -> Iterator[tuple[str, str]]:
    """Each fault as (key, reason)."""
    machine, table, axles = blueprint.machine, blueprint.table, blueprint.axles
    if "mass" not in table.get("body", {}):
        yield "body.mass", "a vehicle needs a mass, in kg."
    low, high = blueprint.bounds
    if min(blueprint.body.inertia) < blueprint.body.mass * (LEAST_GYRATION * norm(high - low)) ** 2:
        yield "body.inertia", "it is too small for this mass and size. Leave it out to derive it."
    if not machine.engine.is_fitted:
        for key in table.keys() & set(NEED_AN_ENGINE):
            yield key, "this needs an [engine] table."
    yield from powertrain_faults(machine, list(axles))
    if machine.tracks.is_fitted:
        yield from _track_faults(blueprint)
    if machine.rider.is_fitted and (len(axles) != 2 or any(axle.track for axle in axles.values())):
        yield "rider", "a rider needs two wheels in line: two axles, each with track = 0."
    for key in ("hitch", "coupler"):
        if key in table and "kind" not in table[key]:
            yield f"{key}.kind", f'a {key} needs a kind: "ball" or "fifth_wheel".'
        if getattr(machine, key).kind != "none" and "position" not in table[key]:
            yield f"{key}.position", f"a {key} needs a position."


def powertrain_faults(machine: Machine, axle_names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The faults that a live edit could make too."""
    engine, clutch = machine.engine, machine.clutch
    driven = [
        name for name, axle in zip(axle_names, axles_of(machine), strict=True) if axle.drive_share
    ]
    if not engine.is_fitted:
        for name in driven:
            yield f"axles.{name}.drive_share", "this needs an [engine] table."
        return
    if engine.max_rpm < LEAST_REV_RANGE * engine.idle_rpm:
        yield "engine.max_rpm", f"it is {engine.max_rpm:g}, under {LEAST_REV_RANGE} times idle_rpm."
    if not clutch.is_derived("launch_rpm") and clutch.launch_rpm > engine.max_rpm:
        reason = f"it is {clutch.launch_rpm:g}, over the limiter at {engine.max_rpm:g}."
        yield "clutch.launch_rpm", f"{reason} The clutch would never close."
    if any(higher >= lower for lower, higher in pairwise(machine.gearbox.ratios)):
        yield "gearbox.ratios", "each gear's ratio must be less than the one before."
    if not (driven or machine.tracks.is_fitted):
        yield "axles", "the engine drives nothing. Give an axle a drive_share."


def _track_faults(blueprint: Design) -> Iterator[tuple[str, str]]:
    axles, tracks = list(blueprint.axles.values()), blueprint.machine.tracks
    if len(axles) < 2 or not all(axle.track for axle in axles):
        yield "tracks", "tracks need two or more axles, each with a wheel at both ends."
    if len({wheel.wheel.radius for wheel in blueprint.wheels}) > 1:
        yield "wheels.wheel.radius", "all the road wheels of a track must have one radius."
    if tracks.idler.y <= axles[0].y:
        yield "tracks.idler", "it must be ahead of the first axle."
    if tracks.sprocket.y >= axles[-1].y:
        yield "tracks.sprocket", "it must be behind the last axle."


def hitch_fault(tractor: Design, trailer: Design) -> str:
    """Why these two cannot be hitched. It is empty if they can."""
    hitch, coupler = tractor.machine.hitch.kind, trailer.machine.coupler.kind
    if hitch == "none":
        return f"{tractor.name} has no [hitch]."
    if coupler == "none":
        return f"{trailer.name} has no [coupler]."
    if hitch != coupler:
        return f"{tractor.name} has a {hitch} hitch, but {trailer.name} has a {coupler} coupler."
    return ""
