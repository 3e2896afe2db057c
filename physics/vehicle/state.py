"""`VehicleState`: the motion, controls and damage of a vehicle and its trailers, as plain data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from panda3d.core import LQuaternion, NodePath

from physics.bullet.coupling import Coupling
from physics.core.copies import pack, unpack
from physics.core.errors import InputError, check_kind
from physics.core.fields import Number, Vector
from physics.core.records import Record, Struct
from physics.core.state_format import Packed, decode, encode
from physics.core.vectors import UP, Vec3
from physics.model.machine import axles_of
from physics.solver.chassis import ChassisRecord
from physics.tracks.records import Span
from physics.vehicle.assembly import VehicleAssembly
from physics.wheel.record import WheelRecord

SPEEDS = (-1e5, 1e5)  # m/s and rad/s


class BodyState(Struct):
    """The Bullet body, in the world."""

    position = Vector(within=(-1e7, 1e7))
    quaternion_real = Number(default=1, within=(-2, 2))
    quaternion_axis = Vector(within=(-2, 2))
    velocity = Vector(within=SPEEDS)
    angular_velocity = Vector(within=SPEEDS)


KINDS: dict[str, type[Record]] = {
    "body": BodyState,
    "chassis": ChassisRecord,
    "coupling": Coupling,
    "wheels": WheelRecord,
    "spans": Span,
}


class Unit(NamedTuple):
    """A tractor or one trailer."""

    layout: str  # in words, such as "2+2 wheels, engine"
    parts: tuple[Packed, ...]  # one for each of `KINDS`


@dataclass(frozen=True, repr=False)
class VehicleState:
    """From `vehicle.get_state()`. It holds no settings, and nothing of any simulation."""

    _units: tuple[Unit, ...]

    def __repr__(self) -> str:
        return f"<VehicleState of {_describe([unit.layout for unit in self._units])}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return VehicleState.from_bytes, (self.to_bytes(),)

    def to_bytes(self) -> bytes:
        """A versioned format with named fields, which later releases can read too."""
        return encode(KINDS, self._units)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `InputError` for bytes that are damaged, or are no saved state."""
        check_kind("A saved state", data, bytes, bytearray, memoryview)
        return cls(tuple(Unit(*unit) for unit in decode(KINDS, bytes(data))))


def _describe(layouts: Sequence[str]) -> str:
    return " towing ".join(f"({layout})" for layout in layouts)


class Records(Protocol):
    """The raw records of a tractor or one trailer."""

    chassis: ChassisRecord
    coupling: Coupling
    wheels: tuple[WheelRecord, ...]
    spans: tuple[Span, ...]


def layout_of(records: Records) -> str:
    machine = records.chassis.machine
    wheels = "+".join(str(axle.right - axle.left + 1) for axle in axles_of(machine))
    parts = [name for name in ("engine", "tracks", "rider") if getattr(machine, name).is_fitted]
    return ", ".join([f"{wheels} wheels", *parts])


def _by_kind(records: Records, body: BodyState) -> list[Sequence[Record]]:
    return [[body], [records.chassis], [records.coupling], records.wheels, records.spans]


def pack_unit(records: Records, body: BodyState) -> Unit:
    kinds = zip(KINDS.values(), _by_kind(records, body), strict=True)
    return Unit(layout_of(records), tuple(Packed(len(own), pack(kind, own)) for kind, own in kinds))


def unpack_unit(records: Records, unit: Unit) -> BodyState:
    body = BodyState()
    for kind, own, part in zip(KINDS.values(), _by_kind(records, body), unit.parts, strict=True):
        unpack(kind, own, part.data)
    for wheel in records.wheels:
        wheel.contact.body = -1  # the next tick finds what it stands on
    return body


def capture(train: Sequence[VehicleAssembly]) -> VehicleState:
    units = []
    for assembly in train:
        body, transform, node = BodyState(), assembly.path.get_net_transform(), assembly.node
        body.position, (body.quaternion_real, *axis) = (
            Vec3(*transform.get_pos()),
            transform.get_quat(),
        )
        body.quaternion_axis, body.velocity = Vec3(*axis), Vec3(*node.linear_velocity)
        body.angular_velocity = Vec3(*node.angular_velocity)
        units.append(pack_unit(assembly, body))
    return VehicleState(tuple(units))


def check_layout(train: Sequence[Records], state: VehicleState) -> None:
    own, saved = list(map(layout_of, train)), [unit.layout for unit in state._units]
    if own != saved:
        reason = f"This state is of {_describe(saved)}, but the vehicle is {_describe(own)}."
        raise InputError(f"{reason} They must have the same layout.")
    for records, unit in zip(train, state._units, strict=True):
        if list(map(len, _by_kind(records, BodyState()))) != [part.size for part in unit.parts]:
            raise InputError("This saved state is damaged: its parts do not match its layout.")


def apply(train: Sequence[VehicleAssembly], state: VehicleState) -> None:
    for assembly, unit in zip(train, state._units, strict=True):
        assembly.refresh()
        body = unpack_unit(assembly, unit)
        _move_body(assembly, body)
        assembly.placements += 1
        if not _is_consistent(assembly, body):
            assembly.forget_motion()
        assembly.pose_wheels()
        assembly.wake()
        assembly.runtime.sleep.wake(assembly)


def _is_consistent(assembly: VehicleAssembly, body: BodyState) -> bool:
    """Whether the solver's motion is that of the body, but for what one tick can change."""
    motion, axes = assembly.chassis.state, assembly.pose[1]
    return (
        math.dist(motion.position, body.position) < 10.0
        and np.allclose(motion.rotation, axes, atol=0.5)
        and math.dist(motion.velocity, body.velocity) < 500.0
        and math.dist(motion.angular_velocity, body.angular_velocity) < 500.0
    )


def _move_body(assembly: VehicleAssembly, body: BodyState) -> None:
    rotation, node = LQuaternion(body.quaternion_real, *body.quaternion_axis), assembly.node
    if not np.isclose(rotation.length(), 1.0):
        rotation = rotation.normalized() if rotation.length() else LQuaternion()
    # Panda3D skips a move to the same pose, which would leave Bullet's own rounding of it.
    for position in (body.position + UP, body.position):
        assembly.path.set_pos_quat(NodePath(), position, rotation)
    node.set_linear_velocity(body.velocity)
    node.set_angular_velocity(body.angular_velocity)
    node.clear_forces()
    assembly.runtime.mirror.note_move(node)
