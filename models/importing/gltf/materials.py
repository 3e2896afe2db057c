"""A glTF material reduced to what is drawn: metallic-roughness, emission and alpha."""

from dataclasses import dataclass, replace
from typing import Any

from models.importing.gltf import schema
from models.importing.gltf.conversions import (
    DIELECTRIC_F0,
    GLASS_OPACITY,
    SpecularGlossinessBake,
    TransmissionBake,
)
from models.importing.gltf.textures import BakedImage, TextureMap
from models.lamps import Lamp
from models.mesh import DISPLAY_GAMMA


@dataclass(frozen=True, eq=False)
class Material:
    """Colors are linear, and each texture multiplies the factors that it goes with."""

    name: str = ""
    extras: Any = None
    color: schema.Quadruple = (0.8, 0.8, 0.8, 1.0)
    metallic: float = 0.0
    roughness: float = 0.8
    emission: schema.Triple = (0.0, 0.0, 0.0)
    texture: TextureMap | None = None
    metallic_roughness_texture: TextureMap | None = None
    emission_texture: TextureMap | None = None
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    uses_vertex_alpha: bool = False
    double_sided: bool = False
    lamp: Lamp = Lamp.ALWAYS  # what switches its emission on

    @property
    def textures(self) -> list[TextureMap]:
        """Its textures. A mesh gets the coordinates of the first, and all are drawn with those."""
        maps = (self.texture, self.emission_texture, self.metallic_roughness_texture)
        return [texture for texture in maps if texture]

    @property
    def is_invisible(self) -> bool:
        return self.alpha_mode != "OPAQUE" and self.color[3] <= 0


def read_material(source: schema.Material, document: schema.Document) -> Material:
    pbr = source.pbr_metallic_roughness or schema.MetallicRoughness()
    extensions = source.extensions or schema.MaterialExtensions()
    material = Material(
        name=source.name or "",
        extras=source.extras,
        color=pbr.base_color_factor,
        metallic=pbr.metallic_factor,
        roughness=pbr.roughness_factor,
        emission=source.emissive_factor,
        texture=_texture_map(pbr.base_color_texture, document),
        metallic_roughness_texture=_texture_map(pbr.metallic_roughness_texture, document),
        emission_texture=_texture_map(source.emissive_texture, document),
        alpha_mode=source.alpha_mode,
        alpha_cutoff=source.alpha_cutoff,
        uses_vertex_alpha=source.alpha_mode != "OPAQUE",
        double_sided=source.double_sided,
    )
    # A textured metallic-roughness fallback is the author's own conversion, so it is preferred.
    if extensions.specular_glossiness and not material.texture:
        material = _with_specular_glossiness(material, extensions.specular_glossiness, document)
    elif extensions.transmission and not material.is_invisible:
        material = _with_transmission(material, extensions.transmission, document)
    if material.alpha_mode == "OPAQUE":
        material = replace(material, color=(*material.color[:3], 1.0))
    return material


def _with_specular_glossiness(
    material: Material, source: schema.SpecularGlossiness, document: schema.Document
) -> Material:
    diffuse = _texture_map(source.diffuse_texture, document)
    specular = _texture_map(source.specular_glossiness_texture, document)
    material = replace(material, texture=diffuse, metallic_roughness_texture=None)
    # The default specular is a perfect mirror, which would hide the only color that a file gives.
    stated = source.model_fields_set
    is_diffuse_only = "specular_factor" not in stated and any(source.diffuse_factor[:3])
    is_diffuse_only &= not stated.isdisjoint({"diffuse_factor", "diffuse_texture"})
    if not specular and (is_diffuse_only or max(source.specular_factor) <= DIELECTRIC_F0):
        roughness = 1.0 - source.glossiness_factor
        return replace(material, color=source.diffuse_factor, metallic=0.0, roughness=roughness)
    bake = SpecularGlossinessBake(
        (_image_index(diffuse), _image_index(specular)),
        source.diffuse_factor[:3],
        source.specular_factor,
        source.glossiness_factor,
    )
    alpha = source.diffuse_factor[3]
    if mapping := diffuse or specular:
        return replace(
            material,
            color=(1.0, 1.0, 1.0, alpha),
            metallic=1.0,
            roughness=1.0,
            texture=replace(mapping, image=BakedImage(bake, 0)),
            metallic_roughness_texture=replace(mapping, image=BakedImage(bake, 1)),
        )
    base, pbr = (texel.ravel().tolist() for texel in bake.compute([None, None]))
    red, green, blue = (channel**DISPLAY_GAMMA for channel in base[:3])
    return replace(material, color=(red, green, blue, alpha), roughness=pbr[1], metallic=pbr[2])


def _with_transmission(
    material: Material, source: schema.Transmission, document: schema.Document
) -> Material:
    metallic = material.metallic_roughness_texture if material.metallic > 0 else None
    if source.transmission_factor <= 0 or (material.metallic >= 1 and not metallic):
        return material
    maps = (material.texture, _texture_map(source.transmission_texture, document), metallic)
    bake = TransmissionBake(
        (_image_index(maps[0]), _image_index(maps[1]), _image_index(maps[2])),
        source.transmission_factor,
        material.metallic,
        material.color[3],
        material.alpha_mode,
        material.alpha_cutoff,
    )
    # With `BLEND`, the cutoff only tells a distant stand-in which triangles to keep.
    material = replace(material, alpha_mode="BLEND", alpha_cutoff=GLASS_OPACITY / 2)
    if mapping := next(filter(None, maps), None):
        texture = replace(mapping, image=BakedImage(bake))
        return replace(material, color=(*material.color[:3], 1.0), texture=texture)
    (texel,) = bake.compute([None, None, None])
    return replace(material, color=(*material.color[:3], texel[3].item()))


def _image_index(texture: TextureMap | None) -> int | None:
    return texture.image if texture and isinstance(texture.image, int) else None


def _texture_map(use: schema.TextureUse | None, document: schema.Document) -> TextureMap | None:
    if use is None:
        return None
    texture = schema.pick(document.textures, use.index, "texture")
    image = ((texture.extensions and texture.extensions.webp) or texture).source
    if image is None:
        return None
    schema.pick(document.images, image, "image")
    sampler = schema.Sampler()
    if texture.sampler is not None:
        sampler = schema.pick(document.samplers, texture.sampler, "sampler")
    transform = (use.extensions and use.extensions.transform) or schema.TextureTransform()
    texcoord_set = use.tex_coord if transform.tex_coord is None else transform.tex_coord
    return TextureMap(image, sampler, texcoord_set, transform)
