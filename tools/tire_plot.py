"""Draws docs/mfeval.png: our Magic Formula curves over MFeval's points.

Run it as `python -m tools.tire_plot FOLDER`, where each NAME.tir has MFeval's outputs in NAME.csv.
"""

import io
import sys
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from game.reports.plots import COLORS, STYLE
from physics import MagicFormula

PICTURE = Path(__file__).parent.parent / "docs" / "mfeval.png"
TIRES = {"pac2002_van": "PAC2002", "mf61_sample": "Magic Formula 6.1"}
PANELS = (("kappa", "Fx", "N"), ("alpha", "Fy", "N"), ("alpha", "Mz", "N·m"))
SLIPS = {"kappa": "Slip ratio", "alpha": "Slip angle (rad)"}


def _draw(axes: Axes, path: Path, slip: str, output: str) -> None:
    """The table's rows of pure slip, upright and at the file's pressure."""
    tire = MagicFormula.load(path)
    table = np.genfromtxt(path.with_suffix(".csv"), delimiter=",", names=True)
    (other,) = SLIPS.keys() - {slip}
    is_pure = (table[other] == 0) & (table["gamma"] == 0)
    table = table[is_pure & (table["pressure"] == table["pressure"][0])]
    slips = np.linspace(table[slip].min(), table[slip].max(), 400)
    for load, color in zip(np.unique(table["Fz"]), COLORS, strict=False):
        rows, ours = table[table["Fz"] == load], tire.evaluate(load, **{slip: slips})
        axes.plot(slips, getattr(ours, output.lower()), color=color, label=f"{load:.0f} N")
        axes.plot(rows[slip], rows[output], "o", color=color, markersize=3.5, fillstyle="none")


def main(folder: Path) -> None:
    with matplotlib.rc_context(STYLE):
        figure, file = Figure((11, 5.6), layout="constrained"), io.BytesIO()
        figure.suptitle("Lines are Contact Patch's, and circles MFeval's")
        for row, (name, title) in zip(figure.subplots(len(TIRES), 3), TIRES.items(), strict=True):
            for axes, (slip, output, unit) in zip(row, PANELS, strict=True):
                _draw(axes, folder / f"{name}.tir", slip, output)
                axes.set(xlabel=SLIPS[slip], ylabel=f"{output} ({unit})")
            row[0].legend(title=title, loc="upper left")
        figure.savefig(file, format="png", dpi=90)
    Image.open(file).convert("RGB").quantize(64).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
