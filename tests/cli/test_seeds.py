"""Stressed and verified runs give the checksum of a run that barely collects.

SEEDS says which to try, as in `SEEDS=1-200`.
"""

import os

import pytest
from driver import FIRST, collectors_without, gclab, heap, is_applicable

WORK = {
    "trees": "--size 8 --ops 700",
    "cache": "--size 500 --ops 8000",
    "splay": "--size 300 --ops 4000",
    "graph": "--size 700 --ops 12000",
    "queue": "--size 1500 --ops 25000",
    "arrays": "--size 20000 --ops 66000",
    "weak": "--size 600 --ops 8000",
}
FIRST_SEED, LAST_SEED = map(int, os.environ.get("SEEDS", "1-1").split("-"))
PAIRS = [
    (collector, workload)
    for collector in collectors_without("never_collects")
    for workload in WORK
    if is_applicable(workload, collector)
]


@pytest.mark.parametrize("collector, workload", PAIRS)
@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_four_mutators_and_four_workers(seed: int, collector: str, workload: str) -> None:
    command = f"run {workload} {WORK[workload]} --seed {seed} --mutators 4 --json"
    calm = gclab(f"{command} --collector {FIRST} {heap(FIRST, 16)}").record()
    checks = "--gc-threads 4 --verify --stress"
    stressed = gclab(f"{command} --collector {collector} {heap(collector, 16)} {checks}").record()
    assert stressed["checksum"] == calm["checksum"]
