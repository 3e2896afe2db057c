"""Where a rigid body keeps its numbers, so that NumPy can reach those of thousands at once.

A call into Panda3D takes about 100 ns, and a gather about 3 ns a word. No layout is assumed. Each
field is found once, by giving two probes known values and looking for them.

A word's index is valid only while its node lives, so whoever keeps an index must hold the node.
"""

import sys
from collections.abc import Callable
from ctypes import Structure, c_float, c_size_t, c_uint, c_void_p, sizeof
from functools import cache
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import LVector3f, NodePath

WORD, POINTER = sizeof(c_uint), sizeof(c_void_p)
SEARCHED_WORDS = 1024  # more than either object has
ACTIVE, NEVER_SLEEPS = 1, 4  # Bullet's activation states
KINEMATIC, NO_RESPONSE = 2, 4  # and its collision flags


class _Memory(np.ndarray[Any, Any]):
    """A debugger or a traceback that printed its items would crash the program."""

    def __repr__(self) -> str:
        return f"<memory as {self.dtype}>"

    __str__ = __repr__


_ALL = {"version": 3, "data": (WORD, False), "shape": (sys.maxsize // WORD,), "typestr": "=u4"}
WORDS: NDArray[np.uint32] = np.asarray(SimpleNamespace(__array_interface__=_ALL)).view(_Memory)
"""All memory from the second word on. Index it only with words that are known to exist."""

FLOATS = WORDS.view(np.float32)

gather: Callable[[NDArray[np.int64]], NDArray[np.uint32]] = np.asarray(WORDS).__getitem__
"""As indexing `WORDS`, which a subclass does three times as slowly."""

Offsets = tuple[int, ...]


class Layout(NamedTuple):
    """In words. The first two count from the node, and the rest from its `btRigidBody`."""

    edit_count: int  # rises with each edit of the node's pose, parent, tags or mask
    rigid_body: int
    position: Offsets
    axes: Offsets  # the body's Y axis, and then its Z axis
    velocities: Offsets  # linear, and then angular
    loads: Offsets  # the force and the torque that were applied since the last step
    properties: Offsets  # mass, inertia, locked axes, friction, restitution, flags and activation


class _RayResult(Structure):
    """The start of Bullet's `RayResultCallback`, the one published object that names a body."""

    _fields_ = (("vtable", c_void_p), ("fraction", c_float), ("body", c_size_t))


def node_start(node: Any) -> int:
    """The index of a node's first word."""
    address: int = node.this
    return address // WORD - 1


def body_start(node: Any) -> int:
    """The index of the first word of a node's `btRigidBody`."""
    return pointer_at(node_start(node) + layout().rigid_body) // WORD - 1


def pointer_at(index: int) -> int:
    return c_size_t.from_address((index + 1) * WORD).value


def first_offset(is_match: Callable[[int], Any], stride: int = 1) -> int:
    """It stops at the match, and so reads nothing beyond the object."""
    for offset in range(0, SEARCHED_WORDS, stride):
        if is_match(offset):
            return offset
    raise RuntimeError("This build of Panda3D is not supported: its bodies have another layout.")


def _holds(index: int, values: list[float]) -> bool:
    return all(abs(FLOATS.item(index + at) - value) < 1e-6 for at, value in enumerate(values))


def _probe(size: int) -> Any:
    """No two of its numbers are alike, and all differ from those of another size."""
    node: Any = BulletRigidBodyNode("probe")
    node.add_shape(BulletSphereShape(1.0))
    step = LVector3f(0.0113, 0.0127, 0.0139) * size
    for edit in range(size):
        NodePath(node).set_pos_hpr(step * (edit + 1), step * 700)
    node.mass, node.friction, node.restitution = step * 11
    node.inertia, node.linear_velocity, node.angular_velocity = step * 13, step * 17, step * 19
    node.apply_central_force(step * 23)
    node.apply_torque(step * 29)
    node.linear_factor, node.angular_factor = step * 31, step * 37
    return node


def _rigid_body_offset(node: Any) -> int:
    world: Any = BulletWorld()
    world.attach(node)
    hit = world.ray_test_closest((0, 0, 9), (0, 0, 0))
    address = _RayResult.from_address(hit.this).body
    world.remove(node)
    return first_offset(lambda at: pointer_at(node_start(node) + at) == address, POINTER // WORD)


@cache
def layout() -> Layout:
    probes = one, other = _probe(2), _probe(3)
    rigid_body, nodes = _rigid_body_offset(one), [node_start(probe) for probe in probes]
    bodies = [pointer_at(start + rigid_body) // WORD - 1 for start in nodes]
    one.collision_response, other.kinematic, other.deactivation_enabled = False, True, False

    def whole(starts: list[int], *values: int) -> int:
        return first_offset(lambda at: tuple(WORDS[start + at] for start in starts) == values)

    def floats(read: Callable[[Any], Any]) -> Offsets:
        values = np.array([read(probe) for probe in probes]).reshape(2, -1).tolist()
        first = first_offset(lambda at: all(map(_holds, (start + at for start in bodies), values)))
        return tuple(range(first, first + len(values[0])))

    def basis_row(row: int) -> Offsets:
        return floats(lambda probe: probe.get_transform().get_mat().get_col3(row))

    def named(*names: str) -> Offsets:
        return sum((floats(attrgetter(name)) for name in names), ())

    rows = list(map(basis_row, range(3)))
    return Layout(
        edit_count=whole(nodes, *(probe.get_bam_modified().seq for probe in probes)),
        rigid_body=rigid_body,
        position=floats(lambda probe: probe.get_transform().get_pos()),
        axes=tuple(row[axis] for axis in (1, 2) for row in rows),
        velocities=named("linear_velocity", "angular_velocity"),
        loads=named("total_force", "total_torque"),
        properties=(
            *named("inv_mass", "inv_inertia_diag_local", "linear_factor", "angular_factor"),
            *named("friction", "restitution"),
            whole(bodies, NO_RESPONSE, KINEMATIC),
            whole(bodies, ACTIVE, NEVER_SLEEPS),
        ),
    )
