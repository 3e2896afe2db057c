"""How a body's spin changes with no torque, by Euler's equations: I ω' = I ω × ω.

One Newton step of the θ-method gives the change over a time h, in the body's frame:

    (I + θ h ([ω] I - [I ω])) Δω = h I ω × ω

θ = 1/2 is the implicit midpoint rule, which keeps the energy. θ = 1 is backward Euler, which loses
some (Catto, "Numerical Methods", 2015).
"""

from physics.body.rigid import RigidBody, integrate_pose
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import (
    FORWARD,
    RIGHT,
    UP,
    ZERO,
    Frame,
    Vec3,
    cross,
    dot,
    scaled,
    to_local,
    to_world,
)


@shared_kernel
def spin_change(inverse_inertia: Vec3, spin: Vec3, time: float, theta: float) -> Vec3:
    if min(inverse_inertia.x, inverse_inertia.y, inverse_inertia.z) == 0.0:
        return ZERO
    inertia = Vec3(1.0 / inverse_inertia.x, 1.0 / inverse_inertia.y, 1.0 / inverse_inertia.z)
    momentum, lag = scaled(inertia, spin), theta * time
    a = RIGHT * inertia.x + cross(spin * inertia.x - momentum, RIGHT) * lag
    b = FORWARD * inertia.y + cross(spin * inertia.y - momentum, FORWARD) * lag
    c = UP * inertia.z + cross(spin * inertia.z - momentum, UP) * lag
    cofactors = Frame(cross(b, c), cross(c, a), cross(a, b))  # Cramer's rule
    return to_local(cofactors, cross(momentum, spin)) * (time / dot(a, cofactors.right))


@kernel
def integrate_free_rotation(body: RigidBody, step: float) -> None:
    """`integrate_pose`, with the spin carried along in the body's frame."""
    motion, inputs = body
    if not inputs.is_gyroscopic:
        integrate_pose(motion, step)
        return
    before = motion.angular_velocity
    theta = min(0.5 + dot(before, before) * step * step, 1.0)  # one Newton step fails at great spin
    spin = to_local(motion.rotation, before)
    change = spin_change(inputs.inverse_inertia, spin, step, theta)
    motion.twist += scaled(inputs.angular_factor, to_world(motion.rotation, change)) * (0.5 * step)
    integrate_pose(motion, step)
    after = to_world(motion.rotation, spin + change)
    motion.angular_velocity = before + scaled(inputs.angular_factor, after - before)
