"""What a body's contact constraints have met in a tick, summed for each body that they met."""

from physics.body.constraints import ContactConstraint
from physics.core.fields import Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import PartList, Struct
from physics.core.vectors import ZERO

MAX_TOUCHES = 3


class BodyTouch(Struct):
    body = Integer()  # among the bodies of the ground
    speed = Number()  # the fastest approach, which also gives the point and the normal
    point = Vector()
    normal = Vector()
    impulse = Vector()


class Touches(Struct):
    count = Integer()
    items = PartList(BodyTouch, MAX_TOUCHES)


@kernel
def add_touch(touches: Touches, contact: ContactConstraint) -> None:
    index = 0
    while index < touches.count and touches.items[index].body != contact.body:
        index += 1
    if index == MAX_TOUCHES:
        return
    touch, is_new = touches.items[index], index == touches.count
    if is_new:
        touch.body, touch.impulse, touches.count = contact.body, ZERO, index + 1
    if is_new or contact.speed > touch.speed:
        touch.speed, touch.point, touch.normal = contact.speed, contact.point, contact.normal
    touch.impulse += contact.normal * contact.impulse + contact.friction_impulse
