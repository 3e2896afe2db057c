"""What the names in a file hint at, by the customs of modeling tools and game engines."""

import re
from functools import lru_cache
from typing import Any

from models.importing.gltf.scene import Part

# Unreal's prefixes, Godot's suffixes, and plain words.
_COLLISION = frozenset(
    {"collision", "collider", "collide", "hitbox", "colonly", "convcolonly", "ucx", "ubx", "usp"}
    | {"ucp", "colmesh", "proxy"}
)
_SHADOW = frozenset({"shadow", "shadows", "shadowplane", "shadowcaster"})
_MAX_TAG_WORDS = 2  # an extra with more is a comment, which may say "has no collision"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_COARSER_LEVEL = re.compile(r"(?<![a-z])lod[_ .-]?0*[1-9]", re.IGNORECASE)
_FINEST_LEVEL = re.compile(r"(?<![a-z])lod[_ .-]?0+(?!\d)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def words(name: str | None) -> frozenset[str]:
    """The words in `wheelFL_2`, `Wheel.FL` or `wheel fl`, in lower case."""
    return frozenset(word.casefold() for word in _WORD.findall(name or ""))


def node_words(part: Part) -> frozenset[str]:
    """The words that name a part's mesh, its node, and each node that holds it."""
    return words(part.mesh.name).union(*(words(node.source.name) for node in part.node.lineage()))


def hint_words(part: Part) -> frozenset[str]:
    """The words in the names and the extras of a part's nodes, mesh and material."""
    extras = (part.mesh.extras, part.material.extras)
    tags = map(_tag_words, (*extras, *(node.source.extras for node in part.node.lineage())))
    return node_words(part).union(words(part.material.name), *tags)


def _tag_words(extras: Any) -> set[str]:
    """The words of extras that say what a thing is: `{"data": "wheel"}` or `{"isWheel": true}`."""
    tags: set[str] = set()
    for key, value in extras.items() if isinstance(extras, dict) else ():
        if value in (True, "true") and "is" in words(key):
            tags |= words(key)
        elif isinstance(value, str) and len(tag := words(value)) <= _MAX_TAG_WORDS:
            tags |= set() if tag & {"no", "non", "not"} else tag
    return tags


def is_collision_proxy(part: Part) -> bool:
    """Whether a vehicle's part is marked, by its names or its extras, as a collision shape."""
    return is_for_collision(part) or not _COLLISION.isdisjoint(hint_words(part))


def is_for_collision(part: Part) -> bool:
    """Whether a part is there to collide and not to be seen."""
    named = node_words(part) | words(part.material.name)
    return part.material.is_invisible or not _COLLISION.isdisjoint(named)


def is_shadow(part: Part) -> bool:
    """Whether a part is named as a stand-in for a shadow. A vehicle may be called Shadow too."""
    named = words(part.node.source.name) | words(part.mesh.name) | words(part.material.name)
    return not _SHADOW.isdisjoint(named)


def finest_detail(parts: list[Part]) -> list[Part]:
    """Leaves out `LOD1` and coarser, if there is a `LOD0` to draw instead."""
    paths = ["/".join(node.name for node in part.node.lineage()) for part in parts]
    if not any(map(_FINEST_LEVEL.search, paths)):
        return parts
    pairs = zip(parts, paths, strict=True)
    return [part for part, path in pairs if not _COARSER_LEVEL.search(path)] or parts
