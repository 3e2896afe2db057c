"""`Trial`: one maneuver under way, which `run` ticks to its end and a game can tick as it likes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from physics.blueprint import Blueprint
from physics.core import library
from physics.core.errors import InputError, check_table
from physics.lab.bench import Bench
from physics.lab.channels import Floats
from physics.lab.findings import checked_findings
from physics.lab.maneuver import Maneuver, Named
from physics.lab.measures import elapsed
from physics.lab.recorder import Recorder
from physics.lab.result import ManeuverError, Result
from physics.surfaces import load_surface

Preset = str | Path | Blueprint


def run(
    maneuver: Named,
    vehicle: Preset,
    surface: str | Path | None = None,
    values: Mapping[str, Any] | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Result:
    """Runs one maneuver, given by its name or as a function.

    `values` override the preset's, by dotted key, and `parameters` are the maneuver's own.
    Raises `ManeuverError`, with the reason, if this vehicle cannot do it.
    """
    return Trial(maneuver, vehicle, surface, values, parameters)._finish_unseen()


def load(vehicle: Preset, values: Mapping[str, Any] | None = None) -> Blueprint:
    """A preset with overrides."""
    blueprint = vehicle if isinstance(vehicle, Blueprint) else Blueprint.load(vehicle)
    values = checked_values(values)
    try:
        return blueprint.with_values(values) if values else blueprint
    except InputError as error:  # the file is not at fault
        reason = str(error).removeprefix(f"{blueprint.path}: ")
        raise InputError(f"{blueprint.name}, as overridden: {reason}") from None


def checked_values(values: Mapping[str, Any] | None) -> dict[str, Any]:
    if values is None:
        return {}
    check_table("values", values)
    return dict(values)


def find_surface(surface: str | Path | None) -> Path | None:
    """The file of a surface that loads."""
    if surface is None:
        return None
    load_surface(surface)
    return library.find(surface, "surfaces")


class Trial:
    """Call `step` before each tick of `simulation`, until `result` is there.

    A maneuver that searches for a limit has done so by now, and this is its run at that limit.
    """

    def __init__(
        self,
        maneuver: Named,
        vehicle: Preset,
        surface: str | Path | None = None,
        values: Mapping[str, Any] | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        found = Maneuver(maneuver)
        self.maneuver, self.description = found.name, found.description
        self._values, self._parameters = checked_values(values), found.checked(parameters)
        path = find_surface(surface)
        self.surface = path.stem if path else None
        self._bench = Bench(
            load(vehicle, values), str(path) if path else None, not found.is_built_in
        )
        with self._explained():
            self.site, script = found.plan(self._bench, self._parameters)
        self._rig = self._bench.rig(self.site)
        self.simulation, self.vehicle = self._rig.simulation, self._rig.vehicle
        self.result: Result | None = None
        if not found.is_built_in:  # a user's script need not say where the measured part starts
            self._rig.record()
        self._script = script(self._rig)
        self._steps = self._performed()

    def step(self) -> bool:
        """Works the controls for the next tick. False once the maneuver is over."""
        return next(self._steps, False)

    def finish(self) -> Result:
        """Ticks to the end."""
        tick = self.simulation.tick
        for _ in self._steps:
            tick()
        assert self.result, "An earlier step has raised."
        return self.result

    def _finish_unseen(self) -> Result:
        """The same, for a trial whose simulation nobody else has."""
        with self._explained():
            return self._sum_up(self._rig.finish(self._script, self._bench.needs_bullet))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ManeuverError as reason:
            name, ground = self._bench.blueprint.name, f" on {self.surface}" if self.surface else ""
            raise ManeuverError(f"{name} cannot do {self.maneuver}{ground}: {reason}") from None

    def _performed(self) -> Iterator[bool]:
        passes = self._rig.perform(self._script)
        with self._explained():
            try:
                while True:
                    for _ in range(next(passes)):
                        yield True
                        if not self._bench.needs_bullet:
                            self._rig.bypass.round_off()
            except StopIteration as end:
                self.result = self._sum_up(end.value)

    def _sum_up(self, returned: Any) -> Result:
        recorder = self._rig.recorder
        assert recorder is not None
        recorder.stop()
        findings = checked_findings(returned, recorder)
        figures = findings.figures
        more = {"time": (elapsed(recorder), "s"), **findings.channels}
        units = recorder.units | {name: unit for name, (_, unit) in more.items()}
        for name, _, unit, _ in figures:
            if unit and units.get(name, unit) != unit:
                raise InputError(f"The figure '{name}' has a channel's name, but another unit.")
        return Result(
            self.maneuver,
            self._bench.blueprint.name,
            self.surface,
            self._values,
            figures={figure.name: figure.value for figure in figures},
            channels=_Channels(recorder, {name: values for name, (values, _) in more.items()}),
            units={figure.name: figure.unit for figure in figures} | units,
            labels={figure.name: figure.label for figure in figures},
            charts=findings.charts,
            notes=findings.notes,
            simulated_time=self._bench.rehearsed_time + self.simulation.time,
            parameters=self._parameters,
        )


class _Channels(Mapping[str, Floats]):
    """A recording with a maneuver's own channels. Each is decoded only if it is asked for."""

    def __init__(self, recorder: Recorder, more: dict[str, Floats]) -> None:
        self._recorder, self._more = recorder, more
        self._names = dict.fromkeys([*more, *recorder])

    def __getitem__(self, name: str) -> Floats:
        return self._more[name] if name in self._more else self._recorder[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy is a plain dict, without the simulation that the recorder holds."""
        return dict, (dict(self),)
