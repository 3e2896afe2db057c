"""Small models of the kinds of vehicle that are awkward to import. Each is built facing +Y."""

import numpy as np
from scipy.spatial import ConvexHull

from models.mesh import merge
from models.primitives import box, cylinder, extrusion, loft, sphere, tube
from tests.models.importing.files import GRAY, HUBS, File, body, wheel

ROAD_RADIUS, BELT, BELT_WIDTH, GAUGE = 0.32, 0.07, 0.6, 2.8
ROAD_WHEELS = np.linspace(2.2, -2.2, 6)
END_WHEELS = [(3.05, 0.85, 0.26), (-3.0, 0.8, 0.36)]  # y, z and radius
PIVOT, DECK, HULL_LENGTH, MUZZLE = 0.4, 1.6, 7.0, 7.6


def colored(*rgb):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*rgb, 1], "metallicFactor": 0}}


def game_car(proxy=None, wheels=None, material=None):
    """A car with two collision boxes, and a dozen collision spheres in four rows."""
    file, paint = File(), colored(0.1, 0.3, 0.8)
    file.node(body(), paint, name="Cube")
    for number, hub in enumerate(HUBS):
        file.node(wheel().moved(*hub), paint, name=f"Cylinder.00{number}", extras=wheels)
    places = [(x, y, z) for x in (-0.5, 0.5) for y in (-1.8, -0.6, 0.6, 1.7) for z in (0.6, 1.1)]
    for number, place in enumerate(p for p in places if p[1] < 0 or p[2] < 1):
        ball = sphere(0.45 if place[2] < 1 else 0.44, GRAY).moved(*place)
        file.node(ball, material, name=f"Sphere.{number:03}", extras=proxy)
    if proxy:
        for size, center in (((1.8, 4.2, 0.6), (0, 0, 0.6)), ((1.6, 2, 0.6), (0, -0.7, 1.2))):
            file.node(box(size, GRAY, center), material, name="Cube.001", extras=proxy)
    return file


def belt_outline(margin, end_wheels=END_WHEELS):
    """Counterclockwise (y, z) points at `margin` outside the wheels."""
    circles = [*((y, ROAD_RADIUS + BELT, ROAD_RADIUS) for y in ROAD_WHEELS), *end_wheels]
    turns = np.exp(2j * np.pi * np.arange(24) / 24)
    points = np.concatenate([y + 1j * z + (r + margin) * turns for y, z, r in circles])
    points = points[:, None].view(float)
    return points[ConvexHull(points).vertices]


def loop_belt(end_wheels=END_WHEELS):
    inner, outer = (belt_outline(margin, end_wheels) for margin in (0, BELT))
    inner = inner[np.linalg.norm(inner - outer[:, None], axis=2).argmin(axis=1)]
    half = BELT_WIDTH / 2
    sections = [
        [(-half, *a), (half, *a), (half, *b), (-half, *b)]
        for a, b in zip(inner, outer, strict=True)
    ]
    return loft([*sections, sections[0]], GRAY, caps=False)


def link_belt():
    """Separate links, each with a guide horn that is separate too."""
    corners = belt_outline(BELT / 2) @ (1, 1j)
    corners = np.append(corners, corners[0])
    along = np.append(0, np.cumsum(np.abs(np.diff(corners))))
    joints = np.interp(np.linspace(0, along[-1], 81), along, corners)
    link = box((BELT_WIDTH, 0.14, BELT), GRAY) + box((0.04, 0.05, 0.09), GRAY, (0, 0, 0.085))
    return merge(
        link.turned(pitch=np.degrees(np.angle(chord))).moved(0, middle.real, middle.imag)
        for chord, middle in zip(np.diff(joints), (joints[1:] + joints[:-1]) / 2, strict=True)
    )


def block_belt():
    return extrusion(belt_outline(BELT), -BELT_WIDTH / 2, BELT_WIDTH / 2, GRAY)


def twin_wheel(radius):
    """Two discs, with a gap for the guide horns."""
    return wheel(radius, 0.14).moved(0.16).both_sides()


def tank(belt=loop_belt, one_wheel=lambda r: wheel(r, 0.4), heading=0, end_wheels=END_WHEELS):
    """By name. Its engine deck is low and overhangs little, as the nose of a car would."""
    side = [(2.9, 0.45), (3.6, 1.1), (3.5, DECK), (-1.6, DECK), (-3.4, 1.35), (-3.0, 0.45)]
    fenders = box((0.7, 6.6, 0.04), GRAY, (GAUGE / 2, 0, 1.32)).both_sides()
    plan = np.array([(0.6, 1.5), (1.2, 0.5), (1.1, -1.9), (-1.1, -1.9), (-1.2, 0.5), (-0.6, 1.5)])
    rings = [np.insert(plan * size, 2, z, axis=1) for size, z in ((1, 0.1), (0.8, 0.75))]
    turret = loft(rings, GRAY) + cylinder(0.95, 0.12, GRAY, "z").moved(z=0.05)
    hatch = cylinder(0.3, 0.15, GRAY, "z").moved(0.4, -0.3, 0.82)
    aerial = tube([(-0.7, -1.3, 0.7), (-0.7, -1.4, 2.4)], 0.01, GRAY, 4)
    gun = tube([(0, 1.2, 0.4), (0, MUZZLE - PIVOT, 0.4)], 0.09, GRAY)
    parts = {"hull": extrusion(side, -1.05, 1.05, GRAY) + fenders}
    parts["crate"] = box((0.5, 0.5, 0.2), GRAY, (0.6, 2.9, DECK + 0.1))
    for name, mesh in {"top": turret, "fittings": hatch + aerial, "tube": gun}.items():
        parts[name] = mesh.turned(heading).moved(0, PIVOT, DECK)
    if one_wheel:
        hubs = [*((y, ROAD_RADIUS + BELT, ROAD_RADIUS) for y in ROAD_WHEELS), *end_wheels]
        parts["rollers"] = merge(one_wheel(r).moved(GAUGE / 2, y, z) for y, z, r in hubs)
        parts["rollers"] = parts["rollers"].both_sides()
    if belt:
        parts["belts"] = belt().moved(GAUGE / 2).both_sides()
    return parts


