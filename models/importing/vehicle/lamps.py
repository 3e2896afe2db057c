"""Connects the materials that are named as brake or reverse lamps to their switches."""

import re
from dataclasses import replace

import numpy as np

from models.importing.gltf.materials import Material
from models.importing.naming import words
from models.lamps import Lamp

# Each needs a word for a lamp beside it, since `Brake` alone is a disc and `Red` is paint.
_SWITCHES = {
    Lamp.REVERSE: frozenset({"reverse", "reversing", "backup"}),
    Lamp.BRAKE: frozenset({"brake", "break", "stop", "tail", "rear", "red"}),
}
_INDICATOR = frozenset({"turn", "signal", "indicator", "blinker", "amber", "orange", "fog"})
_LAMP_WORD = re.compile(r"(\w*)(?:light|lamp)s?")
_PALE_RED = re.compile(r"(?!.*(brake|tail|rear)).*light[\W_]*red", re.IGNORECASE)  # a paint
# Factors that darken a lens. Without them, a lamp in the sun looks as bright off as on.
_UNLIT_LENS = {Lamp.BRAKE: 0.18, Lamp.REVERSE: 0.4}


def with_lamp_switch(material: Material) -> Material:
    """A lamp's material, dark until its switch is on. Any other is returned as it is."""
    lamp = _switch_of(material.name)
    if lamp is Lamp.ALWAYS:
        return material
    red, green, blue, alpha = material.color
    if not any(material.emission):
        material = replace(material, emission=(red, green, blue), emission_texture=material.texture)
    glow = np.array(material.emission) / (max(material.emission) or 1)
    red, green, blue = _UNLIT_LENS[lamp] * glow * (red, green, blue)
    return replace(material, color=(red, green, blue, alpha), emission=tuple(glow), lamp=lamp)


def _switch_of(name: str) -> Lamp:
    named = words(name)
    prefixes = {match[1] for word in named if (match := _LAMP_WORD.fullmatch(word))}
    if not prefixes or named & _INDICATOR or _PALE_RED.match(name):
        return Lamp.ALWAYS
    switches = (lamp for lamp, votes in _SWITCHES.items() if votes & (named | prefixes))
    return next(switches, Lamp.ALWAYS)
