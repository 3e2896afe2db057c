"""Lamps that can be switched under any renderer.

A lamp is a Geom whose state holds its switch and its light, in the shader input `LAMP_INPUT`.
Switching it changes the emission of its material, which Panda3D's own lighting shows. The stage's
shaders for a `Mesh` use no material, and read the levels of all switches from `LEVELS_INPUT`.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from panda3d.core import (
    GeomNode,
    LVecBase4f,
    Material,
    MaterialAttrib,
    NodePath,
    RenderState,
    ShaderAttrib,
    TextureAttrib,
    Vec4,
)

LAMP_INPUT, LEVELS_INPUT = "lamp", "lamps"
ALL_OFF = Vec4(1, 0, 0, 0)  # by `Lamp`


class Lamp(IntEnum):
    """The switch that a glowing part is wired to."""

    ALWAYS = 0
    HEAD = 1
    BRAKE = 2
    REVERSE = 3


def lamp_state(state: RenderState, lamp: Lamp, emission: Iterable[float]) -> RenderState:
    """`state` as that of a lamp which is off. `emission` is its linear color when it is on."""
    red, green, blue = emission
    wiring = ShaderAttrib.make().set_shader_input(LAMP_INPUT, Vec4(red, green, blue, lamp))
    return _with_emission(state.add_attrib(wiring), Vec4(0))


def is_lamp(state: RenderState) -> bool:
    """Whether it is wired to a switch, or glows all over."""
    own = state.get_attrib(MaterialAttrib)
    glows = isinstance(own, MaterialAttrib) and own.material.get_emission().xyz.length() > 0
    return _light_of(state) is not None or (glows and not state.has_attrib(TextureAttrib))


def broken_state(state: RenderState) -> RenderState:
    """`state` with no light and no switch."""
    if isinstance(wiring := state.get_attrib(ShaderAttrib), ShaderAttrib):
        state = state.add_attrib(wiring.clear_shader_input(LAMP_INPUT))
    return _with_emission(state, Vec4(0)) if state.has_attrib(MaterialAttrib) else state


class Lamps:
    """The lamps at and under a node, found once so that switching them is quick."""

    def __init__(self, node: NodePath) -> None:
        self._node = node
        paths = (node, *node.find_all_matches("**/+GeomNode;+s"))  # stashed levels of detail too
        self._geoms = [
            (geoms, index, light)
            for path in paths
            if isinstance(geoms := path.node(), GeomNode)
            for index, state in enumerate(geoms.get_geom_states())
            if (light := _light_of(state)) is not None
        ]
        self._levels: Sequence[float | None] = [None] * len(Lamp)

    def set(self, head: float = 0.0, brake: float = 0.0, reverse: float = 0.0) -> None:
        """Each is from 0 to 1."""
        former, levels = self._levels, (1.0, head, brake, reverse)
        if levels == former:
            return
        self._levels = levels
        self._node.set_shader_input(LEVELS_INPUT, Vec4(*levels))
        for geoms, index, light in self._geoms:
            lamp = int(light[3])
            if levels[lamp] != former[lamp]:
                state = _with_emission(geoms.get_geom_state(index), light * levels[lamp])
                geoms.set_geom_state(index, state)


def _light_of(state: RenderState) -> LVecBase4f | None:
    wiring = state.get_attrib(ShaderAttrib)
    if isinstance(wiring, ShaderAttrib) and wiring.has_shader_input(LAMP_INPUT):
        return Vec4(wiring.get_shader_input(LAMP_INPUT).get_vector())
    return None


def _with_emission(state: RenderState, color: LVecBase4f) -> RenderState:
    """Vehicles of one look share their materials, so this makes a copy."""
    own = state.get_attrib(MaterialAttrib)
    material = Material(own.material) if isinstance(own, MaterialAttrib) else Material()
    material.emission = Vec4(color[0], color[1], color[2], 1)
    return state.add_attrib(MaterialAttrib.make(material))