def kart():
    """1.85 m long, with a racing kart's wheelbase, tracks and tires."""
    rail = tube([(0.2, 0.75, 0.06), (0.3, 0.1, 0.06), (0.3, -0.75, 0.06)], 0.016, GRAY)
    pod = box((0.2, 0.62, 0.14), GRAY, (0.53, 0, 0.12), 0.03)
    nose = box((1.0, 0.26, 0.13), GRAY, (0, 0.87, 0.11), 0.04)
    back = box((0.36, 0.05, 0.42), GRAY, bevel=0.015).turned(pitch=25).moved(0, -0.42, 0.27)
    column = tube([(0, 0.55, 0.06), (0, 0.15, 0.45)], 0.012, GRAY)
    steering = wheel(0.1, 0.025).turned(90).turned(pitch=-45).moved(0, 0.15, 0.45)
    front, rear = (
        wheel(0.13, 0.13).moved(0.52, 0.52, 0.13),
        wheel(0.14, 0.2).moved(0.58, -0.52, 0.14),
    )
    return {
        "frame": merge([rail.both_sides(), box((0.5, 0.9, 0.01), GRAY, (0, 0.25, 0.05)), column]),
        "panels": merge(
            [pod.both_sides(), nose, box((1.3, 0.1, 0.1), GRAY, (0, -0.8, 0.14), 0.03)]
        ),
        "chair": back + box((0.36, 0.32, 0.05), GRAY, (0, -0.18, 0.09), 0.015) + steering,
        "motor": box((0.2, 0.25, 0.26), GRAY, (0.32, -0.36, 0.2), 0.03),
        "rounds": (front + rear).both_sides(),
    }


def kart_shell():
    """84 triangles, with a hollow behind the nose and another behind the seat."""
    top = [(1.02, 0.2), (0.9, 0.24), (0.7, 0.23), (0.55, 0.27), (0.4, 0.4), (0.25, 0.56)]
    top += [(0.05, 0.56), (-0.1, 0.47), (-0.25, 0.45), (-0.4, 0.5), (-0.56, 0.5), (-0.6, 0.36)]
    top += [(-0.7, 0.27), (-0.8, 0.24), (-0.87, 0.22), (-0.88, 0.12), (-0.86, 0.04)]
    bottom = [(-0.5, 0.03), (0, 0.025), (0.5, 0.03), (1.0, 0.04), (1.03, 0.12)]
    return extrusion([*top, *bottom], -0.68, 0.68, GRAY)


def buggy(seat_y):
    """An open frame with no lamps, whose front is told only by its low nose."""
    hoop = [
        (0.6, 2.0, 0.4),
        (0.6, 0.2, 0.45),
        (0.55, -0.4, 1.5),
        (0.6, -1.7, 1.0),
        (0.6, -1.7, 0.4),
    ]
    floor = box((1.3, 3.7, 0.12), GRAY, (0, 0.15, 0.35)) + box((1, 1, 0.7), GRAY, (0, -1.1, 0.76))
    seat = box((0.4, 0.06, 0.5), GRAY, (0, -0.2, 0.68)) + box((0.4, 0.35, 0.05), GRAY, (0, 0, 0.45))
    rounds = merge(wheel(0.4, 0.3).moved(0.85, y, 0.4) for y in (1.25, -0.95))
    return {
        "frame": tube(hoop, 0.04, GRAY).both_sides() + floor,
        "rounds": rounds.both_sides(),
        "panels": box((0.03, 1.5, 0.5), GRAY, (0.66, 0.1, 0.6)).both_sides(),
        "cargo": box((1.2, 1.1, 0.6), GRAY, (0, 0, 0.72)),
        "red": (seat + sphere(0.12, GRAY).moved(0, -0.08, 1.06)).moved(y=seat_y),
    }


def pickup():
    """A tall cab between a low hood and a low bed."""
    parts = {str(hub): wheel().moved(*hub) for hub in HUBS}
    frame = box((1.8, 5, 0.45), GRAY, (0, -0.2, 0.6))
    return parts | {"body": frame + box((1.6, 1.4, 1.0), GRAY, (0, 0.4, 1.3))}
