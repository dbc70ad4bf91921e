"""The comparison as one figure: a row for each cell, and a panel for each measure."""

from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from gclab import wording
from gclab.estimates import Estimate
from gclab.results import Results

# Okabe and Ito's palette, which stays distinct under color blindness.
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F"]
MARKERS = "osD^vPX*"
INK = "#333333"
STYLE = {
    "text.parse_math": False,  # A label is the user's text, whatever dollar signs it holds.
    "font.size": 9.5,
    "text.color": INK,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.edgecolor": "#BBBBBB",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#DDDDDD",
    "ytick.left": False,
}
ROW_FILL = 0.8  # The share of a row that its bars take.


@dataclass(frozen=True)
class Mark:
    """The place of one contender in one row."""

    cells: Sequence[str]
    contender: str
    y: float
    height: float
    color: str
    marker: str


def save(results: Results, paths: Sequence[Path]) -> None:
    """Writes the figure in the format of each path's extension."""
    with matplotlib.rc_context(STYLE):
        figure = _draw(results)
        for path in paths:
            figure.savefig(path)


def _draw(results: Results) -> Figure:
    rows = [(cell, [cell]) for cell in results.cells]
    finished = results.finished_cells(results.contenders)
    if len(finished) > 1:
        rows.append((wording.mean_label(len(finished), len(results.cells)), finished))
    marks = list(_marks(results, [cells for _, cells in rows]))
    height = min(2.0 + len(rows) * (0.17 * len(results.contenders) + 0.16), 100)

    figure = Figure(figsize=(13, height), dpi=130, layout="constrained")
    panels = figure.subplots(1, 4, sharey=True, width_ratios=[1.7, 1.1, 1.1, 1])
    _draw_speed(panels[0], results, marks)
    _draw_cpu(panels[1], results, marks)
    single_cells = [mark for mark in marks if len(mark.cells) == 1]
    _draw_pauses(panels[2], results, single_cells)
    _draw_memory(panels[3], results, single_cells)
    _draw_rows(panels, [label for label, _ in rows], has_mean=len(finished) > 1)
    _draw_heading(figure, results, finished, marks[: len(results.contenders)])
    return figure


def _marks(results: Results, rows: Sequence[Sequence[str]]) -> Iterator[Mark]:
    height = ROW_FILL / len(results.contenders)
    for row, cells in enumerate(rows):
        for i, contender in enumerate(results.contenders):
            y = row - ROW_FILL / 2 + (i + 0.5) * height
            color, marker = COLORS[i % len(COLORS)], MARKERS[i % len(MARKERS)]
            yield Mark(cells, contender, y, height, color, marker)


def _note(panel: Axes, mark: Mark, x: float, text: str) -> None:
    panel.annotate(
        text, (x, mark.y), xytext=(4, -0.5), textcoords="offset points", va="center", fontsize=8
    )


def _draw_bars(
    panel: Axes, bars: Sequence[tuple[Mark, Estimate | None, str]], notes_from: float = 0
) -> None:
    """Each bar has its interval and a note. An interval far beyond every bar is cut short."""
    limit = 1.5 * max((estimate.value for _, estimate, _ in bars if estimate), default=1)
    longest = limit / 1.5
    for mark, estimate, note in bars:
        end = estimate.value if estimate else 0
        panel.barh(mark.y, end, mark.height * 0.9, color=mark.color)
        if estimate and estimate.interval:
            end = min(estimate.interval[1], limit)
            panel.plot([estimate.interval[0], end], [mark.y] * 2, color=INK, linewidth=1)
            if end == limit:
                panel.plot(end, mark.y, ">", color=INK, markersize=3)
        longest = max(longest, end)
        _note(panel, mark, max(end, notes_from), note)
    panel.set_xlim(0, max(longest * 1.2, notes_from * 1.32))  # Room for the notes.


def _draw_speed(panel: Axes, results: Results, marks: Sequence[Mark]) -> None:
    bars = []
    for mark in marks:
        speed = results.advantage(mark.cells, mark.contender, results.baseline)
        note = results.failure(mark.cells[0], mark.contender) or "the baseline failed"
        if speed and mark.contender == results.baseline:
            speed = Estimate(1, None)
            throughput = results.mean(mark.cells, mark.contender, "throughput")
            note = f"{wording.count(throughput.value)} ops/s" if throughput else ""
        elif speed:
            note = f"{speed.value:.2f}×" + ("" if speed.differs_from_one else " ≈")
        bars.append((mark, speed, note))
    _draw_bars(panel, bars, notes_from=1)
    panel.axvline(1, color=INK, linewidth=0.6, zorder=0.8)
    panel.set_title("Throughput (more is better)")
    panel.set_xlabel(f"× {results.baseline}; ≈ marks {wording.NO_DIFFERENCE}")


