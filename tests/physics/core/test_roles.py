"""Each table keeps its rule, and a field's role is all that copies of it depend on."""

import subprocess
import sys
import tracemalloc
from functools import cache

import numpy as np
import pytest

from physics import Vehicle, WheelController
from physics.core.columns import Source, leaves
from physics.core.copies import row_bytes
from physics.core.roles import CONTROL, READING
from physics.core.views import read_bytes
from physics.group import assembly_of
from tests.scenes import add_box, flat_world, motion, reference_car

PRESETS = ["sedan", "offroader", "semi", "tank", "motorcycle"]


def drive_over_things(preset, meddle):
    """Over a plank and a loose slab, into a low wall, with every control at work."""
    sim = flat_world()
    add_box(sim, (8, 0.4, 0.08), (0, 7, 0.04))
    add_box(sim, (6, 3, 0.1), (0, 12, 0.05), mass=800)
    add_box(sim, (60, 1, 0.7), (0, 24, 0.35))
    vehicle = Vehicle.spawn(sim, preset, speed=6)
    for tick in range(500):
        braking = 200 < tick < 230
        vehicle.controls.update(throttle=0.6 * (not braking), brake=0.5 * braking)
        vehicle.controls.steer = 0.05 * np.sin(tick / 40)
        meddle(vehicle)
        sim.tick()
    return [motion(unit.body) for unit in vehicle.train]


@cache
def spoiled_outputs(kind, dtype):
    row = np.zeros(1, dtype)
    for leaf in leaves(kind):
        if leaf.table == READING.table:
            column = Source(row, row).column(leaf)
            column[...] = np.nan if column.dtype.kind == "f" else 1
    return row["outputs"]


def spoil_outputs_and_scratch(vehicle):
    runtime = vehicle.simulation.runtime
    for workspace in runtime.stepper.workspaces:
        used = (workspace[name][:, :16] for name in ("shafts", "wheels", "spans"))
        for scratch in (workspace["chassis"], *used):
            scratch[...] = np.frombuffer(b"\x7f" * scratch.itemsize, scratch.dtype)[0]
    for table in (runtime.registry.chassis, runtime.registry.wheels, runtime.registry.spans):
        table.rows["outputs"] = spoiled_outputs(table.kind, table.rows.dtype)


@pytest.mark.parametrize("preset", PRESETS)
def test_outputs_and_scratch_carry_nothing_into_the_next_tick(preset):
    plain = drive_over_things(preset, lambda vehicle: None)
    assert drive_over_things(preset, spoil_outputs_and_scratch) == plain


@pytest.mark.parametrize("preset", PRESETS)
def test_a_tick_changes_no_command(preset):
    vehicle = Vehicle.spawn(flat_world(), preset, speed=5)
    vehicle.gearbox.automatic = False
    vehicle.controls.update(throttle=0.7, brake=0.1, steer=0.2)
    vehicle.wheels[0].update(motor_torque=30, brake_torque=20, handbrake_torque=10)
    records = assembly_of(vehicle.group).records
    before = [bytes(read_bytes(record, CONTROL.table)) for record in records]
    vehicle.simulation.tick(100)
    assert [bytes(read_bytes(record, CONTROL.table)) for record in records] == before


DECLARES_A_VARIABLE = """
import importlib.machinery

load = importlib.machinery.SourceFileLoader.get_data
def with_a_new_field(loader, path):
    if path.endswith(".pyc"):
        raise OSError
    line = b"class WheelRecord(WheelFields):"
    return load(loader, path).replace(line, line + b"\\n    heat = Number(STATE, default=20)")
importlib.machinery.SourceFileLoader.get_data = lambda loader, path: (
    with_a_new_field(loader, path) if "wheel" in path and "physics" in path else load(loader, path)
)

from physics import Snapshot, Vehicle, VehicleState
from physics.controller import record_of
from tests.scenes import flat_world

car = Vehicle.spawn(flat_world(), "sedan")
wheel = record_of(car.wheels[2])
wheel.heat = 90
snapshot, data = Snapshot(car.simulation), car.get_state().to_bytes()
car.reset()
print(wheel.heat)
snapshot.restore()
print(wheel.heat)
wheel.heat = 5
car.set_state(VehicleState.from_bytes(data))
print(wheel.heat)
"""


def test_a_newly_declared_variable_is_reset_restored_and_saved(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    command = [sys.executable, "-B", "-c", DECLARES_A_VARIABLE]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == ["20.0", "90.0", "90.0"], done.stderr


def test_vehicles_share_a_model_until_one_is_edited():
    sim = flat_world()
    cars = [Vehicle.spawn(sim, "sedan", (5 * x, 0, 0)) for x in range(3)]
    stock, registry = cars[0].engine.max_rpm, sim.runtime.registry

    def models():
        sim.tick()
        chassis, wheels = registry.chassis.rows["model"][:3], registry.wheels.rows["model"][:12]
        return len(set(chassis)), len(set(wheels))

    assert models() == (1, 4)
    cars[1].engine.max_rpm, cars[1].wheels[0].toe = 5000, 1
    assert models() == (2, 5)
    assert cars[0].engine.max_rpm == cars[0].blueprint.machine.engine.max_rpm == stock


def test_a_sedan_takes_under_12_kb_in_the_tables():
    sim = flat_world()
    records = assembly_of(Vehicle.spawn(sim, "sedan").group).records
    assert sum(len(row_bytes(record)) for record in records) < 12_000


def test_edits_leave_no_models_behind():
    car = reference_car()
    for toe in np.linspace(0, 1, 20):
        car.wheels[0].toe = toe
        car.sim.tick()
    tracemalloc.start()
    for toe in np.linspace(1, 2, 200):
        car.wheels[0].toe = toe
        car.sim.tick()
    grown, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert grown < 100_000


def test_facades_show_none_of_the_solvers_fields():
    vehicle = Vehicle.spawn(flat_world(), "sedan")
    assembly = assembly_of(vehicle.group)
    pairs = [(vehicle.group, assembly.chassis), (vehicle.wheels[0], assembly.wheels[0])]
    pairs += [
        (vehicle.engine, assembly.chassis.machine.engine),
        (WheelController((0, 0, 0)), assembly.wheels[0]),
    ]
    for facade, record in pairs:
        hidden = [name for name, field in record._declared.items() if not field.help]
        assert hidden
        assert not [name for name in hidden if name in dir(facade) or hasattr(facade, name)]
