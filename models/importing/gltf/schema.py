"""The parts of the glTF 2.0 document that are read, with their types and defaults."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from physics.core.errors import InputError

Count = Annotated[int, Field(ge=0, lt=2**40)]
Number = Annotated[float, Field(ge=-1e30, le=1e30)]  # within a 32-bit float
Pair = tuple[Number, Number]
Triple = tuple[Number, Number, Number]
Quadruple = tuple[Number, Number, Number, Number]
Item = TypeVar("Item")


class Entry(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


class Named(Entry):
    name: str | None = None
    extras: Any = None


class Buffer(Entry):
    byte_length: Count
    uri: str | None = None


class ByteRange(Entry):
    buffer: Count
    byte_length: Count
    byte_offset: Count = 0


class Meshopt(ByteRange):
    byte_stride: Annotated[int, Field(ge=2, le=256)]
    count: Annotated[int, Field(ge=1, lt=2**40)]
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferViewExtensions(Entry):
    meshopt: Meshopt | None = Field(default=None, alias="EXT_meshopt_compression")
    khr_meshopt: Meshopt | None = Field(default=None, alias="KHR_meshopt_compression")


class BufferView(ByteRange):
    byte_stride: Count = 0
    extensions: BufferViewExtensions | None = None


class SparseValues(Entry):
    buffer_view: Count
    byte_offset: Count = 0


class SparseIndices(SparseValues):
    component_type: Literal[5121, 5123, 5125]


class Sparse(Entry):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Entry):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Count
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Count | None = None
    byte_offset: Count = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Entry):
    buffer_view: Count
    attributes: dict[str, Count]


class PrimitiveExtensions(Entry):
    draco: Draco | None = Field(default=None, alias="KHR_draco_mesh_compression")


class Primitive(Entry):
    attributes: dict[str, Count]
    indices: Count | None = None
    material: Count | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Count], ...] = ()
    extensions: PrimitiveExtensions | None = None


class Mesh(Named):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Number, ...] = ()


class Instancing(Entry):
    attributes: dict[str, Count]


class Visibility(Entry):
    visible: bool = True


class NodeExtensions(Entry):
    instancing: Instancing | None = Field(default=None, alias="EXT_mesh_gpu_instancing")
    visibility: Visibility | None = Field(default=None, alias="KHR_node_visibility")


class Node(Named):
    children: tuple[Count, ...] = ()
    mesh: Count | None = None
    skin: Count | None = None
    matrix: Annotated[tuple[Number, ...], Field(min_length=16, max_length=16)] | None = None
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: Quadruple = (0.0, 0.0, 0.0, 1.0)
    scale: Triple = (1.0, 1.0, 1.0)
    weights: tuple[Number, ...] = ()
    extensions: NodeExtensions | None = None


class Skin(Entry):
    joints: Annotated[tuple[Count, ...], Field(min_length=1)]
    inverse_bind_matrices: Count | None = None


class Scene(Entry):
    nodes: tuple[Count, ...] = ()


class Image(Named):
    uri: str | None = None
    buffer_view: Count | None = None


class Sampler(Entry):
    mag_filter: int = 9729
    min_filter: int = 9987
    wrap_s: int = 10497
    wrap_t: int = 10497


class TextureSource(Entry):
    source: Count | None = None


class TextureExtensions(Entry):
    webp: TextureSource | None = Field(default=None, alias="EXT_texture_webp")


class Texture(TextureSource):
    sampler: Count | None = None
    extensions: TextureExtensions | None = None


class TextureTransform(Entry):
    offset: Pair = (0.0, 0.0)
    rotation: Number = 0.0
    scale: Pair = (1.0, 1.0)
    tex_coord: Count | None = None


class TextureUseExtensions(Entry):
    transform: TextureTransform | None = Field(default=None, alias="KHR_texture_transform")


class TextureUse(Entry):
    index: Count
    tex_coord: Count = 0
    extensions: TextureUseExtensions | None = None


class MetallicRoughness(Entry):
    base_color_factor: Quadruple = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: Number = 1.0
    roughness_factor: Number = 1.0
    metallic_roughness_texture: TextureUse | None = None


class SpecularGlossiness(Entry):
    diffuse_factor: Quadruple = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: TextureUse | None = None
    specular_factor: Triple = (1.0, 1.0, 1.0)
    glossiness_factor: Number = 1.0
    specular_glossiness_texture: TextureUse | None = None


class Transmission(Entry):
    transmission_factor: Number = 0.0
    transmission_texture: TextureUse | None = None


class MaterialExtensions(Entry):
    specular_glossiness: SpecularGlossiness | None = Field(
        default=None, alias="KHR_materials_pbrSpecularGlossiness"
    )
    transmission: Transmission | None = Field(default=None, alias="KHR_materials_transmission")


class Material(Named):
    pbr_metallic_roughness: MetallicRoughness | None = None
    emissive_factor: Triple = (0.0, 0.0, 0.0)
    emissive_texture: TextureUse | None = None
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions | None = None


class Asset(Entry):
    version: str
    min_version: str = "2.0"


class Preamble(Entry):
    """The fields that say whether this reader supports the rest of a document."""

    asset: Asset
    extensions_required: tuple[str, ...] = ()


class Document(Preamble):
    scene: Count = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()


Parsed = TypeVar("Parsed", bound=Preamble)


def parse(text: str, kind: type[Parsed]) -> Parsed:
    """Checks JSON text against the schema, and names the first thing wrong with it."""
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["type"] == "json_invalid":
            raise InputError(f"it is truncated or is not glTF ({first['msg']})") from None
        place = ".".join(str(step) for step in first["loc"]) or "the top level"
        raise InputError(f"it is not valid glTF 2 at {place}: {first['msg']}") from None


def pick(items: Sequence[Item], index: int, what: str) -> Item:
    """Follows a reference from one part of the document to another."""
    if index >= len(items):
        raise InputError(f"it refers to {what} {index}, but has only {len(items)}")
    return items[index]
