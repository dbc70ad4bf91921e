"""summary.csv and changes.csv."""

import csv
from pathlib import Path
from typing import Mapping, Sequence

from gclab import measures, wording
from gclab.changes import Changes
from gclab.estimates import Estimate
from gclab.overhead import Overhead
from gclab.plan import Cell, Contender
from gclab.results import Results

Fields = dict[str, str | float | None]

FORMULA_STARTS = ("=", "+", "-", "@")


def write_summary(results: Results, path: Path) -> None:
    """A line for each contender in each cell."""
    overheads = {
        "wall_overhead_percent": Overhead(results, measures.ELAPSED),
        "cpu_overhead_percent": Overhead(results, measures.CPU),
    }
    axes = list(
        dict.fromkeys(name for c, each in results.pairs() for name in (*c.axes, *each.axes))
    )
    lines = []
    for cell, contender in results.pairs():
        line = _identity(results, cell, contender, axes)
        for each in measures.MEANS:
            line |= _with_interval(each.key, results.mean([cell], contender, each.key))
        if contender is results.baseline:
            line |= _with_interval("speedup", None) | {"verdict": "baseline"}
        else:
            speedup = results.advantage([cell], contender, results.baseline)
            line |= _with_interval("speedup", speedup) | {"verdict": wording.verdict(speedup)}
        for name, overhead in overheads.items():
            line |= _with_interval(name, overhead.percent([cell], contender))
        runs = results.runs(cell, contender)
        lines.append(line | {each.key: runs.median(each.key) for each in measures.MEDIANS})
    _write(path, list(lines[0]), lines)


def write_changes(changes: Changes, path: Path) -> None:
    lines = [
        {"cell": each.where, "contender": each.contender.label, "key": each.cost.key}
        | _with_interval("ratio", each.ratio)
        | {"verdict": each.verdict}
        for each in changes.ratios
    ]
    _write(path, ["cell", "contender", "key", *_with_interval("ratio", None), "verdict"], lines)


def _identity(results: Results, cell: Cell, contender: Contender, axes: Sequence[str]) -> Fields:
    runs = results.runs(cell, contender)
    swept = {**cell.axes, **contender.axes}
    return {
        "workload": cell.workload,
        "cell": cell.label,
        "contender": contender.label,
        "collector": contender.collector,
        **{f"axes.{name}": swept.get(name) for name in axes},
        "heap_bytes": runs.records[0]["heap_bytes"] if runs.records else None,
        "hosts": " ".join(sorted({run["host"] for run in runs.records})),
        "runs": len(runs.records),
        "failed": len(runs.failed),
        "status": runs.failure or "ok",
    }


def _with_interval(name: str, estimate: Estimate | None) -> Fields:
    low, high = estimate.interval if estimate and estimate.interval else (None, None)
    return {name: estimate.value if estimate else None, f"{name}_low": low, f"{name}_high": high}


def _field(value: str | float | None) -> str | float | None:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
        return f"'{value}"
    return float(f"{value:.9g}") if isinstance(value, float) else value


def _write(
    path: Path, columns: Sequence[str], lines: Sequence[Mapping[str, str | float | None]]
) -> None:
    """Every text is quoted, since some spreadsheets also split at semicolons and spaces."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_field(line[column]) for column in columns] for line in lines)
