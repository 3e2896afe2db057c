"""What a body's contact constraints have met in a tick, summed for each body that they met."""

import numpy as np

from physics.body.constraints import ContactConstraint, total_impulse
from physics.core.fields import Array, Integer, Integer32
from physics.core.kernel import shared_kernel
from physics.core.records import PartList, Struct
from physics.core.vectors import ZERO
from physics.ground.layout import load_vector, store_vector

MAX_TOUCHES = 12

POINT, NORMAL, IMPULSE, SPEED = 0, 3, 6, 9
"""Offsets in a touch's numbers. The fastest approach gives the point, the normal and the speed."""


class BodyTouch(Struct):
    body = Integer32()  # among the bodies of the ground
    numbers = Array(np.float32, SPEED + 1)  # in 32 bits, as those of Bullet's contacts are


class Touches(Struct):
    count = Integer()
    items = PartList(BodyTouch, MAX_TOUCHES)


@shared_kernel
def add_touch(touches: Touches, contact: ContactConstraint, body: int, side: float) -> None:
    """`side` is 1 for the contact's own body, and -1 for the one that it has met."""
    index = 0
    while index < touches.count and touches.items[index].body != body:
        index += 1
    if index == MAX_TOUCHES:
        return
    numbers, is_new = touches.items[index].numbers, index == touches.count
    before = ZERO if is_new else load_vector(numbers, IMPULSE)
    store_vector(numbers, IMPULSE, before + total_impulse(contact) * side)
    if is_new or contact.speed > numbers[SPEED]:
        store_vector(numbers, POINT, contact.point)
        store_vector(numbers, NORMAL, contact.normal * side)
        numbers[SPEED] = contact.speed
    touches.items[index].body, touches.count = body, max(touches.count, index + 1)
