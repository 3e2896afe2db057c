"""Turns imported geometry and materials into Panda3D nodes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import panda3d.core as panda

from models.importing.geometry import ATTRIBUTES, Geometry, join
from models.importing.gltf.materials import Material
from models.importing.gltf.schema import Sampler
from models.importing.gltf.textures import BakedImage, Images, TextureMap
from models.lamps import Lamp, lamp_state
from models.mesh import Mesh, geom_node, textured_format
from models.textures import mipmapped

# glTF names filters and wrap modes by their OpenGL numbers.
_NEAREST = 9728
_MIN_FILTERS: dict[int, Any] = {
    _NEAREST: panda.SamplerState.FT_nearest,
    9729: panda.SamplerState.FT_linear,
    9984: panda.SamplerState.FT_nearest_mipmap_nearest,
    9985: panda.SamplerState.FT_linear_mipmap_nearest,
    9986: panda.SamplerState.FT_nearest_mipmap_linear,
}
_WRAPS: dict[int, Any] = {33071: panda.SamplerState.WM_clamp, 33648: panda.SamplerState.WM_mirror}


class Painter:
    """Makes the nodes of one file, which share its textures and render states."""

    def __init__(self, images: Images) -> None:
        self._images = images
        self._states: dict[Material, panda.RenderState] = {}
        self._opaque_variants: dict[Material, Material] = {}
        self._textures: dict[tuple[int | BakedImage, Sampler, bool], panda.Texture] = {}

    def draw(self, name: str, shapes: Iterable[tuple[Geometry, Material]]) -> panda.NodePath:
        """A node with one draw call for each material."""
        by_material = defaultdict(list)
        for geometry, material in shapes:
            for part, drawn_as in self.split_opaque(geometry, material):
                by_material[drawn_as].append(part.with_attributes(ATTRIBUTES))
        root: panda.NodePath = panda.NodePath(name)
        for material, geometries in by_material.items():
            whole = join(geometries)
            columns = [whole.positions, whole.normals, whole.colors, whole.texcoords]
            rows = np.hstack([c for c in columns if c is not None], dtype=np.float32)
            rows[:, -1] = 1 - rows[:, -1]  # glTF counts image rows from the top
            node = geom_node(name, textured_format(), rows, whole.triangles)
            node.set_geom_state(0, self._state(material))
            root.attach_new_node(node)
        return root

    def split_opaque(
        self, geometry: Geometry, material: Material
    ) -> Iterator[tuple[Geometry, Material]]:
        """Gives the fully opaque triangles of a blended material an opaque copy of that material.

        One atlas often holds a car's paint and its glass. Blended triangles are not sorted, so
        glass that was drawn first would hide the body behind it.
        """
        is_opaque = np.zeros(len(geometry.triangles), bool)
        if material.alpha_mode == "BLEND" and material.color[3] >= 1:
            full = geometry.with_attributes(("texcoords", "colors"))
            assert full.texcoords is not None and full.colors is not None
            is_opaque = self._images.is_opaque_over(
                material.texture, full.texcoords[full.triangles]
            )
            is_opaque &= full.colors[full.triangles, 3].min(axis=1) >= 1
        if is_opaque.any():
            if material not in self._opaque_variants:
                self._opaque_variants[material] = replace(material, alpha_mode="OPAQUE")
            yield geometry.only(is_opaque), self._opaque_variants[material]
            geometry = geometry.only(~is_opaque)
        if len(geometry.triangles):
            yield geometry, material

    def painted(self, geometry: Geometry, material: Material) -> Mesh:
        """The mesh with its material baked into vertex colors, for a distant level of detail."""
        geometry = geometry.with_attributes(ATTRIBUTES)
        assert geometry.normals is not None and geometry.colors is not None
        assert geometry.texcoords is not None
        texels = self._images.colors_at(material.texture, geometry.texcoords)
        finish = (1 - material.roughness, material.metallic)
        if material.metallic_roughness_texture:  # the factors are then only bounds
            finish = (0.0, 0.0)
        paints = np.zeros((len(texels), 8))
        paints[:, :6] = np.clip((*material.color, *finish), 0, 1)
        paints[:, :4] *= texels * geometry.colors
        paints[:, 6:] = material.lamp != Lamp.ALWAYS, material.lamp
        mesh = Mesh(geometry.positions, geometry.normals, paints, geometry.triangles)
        if material.alpha_mode != "OPAQUE":  # leaves out decals, and keeps plain glass
            mesh = mesh.only(texels[mesh.triangles, 3].min(axis=1) >= material.alpha_cutoff)
        return mesh + mesh.inside_out() if material.double_sided else mesh

    def _state(self, material: Material) -> panda.RenderState:
        if material not in self._states:
            self._states[material] = self._make_state(material)
        return self._states[material]

    def _make_state(self, source: Material) -> panda.RenderState:
        material = panda.Material()
        material.base_color = panda.LColor(*np.clip(source.color, 0, 1))
        material.metallic, material.roughness = np.clip([source.metallic, source.roughness], 0, 1)
        # If the emissive texture is unreadable, emit nothing rather than glow all over.
        glows = source.emission_texture is None or self._images.get(source.emission_texture)
        emission = source.emission if glows else (0, 0, 0)
        material.emission = panda.LColor(emission, 1)
        holder: panda.NodePath = panda.NodePath("state")
        holder.set_material(material)
        holder.set_attrib(panda.ColorAttrib.make_vertex())
        if source.double_sided:
            holder.set_two_sided(True)
        if source.alpha_mode == "BLEND":
            holder.set_transparency(panda.TransparencyAttrib.M_alpha)
        elif source.alpha_mode == "MASK":
            cutoff = min(max(source.alpha_cutoff, 0), 1)
            holder.set_attrib(panda.AlphaTestAttrib.make(panda.RenderAttrib.M_greater, cutoff))
        for mode, mapped in (
            (panda.TextureStage.M_modulate, source.texture),
            (panda.TextureStage.M_selector, source.metallic_roughness_texture),
            (panda.TextureStage.M_emission, source.emission_texture),
        ):
            is_color = mode != panda.TextureStage.M_selector
            if mapped and (texture := self._texture(mapped, is_color)):
                holder.set_texture(_stage(mode), texture)
        state = holder.get_state()
        return state if source.lamp == Lamp.ALWAYS else lamp_state(state, source.lamp, emission)

    def _texture(self, mapped: TextureMap, is_color: bool) -> panda.Texture | None:
        key = (mapped.image, mapped.sampler, is_color)
        if key not in self._textures and (image := self._images.get(mapped)):
            texture = mipmapped(f"texture {len(self._textures)}", np.asarray(image)[::-1])
            _set_sampling(texture, mapped.sampler)
            if is_color:
                texture.format = panda.Texture.F_srgb_alpha
            self._textures[key] = texture
        return self._textures.get(key)


def _set_sampling(texture: panda.Texture, sampler: Sampler) -> None:
    if sampler.mag_filter == _NEAREST:
        texture.magfilter = panda.SamplerState.FT_nearest
    texture.minfilter = _MIN_FILTERS.get(sampler.min_filter, texture.minfilter)
    texture.wrap_u = _WRAPS.get(sampler.wrap_s, panda.SamplerState.WM_repeat)
    texture.wrap_v = _WRAPS.get(sampler.wrap_t, panda.SamplerState.WM_repeat)


@cache
def _stage(mode: Any) -> panda.TextureStage:
    stage = panda.TextureStage(f"map {mode}")
    stage.set_mode(mode)
    stage.sort = mode
    return stage
