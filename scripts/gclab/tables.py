"""The comparison as plain text."""

from typing import Callable, Sequence

from gclab import wording
from gclab.results import Results

Row = list[str]

FULL_COLLECTIONS = {"first full GC": "first_full_gc_s", "second full GC": "full_gc_s"}
DELAYS_AND_MEMORY: dict[str, tuple[str, wording.Unit]] = {
    "paused": ("pause_s", wording.seconds),
    "median": ("median_pause_us", wording.microseconds),
    "longest": ("max_pause_us", wording.microseconds),
    "stalled": ("stall_s", wording.seconds),
    "MMU": ("mmu_10ms", wording.share),
    "p99": ("latency_p99_us", wording.microseconds),
    "p99.9": ("latency_p999_us", wording.microseconds),
    **{title: (key, wording.seconds) for title, key in FULL_COLLECTIONS.items()},
    "peak RSS": ("peak_rss_bytes", wording.size),
}


def render(results: Results) -> str:
    """Every table. The answer is at the end, where a terminal leaves it in view."""
    sections = [_delays_and_memory(results), _speed(results)]
    for contender in results.contenders:
        if model := results.model_of(contender):
            sections.append(_against_model(results, contender, model))
    return "\n".join(section for section in sections if section)


def _lay_out(title: str, header: Row, rows: Sequence[Row], left: Sequence[int]) -> str:
    """Aligns the columns in `left` to the left. The last item of a short row is a free remark."""
    if not rows:
        return ""
    whole = [header] + [row if len(row) == len(header) else row[:-1] for row in rows]
    widths = [max(len(row[i]) for row in whole if i < len(row)) for i in range(len(header))]
    lines = [title, ""]
    for row in [header, *rows]:
        items = [
            item.ljust(width) if i in left or len(row) < len(header) else item.rjust(width)
            for i, (item, width) in enumerate(zip(row, widths))
        ]
        lines.append(("  " + "  ".join(items)).rstrip())
    return "\n".join(lines) + "\n"


def _rows_by_cell(results: Results, numbers: Callable[[str, str], Row]) -> list[Row]:
    rows = []
    for cell in results.cells:
        for contender in results.contenders:
            failure = results.failure(cell, contender)
            rows.append([cell if contender == results.baseline else "", contender])
            rows[-1] += [failure] if failure else numbers(cell, contender)
    return rows


def _delays_and_memory(results: Results) -> str:
    columns = {
        title: column
        for title, column in DELAYS_AND_MEMORY.items()
        if column[0] in results.runs and results.runs[column[0]].notna().any()
    }

    def numbers(cell: str, contender: str) -> Row:
        medians = [(results.median(cell, contender, key), unit) for key, unit in columns.values()]
        return [wording.MISSING if value is None else unit(value) for value, unit in medians]

    if not any(results.finished_cells([contender]) for contender in results.contenders):
        return ""
    title = "Pauses and memory: medians over the runs. MMU is over 10 ms, with stalls counted."
    return _lay_out(title, ["", "", *columns], _rows_by_cell(results, numbers), left=(0, 1))


def _speed_numbers(results: Results, cells: Sequence[str], contender: str) -> Row:
    row = [
        wording.mean(results.mean(cells, contender, "throughput"), wording.count),
        wording.mean(results.mean(cells, contender, "wall_s"), wording.seconds),
        wording.mean(results.mean(cells, contender, "cpu_s"), wording.seconds),
    ]
    if contender == results.baseline:
        return row + ["baseline", ""]
    speed = results.advantage(cells, contender, results.baseline)
    return row + [wording.ratio(speed), wording.verdict(speed)]


def _speed(results: Results) -> str:
    rows = _rows_by_cell(results, lambda cell, each: _speed_numbers(results, [cell], each))
    cells = results.finished_cells(results.contenders)
    for contender in results.contenders if len(cells) > 1 else []:
        label = wording.mean_label(len(cells), len(results.cells))
        numbers = _speed_numbers(results, cells, contender)
        rows.append([label if contender == results.baseline else "", contender, *numbers])
    title = f"Speed: {wording.method(results.invocations)}."
    header = ["", "", "operations/s", "elapsed", "CPU", "relative speed", ""]
    return _lay_out(title, header, rows, left=(0, 1, 5, 6))


def _against_model(results: Results, contender: str, model: str) -> str:
    costs = {"CPU": "cpu_s", **FULL_COLLECTIONS}

    def row(label: str, cells: Sequence[str]) -> Row:
        speed = results.advantage(cells, contender, model)
        others = [results.advantage(cells, contender, model, key) for key in costs.values()]
        return [label, wording.ratio(speed), wording.verdict(speed), *map(wording.ratio, others)]

    cells = results.finished_cells([contender, model])
    rows = [row(cell, [cell]) for cell in cells]
    if len(cells) > 1:
        rows.append(row(wording.mean_label(len(cells), len(results.cells)), cells))
    title = f"{contender} against its model, {model}: above 1 is better for {contender}."
    return _lay_out(title, ["", "speed", "", *costs], rows, left=range(3 + len(costs)))
