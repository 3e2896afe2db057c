"""What a part of a level is made of, from its glTF extras or else its names."""

from typing import Any

from models.importing.gltf.scene import Part
from models.importing.naming import words
from physics.core.errors import InputError, nearest
from physics.core.library import name_key

# In order of precedence, so that a "dirt road" is dirt and "snowy grass" is snow.
_SYNONYMS = {
    "ice": {"ice", "icy"},
    "snow": {"snow", "snowy"},
    "mud": {"mud", "muddy", "swamp"},
    "gravel": {"gravel", "pebbles", "shingle"},
    "sand": {"sand", "sandy", "beach", "dune", "dunes"},
    "dirt": {"dirt", "soil", "earth", "clay"},
    "grass": {"grass", "grassy", "lawn", "turf", "meadow"},
    "asphalt": {"asphalt", "tarmac", "road", "street", "pavement", "concrete"},
}


def extra(part: Part, key: str) -> Any:
    """A custom property of the part's node, mesh or material, or else of an ancestor node."""
    own, *inherited = (node.source.extras for node in part.node.lineage())
    for extras in (own, part.mesh.extras, part.material.extras, *inherited):
        if isinstance(extras, dict):
            for name, value in extras.items():
                if name.casefold() == key:
                    return value
    return None


def names_of(part: Part) -> list[str]:
    """Those of its material, its mesh, its node and that node's ancestors. Some may be empty."""
    nodes = (node.source.name for node in part.node.lineage())
    return [name or "" for name in (part.material.name, part.mesh.name, *nodes)]


def surface_of(part: Part, known: list[str]) -> str | None:
    """One of the `known` surfaces, or None for untagged ground."""
    stated = extra(part, "surface")
    if stated is not None:
        key = name_key(str(stated))
        if key not in known:
            raise InputError(
                f"{part.node.name!r} has the surface {stated!r}, which is unknown. "
                f"{nearest(key, known)}"
            )
        return key
    named = words(part.material.name)
    surface = next((name for name, others in _SYNONYMS.items() if named & others), None)
    if surface == "asphalt" and "wet" in named:
        return "wet_asphalt"
    # A user's surface matches if the material's name has all its words. The longest match wins.
    own = [name for name in known if name not in _SYNONYMS and named >= words(name) > frozenset()]
    return max(own, key=len, default=surface)
