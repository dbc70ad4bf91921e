"""Hints of death, and runs whose workload and collector do not suit each other."""

from pathlib import Path

import pytest
from driver import (
    COLLECTORS,
    FIRST,
    SMALL,
    WORKLOADS,
    collectors_with,
    gclab,
    is_applicable,
    read_runs,
)

HINTING = [name for name, entry in WORKLOADS.items() if entry["hints_deaths"]]
UNSUITED = [(w, c) for w in WORKLOADS for c in COLLECTORS if not is_applicable(w, c)]


@pytest.mark.parametrize("workload", HINTING)
@pytest.mark.parametrize("collector", collectors_with("frees_on_hints"))
def test_hints_free_exactly_what_a_trace_finds_dead(collector: str, workload: str) -> None:
    # Enough operations for `arrays` to copy a row.
    command = f"run {workload} --size 16 --ops 66000 --heap 64M --mutators 2 --json"
    freed = gclab(f"{command} --collector {collector}").record()
    traced = gclab(f"{command} --collector parallel_scavenge --references wide").record()
    for key in ("checksum", "allocated_bytes", "live_bytes"):
        assert freed[key] == traced[key]


@pytest.mark.parametrize("workload, collector", UNSUITED)
def test_run_says_not_applicable(workload: str, collector: str) -> None:
    outcome = gclab(f"run {workload} --collector {collector} --json")
    record = outcome.record(2)
    assert (record["status"], record["wall_s"]) == ("not_applicable", None)
    assert "not applicable" in record["message"] and record["message"] in outcome.complaint(2)


def test_it_is_no_failure_of_a_comparison(tmp_path: Path) -> None:
    command = f"compare graph queue --collectors {FIRST},manual {SMALL} --invocations 1 --out"
    outcome = gclab(command, tmp_path)
    assert outcome.code == 0 and "not applicable" in outcome.output
    failed = [run for run in read_runs(tmp_path) if run["status"] != "ok"]
    assert [(run["workload"], run["collector"]) for run in failed] == [("graph", "manual")]


def test_it_is_no_failure_of_a_sweep(tmp_path: Path) -> None:
    experiment = tmp_path / "hints.ini"
    experiment.write_text(
        "[experiment]\nworkloads = graph, queue\ncollectors = manual\n"
        "invocations = 1\nsize = 16\nops = 100\n"
    )
    assert gclab("sweep", experiment, "--out", tmp_path / "out").code == 0
    assert [run["status"] for run in read_runs(tmp_path / "out")] == ["not_applicable", "ok"]


def test_an_unbounded_heap_has_no_minimum() -> None:
    assert "ignores --heap" in gclab("minheap queue --collector manual").complaint(2)
