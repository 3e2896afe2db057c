"""Decides which of a level's solid meshes share a rigid body, and names each body."""

from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

from models.importing.gltf.hierarchy import Node
from models.importing.gltf.scene import Part

MOST_BODIES = 100  # each costs about 0.3 µs in every tick, so a crowded level merges some
UNNAMED = "ground"
_NUMBERING = "0123456789 ._-()#"  # at the end of `Cone.001`, `Cone_2` and `Cone (3)`

Names = tuple[str, ...]


class Body(NamedTuple):
    """Meshes with equal values collide as one body."""

    names: Names  # of the node and its ancestors, from the root down
    surface: str | None

    @property
    def name(self) -> str:
        return self.names[-1] if self.names else UNNAMED


def assign_bodies(
    parts: Sequence[Part], surfaces: Sequence[str | None], separate: Container[Part]
) -> list[Body]:
    """The body of each part, with as much of its names as `MOST_BODIES` allows.

    First the numbers at the ends of names are dropped, then all but the node's own name, and
    last that too. The `separate` parts always keep their names.
    """
    full = [_names_of(part) for part in parts]
    for shorten in _SHORTENINGS:
        bodies = [
            Body(names if part in separate else shorten(names), surface)
            for part, names, surface in zip(parts, full, surfaces, strict=True)
        ]
        shared = {body for body, part in zip(bodies, parts, strict=True) if part not in separate}
        if len(shared) <= MOST_BODIES:
            break
    return bodies


def node_tags(node: Node) -> dict[str, str]:
    """A node's extras that are text, numbers or flags, as Panda3D's tags."""
    extras = node.source.extras
    items = extras.items() if isinstance(extras, dict) else ()
    return {key: _text(value) for key, value in items if isinstance(value, str | int | float)}


def shared_tags(parts: Sequence[Part]) -> dict[str, str]:
    """The tags that all `parts` have, from their own nodes or from ancestors."""
    nodes = {part.node for part in parts}
    return dict(set.intersection(*(set(_inherited_tags(node).items()) for node in nodes)))


def _inherited_tags(node: Node) -> dict[str, str]:
    return (_inherited_tags(node.parent) if node.parent else {}) | node_tags(node)


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _names_of(part: Part) -> Names:
    names = tuple(node.source.name for node in part.node.lineage() if node.source.name)[::-1]
    return names or ((part.mesh.name,) if part.mesh.name else ())


def _unnumbered(names: Names) -> Names:
    return tuple(filter(None, (name.rstrip(_NUMBERING) for name in names)))


_SHORTENINGS: tuple[Callable[[Names], Names], ...] = (
    lambda names: names,
    _unnumbered,
    lambda names: _unnumbered(names)[-1:],
    lambda names: (),
)
