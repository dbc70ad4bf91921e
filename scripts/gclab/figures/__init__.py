"""The figures of a report. Each module offers sketches, which are drawn only when saved."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import matplotlib

from gclab.changes import Changes
from gclab.figures import curves, differences, distributions, occupancy, overview, phases
from gclab.figures.canvas import STYLE, Sketch
from gclab.results import Results

FORMATS = ("pdf", "svg", "png")

# Without a date, the same runs give the same files.
METADATA = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@dataclass(frozen=True)
class Saved:
    name: str
    title: str
    svg: Path


def sketches(results: Results, changes: Changes | None = None) -> list[Sketch]:
    """Every figure that these results have data for, in the order of the page."""
    return [
        *(differences.sketches(changes) if changes else []),
        overview.sketch(results),
        *curves.sketches(results),
        *distributions.sketches(results),
        *phases.sketches(results),
        *occupancy.sketches(results),
    ]


def save(sketch: Sketch, stem: Path, formats: Sequence[str] = FORMATS) -> Saved:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The SVG still has the text.
        figure = sketch.draw()
        for extension in formats:
            figure.savefig(f"{stem}.{extension}", metadata=METADATA[extension])
    return Saved(sketch.name, sketch.title, Path(f"{stem}.svg"))


def save_all(wanted: Sequence[Sketch], folder: Path) -> list[Saved]:
    return [save(sketch, folder / sketch.name) for sketch in wanted]
