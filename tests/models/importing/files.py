"""Builds glTF files in code: a plain car, and the awkward ways in which people export one."""

import base64
import io
import json
import os
from pathlib import Path

import DracoPy
import numpy as np
import pytest
from PIL import Image

from models.importing.gltf.writer import Writer
from models.importing.level.terrain import Y_UP_TO_Z_UP
from models.mesh import Paint, merge
from models.primitives import box, cylinder, extrusion, lathe

GRAY = Paint("#808080")
TO_GLTF = Y_UP_TO_Z_UP[:3, :3]  # for row vectors; a car built along +Y then faces -Z
RADIUS, WIDTH, WHEELBASE, TRACK = 0.33, 0.22, 2.7, 1.6
HUBS = [(x * TRACK / 2, y * WHEELBASE / 2, RADIUS) for y in (1, -1) for x in (-1, 1)]
TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)


def sample(relative):
    """The path of a published model, or a skip where there are none."""
    folder = os.environ.get("CONTACT_PATCH_SAMPLES")
    if not folder:
        pytest.skip("CONTACT_PATCH_SAMPLES does not name a folder of sample models")
    return Path(folder) / relative


def tire(radius=RADIUS, width=WIDTH, sides=20):
    half, bead = width / 2, 0.65 * radius
    shoulder = [(0.95 * radius, -half), (radius, -0.7 * half), (radius, 0.7 * half)]
    profile = [(bead, -half), *shoulder, (0.95 * radius, half), (bead, half)]
    return lathe(profile, GRAY, "x", sides)


def rim(radius=RADIUS, width=WIDTH):
    """A barrel, a hub and five spokes, none of which touch."""
    spoke = box((0.1 * width, 0.12 * radius, 0.45 * radius), GRAY, (0.3 * width, 0, 0.38 * radius))
    barrel = lathe([(0.64 * radius, -0.45 * width), (0.64 * radius, 0.45 * width)], GRAY, "x")
    hub = cylinder(0.14 * radius, 0.8 * width, GRAY, "x", 8)
    return merge([barrel, hub, *(spoke.turned(pitch=72 * n) for n in range(5))])


def wheel(radius=RADIUS, width=WIDTH):
    return tire(radius, width) + rim(radius, width)


def caliper():
    return box((0.06, 0.07, 0.13), GRAY, (0, -0.14, 0))


def body():
    """A hatchback: a low nose, and a tall tail."""
    side = [(2.0, 0.25), (2.1, 0.7), (0.9, 0.9), (0.3, 1.45), (-1.9, 1.45), (-2.2, 0.9)]
    return extrusion([*side, (-2.2, 0.25)], -0.85, 0.85, GRAY)


def car(one_wheel=None):
    """The parts of a car, 4.3 m long, by name."""
    one_wheel = one_wheel or wheel()
    return {"body": body()} | {f"part {n}": one_wheel.moved(*hub) for n, hub in enumerate(HUBS)}


class File(Writer):
    def primitive(self, mesh, material=None):
        """A mesh in Panda3D's axes as a primitive in glTF's."""
        attributes = {"POSITION": self.accessor((mesh.vertices @ TO_GLTF).astype(np.float32))}
        indices = self.accessor(mesh.triangles.astype(np.uint32).ravel())
        primitive = {"attributes": attributes, "indices": indices}
        if material is not None:
            primitive["material"] = self.add("materials", **material)
        return primitive

    def mesh(self, mesh, material=None):
        return self.add("meshes", primitives=[self.primitive(mesh, material)])

    def node(self, mesh, material=None, **fields):
        return self.add("nodes", mesh=self.mesh(mesh, material), **fields)

    def show(self, **primitive):
        """A node for one primitive."""
        return self.add("nodes", mesh=self.add("meshes", primitives=[primitive]))

    def under(self, linear):
        """Puts every node so far under one parent with this matrix."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = linear, np.asarray(linear) @ (3.0, -7.0, 11.0)
        nodes = self.document["nodes"]
        held = {child for node in nodes for child in node.get("children", [])}
        roots = [index for index in range(len(nodes)) if index not in held]
        self.add("nodes", children=roots, matrix=matrix.T.ravel().tolist())
        return self

    def save(self, path, buffer_uri=None):
        """As GLB or as text by the suffix. Text has its buffer embedded unless it is named."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.casefold() == ".glb":
            path.write_bytes(self.glb())
            return path
        embedded = "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        buffers = [{"byteLength": len(self.binary), "uri": buffer_uri or embedded}]
        path.write_text(json.dumps(self.document | {"buffers": buffers}), encoding="utf-8")
        return path


def file_of(parts, materials=None):
    """A node for each named mesh, with every pivot at the origin."""
    file = File()
    for name, mesh in parts.items():
        file.node(mesh, (materials or {}).get(name), name=name)
    return file


def one_triangle():
    file = File()
    file.show(attributes={"POSITION": file.accessor(TRIANGLE)})
    return file


def image_bytes(pixels, kind="PNG"):
    data = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(data, kind, lossless=True)
    return data.getvalue()


def textured_square(image, texture=None, **use):
    """A square that stands in the XY plane, with the image the right way up on it."""
    file = File()
    corners = np.array([[-1, -1, 0], [1, -1, 0], [-1, 1, 0], [1, 1, 0]], np.float32)
    texcoords = np.array([[0, 1], [1, 1], [0, 0], [1, 0]], np.float32)
    file.add(
        "images", **({"uri": image} if isinstance(image, str) else {"bufferView": file.view(image)})
    )
    index = file.add("textures", **(texture or {"source": 0}))
    finish = {"baseColorTexture": {"index": index, **use}, "metallicFactor": 0}
    attributes = {"POSITION": file.accessor(corners), "TEXCOORD_0": file.accessor(texcoords)}
    file.show(
        attributes=attributes, mode=5, material=file.add("materials", pbrMetallicRoughness=finish)
    )
    return file


def draco_file(mesh, declared=None, **options):
    file = File()
    stream = DracoPy.encode(mesh.vertices, mesh.triangles, quantization_bits=16, **options)
    count = len(mesh.vertices)
    positions = file.add("accessors", componentType=5126, type="VEC3", count=count)
    declared = declared or len(mesh.triangles)
    indices = file.add("accessors", componentType=5125, type="SCALAR", count=3 * declared)
    draco = {"bufferView": file.view(stream), "attributes": {"POSITION": 0}}
    extensions = {"KHR_draco_mesh_compression": draco}
    file.show(attributes={"POSITION": positions}, indices=indices, extensions=extensions)
    file.document["extensionsRequired"] = list(extensions)
    return file


def motorcycle(steer=0):
    frame = extrusion([(0.4, 0.3), (0.5, 0.9), (-0.9, 0.8), (-0.3, 0.3)], -0.15, 0.15, GRAY)
    bars = cylinder(0.025, 0.8, GRAY, "x").moved(0, 0.45, 1.05)
    wheels = [
        wheel(0.3, 0.12).turned(turn).moved(0, y, 0.3) for y, turn in ((0.7, steer), (-0.7, 0))
    ]
    return {"all": merge([frame, bars, *wheels])}


def sweep(node):
    """The half width and the radius that a node sweeps as it turns about X."""
    reaches = []
    for angle in range(0, 90, 6):
        node.set_p(angle)
        reaches.append(np.abs(node.get_tight_bounds()).max(axis=0))
    node.set_p(0)
    x, y, z = np.max(reaches, axis=0)
    return x, max(y, z)
