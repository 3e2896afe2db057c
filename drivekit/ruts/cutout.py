"""Opens holes in ground that the kit does not own, by the order in which things are drawn.

Vehicles and the ruts' meshes are drawn first, with all else that is opaque. Next comes a lid over
each rut, just above the ground, which writes depth and no color. The ground comes last, and fails
the depth test wherever it is under a lid. That needs no stencil, and no change to its shaders.
"""

from typing import Any

from panda3d.core import (
    ColorWriteAttrib,
    CullBinAttrib,
    GeomNode,
    NodePath,
    RenderState,
    TransparencyAttrib,
)

from drivekit.render.looks import LATE_BIN_SORT, cull_bin, draw_unlit

LID_BIN, GROUND_BIN = "rut lids", "ground with ruts"
BLENDED = (
    TransparencyAttrib.M_alpha,
    TransparencyAttrib.M_premultiplied_alpha,
    TransparencyAttrib.M_dual,
)


def draw_as_lids(node: NodePath) -> None:
    node.set_bin(cull_bin(LID_BIN, LATE_BIN_SORT - 2), 0)
    node.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
    node.set_depth_offset(1)
    draw_unlit(node)


def draw_after_lids(ground: NodePath) -> None:
    """Moves the opaque meshes under a node to a later bin. Those that have a bin keep it."""
    late = CullBinAttrib.make(cull_bin(GROUND_BIN, LATE_BIN_SORT - 1), 0)
    for path in _geom_paths(ground):
        node, inherited = path.node(), path.get_net_state()
        for index, own in enumerate(node.get_geom_states()):
            state = inherited.compose(own)
            if not (state.has_attrib(CullBinAttrib) or _is_blended(state)):
                node.set_geom_state(index, own.add_attrib(late))


def draw_as_before(ground: NodePath) -> None:
    for node in (path.node() for path in _geom_paths(ground)):
        for index, own in enumerate(node.get_geom_states()):
            order = own.get_attrib(CullBinAttrib)
            if isinstance(order, CullBinAttrib) and order.bin_name == GROUND_BIN:
                node.set_geom_state(index, own.remove_attrib(CullBinAttrib))


def _geom_paths(root: NodePath) -> "list[NodePath[GeomNode]]":
    paths: list[Any] = [root, *root.find_all_matches("**/+GeomNode")]
    return [path for path in paths if isinstance(path.node(), GeomNode)]


def _is_blended(state: RenderState) -> bool:
    transparency = state.get_attrib(TransparencyAttrib)
    return isinstance(transparency, TransparencyAttrib) and transparency.mode in BLENDED
