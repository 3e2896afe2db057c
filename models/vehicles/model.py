"""What a style builds: a body, and each part that moves on it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from models.mesh import Mesh, merge
from physics.core.vectors import Vec3


class WheelMeshes(NamedTuple):
    """Centered on the hub, for the right side."""

    rotating: Mesh
    non_rotating: Mesh | None = None


class Pivoted(NamedTuple):
    """A mesh whose origin lies at `pivot` on the body."""

    mesh: Mesh
    pivot: Vec3


@dataclass(frozen=True)
class Model:
    """In the preset's frame."""

    body: Mesh  # lies within the collision shapes
    wheels: list[WheelMeshes]  # for each tire
    eye: Vec3  # for a camera that looks over the nose
    fittings: Mesh = field(default_factory=lambda: merge([]))  # mirrors and such, which stick out
    rider: Mesh | None = None
    turret: Pivoted | None = None
    handlebar: Pivoted | None = None  # turns with the first wheel
    swingarm: Pivoted | None = None  # its +Y points at the last wheel's hub
