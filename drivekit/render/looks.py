"""Says how a node is to be drawn, with tags and masks that mean nothing to other renderers.

The stage's cameras turn each tag into a shader, so a change of quality touches no node.
"""

from enum import IntEnum, StrEnum
from typing import Any

from panda3d.core import (
    AlphaTestAttrib,
    BitMask32,
    ColorWriteAttrib,
    CullBinManager,
    Geom,
    GeomNode,
    MaterialAttrib,
    NodePath,
    RenderState,
    ShaderAttrib,
    TextureAttrib,
    TextureStage,
    Vec4,
)

from models.mesh import FINISH_COLUMN
from models.textures import ground_texture

LOOK_TAG = "drivekit-look"
CASTER_TAG = "shadow caster"  # a value of that tag which only the shadow cameras know
LATE_BIN, LATE_BIN_SORT = "after solids", 25
DULL_ROUGHNESS = 0.75  # a rougher material reflects too little to be worth drawing

# One bit for each camera. The low bits are left for a game's own cameras.
VIEW = BitMask32.bit(24)
NEAR_SHADOW = BitMask32.bit(25)
MOVER_SHADOW = BitMask32.bit(26)  # the near shadow map, when it leaves scenery to the far one
FAR_SHADOW = BitMask32.bit(27)

# The meshes have no texture coordinates. Panda3D's own lighting skips a stage of this mode.
GROUND_STAGE = TextureStage("ground")
GROUND_STAGE.set_mode(TextureStage.M_selector)


class Look(StrEnum):
    PAINT = "paint"  # a `Mesh` with its whole finish; what an untagged node gets
    COARSE = "coarse"  # the same for small facets, which the lowest quality lights per vertex
    MATTE = "matte"  # a `Mesh` by its color alone, which is cheaper
    GROUND = "ground"  # a `Mesh` times a tiling texture that needs no coordinates
    RUT = "rut"  # ground with a `depth` for each vertex, which the ground above does not shade
    TEXTURED = "textured"  # any other model with no material: its color times its texture
    ROUGH = "rough"  # a glTF material with no shine, and at most a base color texture
    POLISHED = "polished"  # one that shines
    MAPPED = "mapped"  # one with metal, roughness or emission maps, or an alpha mask
    UNLIT = "unlit"  # vertex color times texture, straight to the screen


def set_look(node: NodePath, look: Look) -> None:
    node.set_tag(LOOK_TAG, look.value)


def draw_as_ground(node: NodePath, texture: str) -> NodePath:
    """Lay one of the tiling ground textures over the meshes under `node`, and return it."""
    node.set_texture(GROUND_STAGE, ground_texture(texture))
    set_look(node, Look.GROUND)
    return node


def draw_as_decal(node: NodePath) -> None:
    """For paint and lettering, which lie on another surface."""
    node.set_depth_offset(1)
    cast_no_shadow(node)


def cast_no_shadow(node: NodePath) -> None:
    node.hide(NEAR_SHADOW | MOVER_SHADOW | FAR_SHADOW)


def draw_as_shadow_caster(node: NodePath) -> None:
    """For a coarse mesh that only casts a shadow. A camera that is not the stage's does draw it,
    so it writes neither color nor depth. The shadow cameras turn the depth back on."""
    node.hide(VIEW)
    node.set_tag(LOOK_TAG, CASTER_TAG)
    node.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
    node.set_depth_write(False)


class Layer(IntEnum):
    """The order of what is drawn after solids. A hidden pixel of ground or sky is never shaded."""

    GROUND = 0
    FLUSH = 1
    SCENERY = 2  # with many vertices, and so thin or distant that it hides little ground
    SKY = 3
    LETTERING = 4
    MARKS = 5


def draw_after_solids(node: NodePath, layer: Layer = Layer.MARKS) -> None:
    """Draw between Panda3D's opaque and transparent bins."""
    node.set_bin(cull_bin(LATE_BIN, LATE_BIN_SORT, CullBinManager.BT_fixed), layer.value)


def cull_bin(name: str, sort: int, kind: Any = CullBinManager.BT_state_sorted) -> str:
    """Makes the bin if there is none of that name, and returns the name."""
    bins = CullBinManager.get_global_ptr()
    if bins.find_bin(name) < 0:
        bins.add_bin(name, kind, sort)
    return name


def draw_unlit(node: NodePath) -> None:
    """For gizmos, skid marks and particles: colors as a screen shows them, and no shadow."""
    set_look(node, Look.UNLIT)
    cast_no_shadow(node)


def adopt_materials(root: NodePath) -> None:
    """Give a look to each model under `root` that is no `Mesh` and has no shader of its own."""
    for path in [root, *root.find_all_matches("**/+GeomNode")]:
        node = path.node()
        if not isinstance(node, GeomNode) or path.get_net_tag(LOOK_TAG) == Look.UNLIT:
            continue
        inherited = path.get_net_state()
        states = [inherited.compose(state) for state in node.get_geom_states()]
        needed = set(map(_needed_look, node.get_geoms(), states))
        for look in (Look.UNLIT, Look.TEXTURED, Look.ROUGH, Look.POLISHED, Look.MAPPED):
            if look in needed:
                set_look(path, look)  # a node has one look, so the most capable wins
        for index, state in enumerate(states):
            mask = state.get_attrib(AlphaTestAttrib)
            if isinstance(mask, AlphaTestAttrib):
                # A core profile has no alpha test, so the shader does it.
                cutoff = ShaderAttrib.make().set_shader_input("cutoff", Vec4(mask.reference_alpha))
                node.set_geom_state(index, node.get_geom_state(index).add_attrib(cutoff))


def _needed_look(geom: Geom, state: RenderState) -> Look | None:
    columns, shader = geom.get_vertex_data(), state.get_attrib(ShaderAttrib)
    if columns.has_column(FINISH_COLUMN) or (isinstance(shader, ShaderAttrib) and shader.shader):
        return None
    material, textures = state.get_attrib(MaterialAttrib), state.get_attrib(TextureAttrib)
    if not isinstance(material, MaterialAttrib) or material.material is None:
        return Look.TEXTURED if columns.has_column("normal") else Look.UNLIT
    stages = textures.on_stages if isinstance(textures, TextureAttrib) else ()
    maps = (TextureStage.M_selector, TextureStage.M_emission)
    if state.has_attrib(AlphaTestAttrib) or any(stage.mode in maps for stage in stages):
        return Look.MAPPED
    return Look.ROUGH if material.material.roughness >= DULL_ROUGHNESS else Look.POLISHED
