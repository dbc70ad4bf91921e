"""What changed between two sweeps: a row for each cell, and a panel for each cost."""

import statistics
from functools import partial
from typing import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gclab import wording
from gclab.changes import GATED, Change, Changes
from gclab.figures import canvas, rows
from gclab.figures.canvas import Heading, Sketch
from gclab.results import Results

TITLE = "Change since the earlier sweep"
MAX_ROWS = 24


def sketches(changes: Changes) -> Iterator[Sketch]:
    if any(change.cost in GATED for change in changes.ratios):
        yield Sketch("changes", TITLE, partial(_draw, changes))


def _draw(changes: Changes) -> Figure:
    results = changes.after
    compared = {change.where for change in changes.by_cell}
    cells, omission = canvas.thin_out(
        [c for c in results.cells if c.label in compared], "cell", MAX_ROWS
    )
    means = list(dict.fromkeys(change.where for change in changes.means))
    labels = [cell.label for cell in cells] + means
    costs = [cost for cost in GATED if any(change.cost is cost for change in changes.ratios)]
    note = f"Further left is better. Lines are 95% intervals; hollow is {wording.NO_DIFFERENCE}."
    heading = Heading(TITLE, note + omission, canvas.contender_keys(results))
    figure, panels = rows.panels(heading, results, labels, [3.6] * len(costs))
    for panel, cost in zip(panels, costs):
        shown = [each for each in changes.ratios if each.cost is cost and each.where in labels]
        _draw_changes(panel, results, labels, shown)
        panel.set_title(cost.title)
        canvas.label_axes(panel, "change (%)", "")
    for row, cell in enumerate(cells):
        for each in results.contenders:
            if failure := results.runs(cell, each).failure:
                rows.note(panels[0], 0, rows.y(results, row, each), failure, canvas.FAILURE_INK)
    return figure


def _draw_changes(
    panel: Axes, results: Results, labels: Sequence[str], changes: Sequence[Change]
) -> None:
    percents = [change.ratio.rescaled(100, -100) for change in changes]
    for change, percent in zip(changes, percents):
        looks = canvas.looks(results, change.contender)
        y = rows.y(results, labels.index(change.where), change.contender)
        if percent.interval:
            panel.plot(percent.interval, [y, y], color=looks.color, linewidth=1)
        fill = looks.color if change.ratio.differs_from_one else "white"
        panel.plot(percent.value, y, markerfacecolor=fill, **vars(looks))
    panel.axvline(0, color=canvas.INK, linewidth=0.6)
    # The widest intervals run off the panel.
    usual = statistics.median([abs(end) for each in percents for end in each.interval or ()] or [0])
    reach = max([5, 2.5 * usual, *(1.4 * abs(each.value) for each in percents)])
    panel.set_xlim(max(-reach, -100), reach)
