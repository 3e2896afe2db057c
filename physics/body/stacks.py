"""A line search over all the impulses in a stack of props, which sweeps alone would crawl along.

The impulses minimize Δv · M Δv + Σ softness · (impulse - first impulse)². The best multiple of a
solution with firm loads is 1 for a stack that stands fast, and near 0 for one that shoots away. So
however little the sweeps then converge, a light prop gets no more energy than the tires have.
"""

from physics.body.ground_bodies import GroundBodies
from physics.body.props import Props
from physics.body.rigid import angular_momentum
from physics.core.kernel import kernel
from physics.core.tolerances import TINY
from physics.core.vectors import dot


@kernel
def scale_stack(copies: GroundBodies, props: Props, stack: int) -> None:
    scale = _best_scale(copies, props, stack)
    for slot in range(copies.count):
        copy, prop = copies.items[slot], props.items[slot]
        if copy.is_pushed and prop.stack == stack:
            motion = copy.motion
            motion.velocity += (prop.free_velocity - motion.velocity) * (1.0 - scale)
            motion.angular_velocity += (prop.free_spin - motion.angular_velocity) * (1.0 - scale)
            copy.support.time *= scale
            for constraints in (prop.loads, prop.contacts):
                for index in range(constraints.count):
                    contact = constraints.items[index]
                    contact.impulse *= scale
                    contact.friction_impulse = contact.friction_impulse * scale


@kernel
def _best_scale(copies: GroundBodies, props: Props, stack: int) -> float:
    kinetic, elastic = 0.0, TINY
    for slot in range(copies.count):
        copy, prop = copies.items[slot], props.items[slot]
        if copy.is_pushed and prop.stack == stack:
            linear = copy.motion.velocity - prop.free_velocity
            angular = copy.motion.angular_velocity - prop.free_spin
            momentum = angular_momentum(copy.motion.rotation, copy.inputs.inverse_inertia, angular)
            kinetic += dot(linear, linear) * copy.mass + dot(angular, momentum)
            for index in range(prop.loads.count):
                load = prop.loads.items[index]
                elastic += load.softness * load.impulse * load.impulse
                elastic += load.shear_softness * dot(load.friction_impulse, load.friction_impulse)
    return elastic / (elastic + kinetic)
