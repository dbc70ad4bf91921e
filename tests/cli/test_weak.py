"""The weak workload does the same work whenever its collections happen."""

import pytest
from driver import Record, collectors_with, gclab, heap

COLLECTORS = collectors_with("weak_references")
SHOWN = [name for name in collectors_with("shown_by_default") if name in COLLECTORS]
SMALL = "--size 400 --ops 20000 --seed 7"
SMALL_CHECKSUMS = {1: "8a03c0f2c088a66f", 4: "22bcbbcbc6899b8c"}
STANDARD_CHECKSUM = "eb22e5270111f88f"


def run(collector: str, options: str) -> Record:
    return gclab(f"run weak --collector {collector} --json {options}").record()


@pytest.mark.parametrize("mutators", SMALL_CHECKSUMS)
@pytest.mark.parametrize("mebibytes, checks", [(4, ""), (256, ""), (8, "--verify --stress")])
@pytest.mark.parametrize("collector", COLLECTORS)
def test_checksum_does_not_depend_on_collections(
    collector: str, mebibytes: int, checks: str, mutators: int
) -> None:
    record = run(collector, f"{SMALL} --mutators {mutators} {heap(collector, mebibytes)} {checks}")
    assert record["checksum"] == SMALL_CHECKSUMS[mutators]


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_heap_too_small_for_the_resources_gets_them_finalized(collector: str) -> None:
    work = "--size 8000 --ops 400000 --mutators 4"
    tight = run(collector, f"{work} {heap(collector, 8)}")
    assert tight["counters"]["weak_references_cleared"] > 0
    assert tight["counters"]["finalizers_made_pending"] > 0
    assert tight["checksum"] == run(collector, work)["checksum"]


@pytest.mark.parametrize("size", [1, 2, 5])
def test_the_smallest_sizes(size: int) -> None:
    options = f"--size {size} --ops 5000 --heap 8M --verify --stress"
    assert len({run(collector, options)["checksum"] for collector in COLLECTORS}) == 1


@pytest.mark.parametrize("collector", SHOWN)
def test_standard_size(collector: str) -> None:
    assert run(collector, "")["checksum"] == STANDARD_CHECKSUM
