"""Prints how far more workers could speed up each kind of collection, from task times in traces.

    parallelism.py TRACE.json...      as written by `gclab run --trace`

  serial time     the part of a pause in which no task runs
  work            the serial time and the times of all tasks: what one worker would need
  critical path   the serial time and the longest task of each step: what any number would need

A step that steals work adds no task to the critical path, because its long tasks share their work.
Its true limit is the depth of the object graph, which task times do not show.

A concurrent collector gets a row for each generation's cycles too. Their concurrent phases take the
place of a pause, and workers share the work of every task but the scan of a stack.
"""

import json
import sys
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

GENERATIONS = ("young", "old")


@dataclass(frozen=True, order=True)
class Slice:
    start: float
    end: float
    name: str


@dataclass
class Totals:
    count: int = 0
    serial: float = 0
    work: float = 0
    critical_path: float = 0


def within(outer: Slice, ordered: list[Slice]) -> list[Slice]:
    first, end = (bisect_left(ordered, Slice(time, 0, "")) for time in (outer.start, outer.end))
    return ordered[first:end]


def covered_time(ordered: list[Slice]) -> float:
    total = reached = 0.0
    for each in ordered:
        total += max(each.end - max(each.start, reached), 0)
        reached = max(reached, each.end)
    return total


def add_pause(totals: Totals, pause: Slice, steps: list[Slice], tasks: list[Slice]) -> None:
    serial = pause.end - pause.start - covered_time(tasks)
    totals.count += 1
    totals.serial += serial
    totals.work += serial + sum(task.end - task.start for task in tasks)
    totals.critical_path += serial
    for step in steps:
        own = within(step, tasks)
        if all(task.name != "steal" for task in own):
            totals.critical_path += max((task.end - task.start for task in own), default=0)


def add_phase(totals: Totals, phase: Slice, tasks: list[Slice]) -> None:
    serial = phase.end - phase.start - covered_time(tasks)
    totals.count += phase.name.endswith("select")  # Each cycle has one.
    totals.serial += serial
    totals.work += serial + sum(task.end - task.start for task in tasks)
    unshared = (task.end - task.start for task in tasks if task.name in ("stacks", "callbacks"))
    totals.critical_path += serial + max(unshared, default=0)


def read_slices(trace: Path) -> dict[tuple[str, str], list[Slice]]:
    """In order of time, by their kind and by the generation of their track, which may be empty."""
    generations: dict[int, str] = {}
    slices: dict[tuple[str, str], list[Slice]] = defaultdict(list)
    for event in json.loads(trace.read_text())["traceEvents"]:
        if event.get("name") == "thread_name":
            first_word = event["args"]["name"].split()[0]
            generations[event["tid"]] = first_word if first_word in GENERATIONS else ""
        # The time of a barrier is spent waiting for other tasks.
        elif "dur" in event and event["name"] not in ("wait", "ready to trace"):
            key = event["cat"], generations.get(event.get("tid"), "")
            slices[key].append(Slice(event["ts"], event["ts"] + event["dur"], event["name"]))
    for each in slices.values():
        each.sort()
    return slices


def totals_by_kind(trace: Path) -> dict[str, Totals]:
    slices = read_slices(trace)
    totals: dict[str, Totals] = defaultdict(Totals)
    for pause in slices["pause", ""]:
        add_pause(totals[pause.name], pause, within(pause, slices["step", ""]),
                  within(pause, slices["task", ""]))
    for generation in GENERATIONS:
        for phase in slices["phase", generation]:
            add_phase(totals[f"{generation} cycle"], phase,
                      within(phase, slices["task", generation]))
    return {name: each for name, each in totals.items() if each.count > 0}


def main(traces: list[str]) -> None:
    print("| Trace | Kind | Count | Work, ms | Serial share | Critical path, ms | Bound |")
    print("|---|---|---|---|---|---|---|")
    for trace in map(Path, traces):
        for name, each in sorted(totals_by_kind(trace).items()):
            print(f"| `{trace.stem}` | {name} | {each.count} "
                  f"| {each.work / each.count / 1e3:.2f} | {each.serial / each.work:.1%} "
                  f"| {each.critical_path / each.count / 1e3:.3f} "
                  f"| {each.work / each.critical_path:.0f}× |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
