"""Solves all the hitches of a train at once, exactly.

With J the rows of the hitches and M the bodies' masses, the impulses λ satisfy

    J M⁻¹ Jᵀ λ = target - J v

Each hitch shares a body only with its neighbors, so the matrix is block tridiagonal, and its
L D Lᵀ factors take time in proportion to the train's length. Each function here handles one link:
`factor` and `eliminate` go from the front to the back, and `substitute` from the back to the front.
"""

import numpy as np

from physics.body.rigid import RigidBody, angular_response
from physics.core.fields import Array, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import PartList, Struct
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3, dot, scaled

ROWS, ROLL_ROW = 4, 3


class Row(Struct):
    """J v = axis · (v₂ - v₁) + trailer_arm · ω₂ - tractor_arm · ω₁."""

    axis = Vector()
    tractor_arm = Vector()
    trailer_arm = Vector()
    error = Number()  # m or rad, whose rate is J v
    target = Number()
    tractor_turn = Vector()  # I⁻¹ times the arm
    trailer_turn = Vector()
    lower = Array(np.float64, 2 * ROWS)  # of L, under the last link's rows and then this one's
    pivot = Number()  # of D
    inverse_pivot = Number()  # 0 for a row that holds nothing
    value = Number()  # on its way to being the change of impulse
    impulse = Number()


class Link(Struct):
    rows = PartList(Row, ROWS)


@kernel
def set_row(row: Row, axis: Vec3, tractor_arm: Vec3, trailer_arm: Vec3, error: float) -> None:
    row.axis, row.tractor_arm, row.trailer_arm, row.error = axis, tractor_arm, trailer_arm, error
    row.target = row.impulse = 0.0


@kernel
def _row_at(previous: Link, link: Link, column: int) -> Row:
    return previous.rows[column] if column < ROWS else link.rows[column - ROWS]


@shared_kernel
def factor(link: Link, previous: Link, first: int, tractor: RigidBody, trailer: RigidBody) -> None:
    """`first` is the first column that counts: `ROWS` for the front link, and otherwise 0."""
    for index in range(ROWS):
        row = link.rows[index]
        row.tractor_turn = angular_response(tractor, row.tractor_arm)
        row.trailer_turn = angular_response(trailer, row.trailer_arm)
        tractor_move = scaled(tractor.inputs.inverse_mass, row.axis)
        both_move = tractor_move + scaled(trailer.inputs.inverse_mass, row.axis)
        for column in range(first, ROWS + index + 1):
            other, skipped = _row_at(previous, link, column), 0
            if column < ROWS:  # its trailer is this link's tractor
                entry = -dot(other.axis, tractor_move) - dot(other.trailer_arm, row.tractor_turn)
                skipped = ROWS
            else:
                entry = dot(other.axis, both_move) + dot(other.tractor_arm, row.tractor_turn)
                entry += dot(other.trailer_arm, row.trailer_turn)
            for k in range(first, column):
                entry -= row.lower[k] * other.lower[k + skipped] * _row_at(previous, link, k).pivot
            if column < ROWS + index:
                row.lower[column] = entry * other.inverse_pivot
            else:
                row.pivot, row.inverse_pivot = entry, 1.0 / entry if entry > TINY else 0.0


@kernel
def eliminate(
    link: Link, previous: Link, first: int, tractor: RigidBody, trailer: RigidBody
) -> float:
    """Returns the greatest error of a row's speed."""
    front, back, residual = tractor.motion, trailer.motion, 0.0
    for index in range(ROWS):
        row = link.rows[index]
        speed = dot(row.axis, back.velocity - front.velocity)
        speed += dot(row.trailer_arm, back.angular_velocity)
        row.value = row.target - speed + dot(row.tractor_arm, front.angular_velocity)
        residual = max(residual, abs(row.value) if row.inverse_pivot > 0.0 else 0.0)
        for column in range(first, ROWS + index):
            row.value -= row.lower[column] * _row_at(previous, link, column).value
    return residual


@kernel
def substitute(link: Link, following: Link, is_last: bool) -> None:
    for index in range(ROWS - 1, -1, -1):
        row = link.rows[index]
        row.value *= row.inverse_pivot
        for later in range(index + 1, ROWS):
            row.value -= link.rows[later].lower[ROWS + index] * link.rows[later].value
        for later in range(0 if is_last else ROWS):
            row.value -= following.rows[later].lower[index] * following.rows[later].value


@kernel
def apply_link(link: Link, tractor: RigidBody, trailer: RigidBody) -> None:
    for index in range(ROWS):
        row = link.rows[index]
        row.impulse += row.value
        tractor.motion.velocity -= scaled(tractor.inputs.inverse_mass, row.axis) * row.value
        trailer.motion.velocity += scaled(trailer.inputs.inverse_mass, row.axis) * row.value
        tractor.motion.angular_velocity -= row.tractor_turn * row.value
        trailer.motion.angular_velocity += row.trailer_turn * row.value
