"""A small track as a modeler would export it, with named meshes, empties and extras."""

import math

from models.primitives import box
from tests.models.importing.files import GRAY, file_of

LEFT = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]  # a quarter turn about glTF's up axis


def color(name, red, green, blue):
    finish = {"baseColorFactor": [red, green, blue, 1], "metallicFactor": 0}
    return {"name": name, "pbrMetallicRoughness": finish}


def track_file():
    """The road runs along +Y, from a spawn node at the origin to a barrier at 60 m."""
    meshes = {
        "Terrain": box((200, 200, 1), GRAY, (0, 0, -0.51)),
        "Road": box((12, 160, 1), GRAY, (0, 0, -0.5)),
        "Barrier.001": box((12, 1, 2), GRAY, (0, 60.5, 1)),
        "Coin": box((1, 1, 1), GRAY, (20, 20, 1)),
    }
    materials = {
        "Terrain": color("Lawn", 0.1, 0.4, 0.05),
        "Road": color("Tarmac", 0.15, 0.15, 0.15),
        "Barrier.001": color("Concrete", 0.6, 0.6, 0.6),
        "Coin": color("Gold", 0.9, 0.6, 0.0),
    }
    file = file_of(meshes, materials)
    file.document["nodes"][2]["extras"] = {"damage": 3, "fatal": False}
    file.add("nodes", name="spawn")
    gates = [
        file.add("nodes", name="Checkpoint 10", translation=[0, 0, -30], rotation=LEFT),
        file.add("nodes", name="Checkpoint 2", scale=[6, 1, 1], extras={"bonus": 5}),
    ]
    file.add("nodes", name="Gates", translation=[0, 1, -20], children=gates)
    return file
