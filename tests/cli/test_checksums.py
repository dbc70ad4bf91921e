"""Every collector does the work of tests/checksums.tsv."""

import csv

import pytest
from driver import COLLECTORS, LISTING, ROOT, Record, gclab

Row = dict[str, str]

with open(ROOT / "tests" / "checksums.tsv", newline="") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))
STANDARD_SIZES = {entry["name"]: str(entry["standard_size"]) for entry in LISTING["workloads"]}
STANDARD = [row for row in ROWS if row["size"] == STANDARD_SIZES[row["workload"]]]
SMALL = [row for row in ROWS if row not in STANDARD]


def name(row: Row) -> str:
    return f"{row['workload']}-{row['mutators']}"


def run(row: Row, collector: str, options: str) -> Record:
    command = f"run {row['workload']} --collector {collector} --mutators {row['mutators']} --json"
    return gclab(f"{command} {options}").record()


@pytest.mark.parametrize("row", SMALL, ids=name)
@pytest.mark.parametrize("collector", COLLECTORS)
def test_small_rows_under_verify_and_stress(collector: str, row: Row) -> None:
    # Four mutators can each be building a tree of 4 MiB at once.
    work = f"--size {row['size']} --ops {row['ops']} --seed {row['seed']}"
    record = run(row, collector, f"{work} --heap 24M --verify --stress")
    assert record["checksum"] == row["checksum"]
    assert record["allocated_objects"] == int(row["allocated_objects"])


@pytest.mark.parametrize("row", STANDARD, ids=name)
@pytest.mark.parametrize("collector", COLLECTORS)
def test_standard_rows_with_default_options(collector: str, row: Row) -> None:
    assert run(row, collector, "")["checksum"] == row["checksum"]
