"""The ground as wheels see it: bodies and colliders in arrays, and casts against them.

A host fills the arrays of `layout`, and starts each tick with the kernels of `bounds`.
"""
