"""The arrays that the solver works on, and the way from a row's index to its records."""

from typing import Any, NamedTuple

import numpy as np

from physics.body.rigid import RigidBody
from physics.body.touches import MAX_TOUCHES, BodyTouch
from physics.core.indices import unsigned_index
from physics.core.kernel import kernel
from physics.core.roles import Controls, Inputs, Model, Outputs, Scratch, State
from physics.core.tables import scratch_dtype
from physics.powertrain.records import MAX_WHEELS
from physics.powertrain.shaft import Shaft
from physics.solver.chassis import ChassisRecord
from physics.tracks.records import MAX_SPANS, Span, Spans
from physics.wheel.record import WheelRecord, Wheels

WORKSPACE = np.dtype(
    [
        ("chassis", scratch_dtype(ChassisRecord)),
        ("shafts", Shaft.dtype, MAX_WHEELS),
        ("wheels", scratch_dtype(WheelRecord), MAX_WHEELS),
        ("spans", scratch_dtype(Span), MAX_SPANS),
    ],
    align=True,
)
"""The scratch of one chassis and all that is on it. Only the part that is used is ever touched."""

CHASSIS_BYTES = ChassisRecord._layout.row.itemsize - MAX_TOUCHES * BodyTouch.dtype.itemsize
WHEEL_BYTES = WheelRecord._layout.row.itemsize


class Tables(NamedTuple):
    chassis_models: Any
    chassis: Any
    wheel_models: Any
    wheels: Any  # each chassis's are together
    spans: Any
    surfaces: Any  # the models of surfaces
    tire_files: Any  # the coefficients of `.tir` files
    ruts: Any  # rows of RutTile
    workspaces: Any  # this thread's: one for each chassis of the longest train


class Chassis(NamedTuple):
    model: Model[ChassisRecord]
    inputs: Inputs[ChassisRecord]
    controls: Controls[ChassisRecord]
    state: State[ChassisRecord]
    outputs: Outputs[ChassisRecord]
    scratch: Scratch[ChassisRecord]


@kernel
def chassis_at(tables: Tables, index: int) -> Chassis:
    row = tables.chassis[unsigned_index(index)]
    model = tables.chassis_models[unsigned_index(row.model)]
    scratch = _workspace(tables, row.inputs).chassis
    return Chassis(model, row.inputs, row.controls, row.state, row.outputs, scratch)


@kernel
def _workspace(tables: Tables, inputs: Inputs[ChassisRecord]) -> Any:
    return tables.workspaces[unsigned_index(inputs.train_index)]


@kernel
def wheels_of(tables: Tables, inputs: Inputs[ChassisRecord]) -> Wheels:
    workspace = _workspace(tables, inputs)
    return Wheels(
        tables.wheel_models, tables.wheels, workspace, inputs.first_wheel, inputs.wheel_count
    )


@kernel
def spans_of(tables: Tables, inputs: Inputs[ChassisRecord]) -> Spans:
    return Spans(tables.spans, _workspace(tables, inputs), inputs.first_span, inputs.span_count)


@kernel
def body_of(chassis: Chassis) -> RigidBody:
    return RigidBody(chassis.state.state, chassis.inputs.body)
