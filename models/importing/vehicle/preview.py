"""Draws an import from the right and from above, with its wheels, hulls and forward marked."""

import io
from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon, Rectangle

from models.convex import convex_polygon
from models.importing.geometry import moved_points
from models.importing.gltf.textures import Images
from models.importing.vehicle.colors import sample_colors
from models.importing.vehicle.components import Samples, SceneMesh
from models.importing.vehicle.rasterizer import rasterize
from models.importing.vehicle.rig import Rig
from models.mesh import DISPLAY_GAMMA, Floats, Integers, area_vectors, unit
from physics import Blueprint

WHEEL_COLOR, HULL_COLOR, FORWARD_COLOR, TURRET_COLOR = "#0080ff", "#ff7a00", "#00a83c", "#d000d0"

_BACKGROUND = "#cfd8e0"
# The rows are the picture's right, its up, and the direction to the viewer.
_SIDE = np.array([(0.0, 1, 0), (0, 0, 1), (1, 0, 0)])
_TOP = np.array([(0.0, 1, 0), (-1, 0, 0), (0, 0, 1)])
_LIGHT = unit(np.array([0.35, 0.55, 0.75]))  # in those axes
_PIXELS = 1100  # along the vehicle's longest side
_INCHES, _DPI = 10.0, 110
_MARGIN, _ARROW = 0.04, 0.14  # of the longest side


def preview_png(
    rig: Rig, frame: Floats, images: Images, blueprint: Blueprint, doubts: Sequence[str]
) -> bytes:
    """The model is drawn through the preset's `frame`, and the marks come from the `blueprint`."""
    mesh, groups = rig.segments.mesh, rig.placed(frame)
    triangles = np.concatenate([own for own, _ in groups])
    corners = np.vstack([moved_points(mesh.points[mesh.triangles[own]], m) for own, m in groups])
    everything = np.vstack([corners.reshape(-1, 3), *blueprint.hulls, np.zeros(3)])
    longest = float(np.ptp(everything, axis=0).max())
    low, high = everything.min(axis=0), everything.max(axis=0)
    nose = high[1]
    box = np.array([low - _MARGIN * longest, high + _MARGIN * longest])
    box[1, 1] += _ARROW * longest
    width, length, height = np.ptp(box, axis=0)
    caption = "\n".join(fill(doubt, 125) for doubt in doubts)
    rows = 0.92 * _INCHES * (width + height) / max(length, width, height)
    figure = Figure((_INCHES, rows + 1.6 + 0.2 * caption.count("\n")), _DPI, layout="constrained")
    plots = figure.subplots(2, sharex=True, height_ratios=(height, width))
    for plot, view, title in zip(
        plots, (_SIDE, _TOP), ("From the right", "From above"), strict=True
    ):
        start, end = np.sort(box @ view[:2].T, axis=0)
        pixel = longest / _PIXELS
        columns, lines = np.ceil((end - start) / pixel).astype(int)
        placed = (corners @ view.T - (*start, 0)) / pixel - 0.5
        picture = _picture(mesh, images, triangles, placed, columns, lines)
        extent = (start[0], start[0] + columns * pixel, start[1], start[1] + lines * pixel)
        plot.imshow(picture, origin="lower", extent=extent)
        plot.set(title=title, ylabel="m", facecolor=_BACKGROUND, autoscale_on=False)
        _mark(plot, view, blueprint)
        middle = (start[1] + end[1]) / 2
        plot.arrow(
            *(nose + _MARGIN * longest, middle, (_ARROW - _MARGIN / 2) * longest, 0),
            width=0.012 * longest,
            head_length=0.045 * longest,
            length_includes_head=True,
            color=FORWARD_COLOR,
        )
    plots[0].axhline(0, color="black", linewidth=0.8)
    plots[1].set_xlabel(caption, loc="left", color="#b00020", parse_math=False)
    legend = {"Wheels": WHEEL_COLOR, "Collision hulls": HULL_COLOR, "Forward": FORWARD_COLOR}
    if rig.turret:
        x, y, _ = moved_points(rig.turret.pivot, frame)
        plots[1].plot(y, -x, "+", color=TURRET_COLOR, markersize=18, markeredgewidth=2.5)
        legend["Turret's pivot"] = TURRET_COLOR
    keys = [Line2D([], [], color=color, linewidth=3, label=name) for name, color in legend.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), frameon=False)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def _picture(
    mesh: SceneMesh, images: Images, triangles: Integers, corners: Floats, width: int, height: int
) -> Floats:
    """RGBA rows from the bottom up, of the mesh's `triangles` with these `corners` in pixels."""
    normals = unit(area_vectors(corners))
    is_two_sided = np.array([part.material.double_sided for part in mesh.parts])
    front = np.flatnonzero((normals[:, 2] > 0) | is_two_sided[mesh.part_of_triangle[triangles]])
    seen, weights = rasterize(corners[front], width, height)
    pixels = np.flatnonzero(seen >= 0)
    pixels = pixels[np.argsort(triangles[front[seen[pixels]]], kind="stable")]
    hit = front[seen[pixels]]
    samples = Samples(triangles[hit], weights[pixels], corners[hit, 0])
    colors, emissions = sample_colors(mesh, samples, images)
    facing = normals[hit] * np.sign(normals[hit, 2:])
    light = 0.3 + 0.75 * np.maximum(facing @ _LIGHT, 0)
    rgba = np.zeros((width * height, 4))
    lit = np.clip((colors + 0.02) * light[:, None] + emissions, 0, 1)
    rgba[pixels, :3], rgba[pixels, 3] = lit ** (1 / DISPLAY_GAMMA), 1
    return rgba.reshape(height, width, 4)


def _mark(plot: Axes, view: Floats, blueprint: Blueprint) -> None:
    for hull in blueprint.hulls:
        outline = convex_polygon(hull @ view[:2].T)
        plot.add_patch(Polygon(outline, fill=False, color=HULL_COLOR, linewidth=2))
    for hub, wheel in zip(blueprint.hubs, blueprint.wheels, strict=True):
        (x, y), radius, width = view[:2] @ hub, wheel.wheel.radius, wheel.wheel.width
        mark = (
            Circle((x, y), radius)
            if view is _SIDE
            else Rectangle((x - radius, y - width / 2), 2 * radius, width)
        )
        mark.set(fill=False, color=WHEEL_COLOR, linewidth=2)
        plot.add_patch(mark)
    if view is _SIDE and "tracks" in blueprint.table:
        for end in ("idler", "sprocket"):
            _, y, z = blueprint.table["tracks"][end]
            radius = blueprint.wheels[0].wheel.radius
            plot.add_patch(Circle((y, z), radius, fill=False, color=WHEEL_COLOR, linestyle="--"))