def _draw_cpu(panel: Axes, results: Results, marks: Sequence[Mark]) -> None:
    means = [(mark, results.mean(mark.cells, mark.contender, "cpu_s")) for mark in marks]
    _draw_bars(panel, [(m, cpu, wording.digits(cpu.value) if cpu else "") for m, cpu in means])
    panel.set_title("CPU time")
    panel.set_xlabel("seconds, all threads")


def _draw_pauses(panel: Axes, results: Results, marks: Sequence[Mark]) -> None:
    """A stall stops a mutator as surely as a pause, so the longest of each is shown."""
    drawn = []
    for mark in marks:
        median, longest, stall = (
            results.median(mark.cells[0], mark.contender, key)
            for key in ("median_pause_us", "max_pause_us", "max_stall_us")
        )
        if median and longest:
            panel.plot([median, longest], [mark.y] * 2, color=mark.color, linewidth=2.5, alpha=0.5)
            panel.plot(longest, mark.y, mark.marker, color=mark.color, markersize=5.5)
            drawn += [median, longest]
        if stall:
            panel.plot(stall, mark.y, mark.marker, color=mark.color, markersize=5.5, mfc="white")
            drawn.append(stall)
    panel.set_xlim(min(drawn, default=10) / 3, max(drawn, default=1e4) * 3.5)
    panel.set_xscale("log")
    panel.xaxis.set_major_locator(LogLocator(numticks=7))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value / 1000:g}"))
    panel.set_title("Pauses, median to longest")
    panel.set_xlabel("ms; hollow is the longest stall")


def _draw_memory(panel: Axes, results: Results, marks: Sequence[Mark]) -> None:
    peaks = [(m, results.median(m.cells[0], m.contender, "peak_rss_bytes")) for m in marks]
    mebibytes = [(mark, peak / 2**20) for mark, peak in peaks if peak]
    _draw_bars(panel, [(mark, Estimate(peak, None), f"{peak:.0f}") for mark, peak in mebibytes])
    panel.set_title("Peak resident memory")
    panel.set_xlabel("MiB")


def _draw_rows(panels: Sequence[Axes], labels: Sequence[str], has_mean: bool) -> None:
    panels[0].set_yticks(range(len(labels)), labels)
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    if has_mean:
        panels[0].get_yticklabels()[-1].set_fontweight("bold")
    for panel in panels:
        panel.grid(axis="x")
        for row in range(1, len(labels), 2):
            panel.axhspan(row - 0.5, row + 0.5, color="#F5F5F5", linewidth=0, zorder=0)


def headline(results: Results, cells: Sequence[str]) -> str:
    """The fastest contender against the next."""
    means = {each: results.mean(cells, each, "wall_s") for each in results.contenders}
    times = {contender: mean.value for contender, mean in means.items() if mean}
    if len(times) < 2:
        return ", ".join(results.contenders)
    first, second = sorted(times, key=times.__getitem__)[:2]
    speed = results.advantage(cells, first, second)
    if speed and speed.differs_from_one:
        return f"{first} is the fastest: {wording.ratio(speed)} the throughput of {second}"
    return f"{first} against {second}: {wording.ratio(speed)}, {wording.NO_DIFFERENCE}"


def _draw_heading(
    figure: Figure, results: Results, cells: Sequence[str], marks: Sequence[Mark]
) -> None:
    """Puts the answer, the method and the legend in a band above the panels."""
    columns = 5
    band = 0.62 + 0.24 * -(-len(marks) // columns)  # Inches.
    height = figure.get_figheight()
    figure.get_layout_engine().set(rect=(0.005, 0.05 / height, 0.99, 1 - (band + 0.1) / height))
    method = wording.method(results.invocations)
    figure.text(0.01, 1 - 0.12 / height, headline(results, cells), va="top", size=13, weight="bold")
    figure.text(0.01, 1 - 0.38 / height, f"Times are {method}.", va="top")
    keys = [Line2D([], [], color=m.color, marker=m.marker, markersize=7, lw=0) for m in marks]
    figure.legend(
        keys,
        [mark.contender for mark in marks],
        loc="upper left",
        bbox_to_anchor=(0.002, 1 - 0.52 / height),
        ncols=columns,
        frameon=False,
        handletextpad=0.2,
    )
