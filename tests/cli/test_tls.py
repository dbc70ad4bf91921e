"""gclab bench-tls, and the workload that runs on the fallback."""

import pytest
from driver import SMALL, collectors_with, gclab

QUICK = "bench-tls --accesses 10000 --rounds 3"
WAYS = ["inline", "offset", "emitted", "call", "emitted_call", "dynamic", "pthread"]


def test_every_way_is_timed_in_the_default_build() -> None:
    result = gclab(f"{QUICK} --json").record()
    assert (result["back_end"], result["model"]) == ("compiler", "local-exec")
    assert [way["name"] for way in result["ways"]] == WAYS
    assert all(way["get_ns"] > 0 and way["set_ns"] > 0 for way in result["ways"])


def test_the_table_has_two_times_for_each_way() -> None:
    rows = [line.split() for line in gclab(QUICK).output.splitlines()[3:]]
    assert [row[0] for row in rows] == WAYS
    assert all(float(row[1]) >= 0 and float(row[2]) >= 0 for row in rows)


def test_no_rounds_is_bad_input() -> None:
    assert "rounds" in gclab("bench-tls --rounds 0").complaint(2)


@pytest.mark.parametrize("collector", collectors_with("shown_by_default"))
def test_the_fallback_does_the_same_work(collector: str) -> None:
    fast, fallback = (
        gclab(f"run {workload} --collector {collector} {SMALL} --heap 32M --mutators 2 --json")
        for workload in ("trees", "trees_tls_call")
    )
    assert fast.record()["checksum"] == fallback.record()["checksum"]
