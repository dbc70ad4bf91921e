"""Tables and charts from made-up folders, whose right answers are known."""

import json
from pathlib import Path
from typing import Sequence

import pytest

from gclab import chart, tables
from gclab.results import Record, Results, ResultsError

NOISE = (1 / 1.01, 1, 1.01)


def runs(cell: str, contender: str, seconds: float, status: str = "ok") -> list[Record]:
    times = ["wall_s", "cpu_s", "pause_s", "first_full_gc_s", "full_gc_s"]
    others = ["median_pause_us", "max_pause_us", "peak_rss_bytes"]
    return [
        {"cell": cell, "contender": contender, "status": status, "max_stall_us": None}
        | {key: seconds * noise if status == "ok" else None for key in times + others}
        | {"options": {"ops": 500, "mutators": 2}}
        for noise in NOISE
    ]


def write_folder(folder: Path, records: Sequence[Record]) -> Path:
    def labels(key: str) -> list[str]:
        return list(dict.fromkeys(record[key] for record in records))

    plan = {
        "format": 1,
        "invocations": len(NOISE),
        "cells": [{"label": label} for label in labels("cell")],
        "contenders": [
            {"label": label, "model": "peer" if label == "ours" else None}
            for label in labels("contender")
        ],
    }
    (folder / "plan.json").write_text(json.dumps(plan))
    (folder / "runs.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder


def section(results: Results, title: str) -> list[str]:
    """The lines from a title on, with single spaces."""
    text = tables.render(results)
    return [" ".join(line.split()) for line in text[text.index(title):].splitlines()]


@pytest.fixture
def results(tmp_path: Path) -> Results:
    """Ours is 8 times as fast in one cell and half as fast in another; it once fails the third."""
    records = runs("a", "peer", 8) + runs("a", "ours", 1) + runs("b", "peer", 1)
    records += runs("b", "ours", 2) + runs("c", "peer", 1) + runs("c", "ours", 1)[:2]
    return Results.load(write_folder(tmp_path, records + runs("c", "ours", 1, "out_of_memory")[:1]))


def test_the_speed_table(results: Results) -> None:
    lines = section(results, "Speed")
    assert "a peer 125 ±3% 8.00 s ±3% 8.00 s ±3% baseline" in lines
    assert "ours 500 ±3% 2.00 s ±3% 2.00 s ±3% 0.50× [0.49, 0.51] slower" in lines
    assert "ours out of memory (1/3)" in lines
    assert "ours 707 ±1% 1.41 s ±1% 1.41 s ±1% 2.00× [1.97, 2.03] faster" in lines


def test_a_collector_is_shown_against_its_model(results: Results) -> None:
    mean = section(results, "ours against its model, peer")[-1]
    assert mean.startswith("geometric mean of 2 finished 2.00× [1.97, 2.03] faster")


def test_the_headline_gives_the_answer(results: Results) -> None:
    assert chart.headline(results, ["a", "b"]).startswith("ours is the fastest: 2.00×")
    assert chart.headline(results, ["b"]).startswith("peer is the fastest: 2.00×")


def test_equal_collectors_show_no_difference(tmp_path: Path) -> None:
    results = Results.load(write_folder(tmp_path, runs("a", "x", 1) + runs("a", "ours", 1.001)))
    assert section(results, "Speed")[-1].endswith("no difference shown")
    assert "model" not in tables.render(results)
    assert chart.headline(results, ["a"]).endswith("no difference shown")


@pytest.mark.parametrize("status", ["ok", "crash"])
def test_labels_stay_text_in_the_chart(tmp_path: Path, status: str) -> None:
    records = runs(r"$\nonsense$ <b>", "$x^$", 1, status) + runs("b", "other", 1, status)
    chart.save(Results.load(write_folder(tmp_path, records)), [tmp_path / "chart.svg"])
    picture = (tmp_path / "chart.svg").read_text()
    assert r"$\nonsense$ &lt;b&gt;" in picture and "not run" in picture


def test_a_torn_last_line_is_left_out(tmp_path: Path) -> None:
    with open(write_folder(tmp_path, runs("a", "x", 1)) / "runs.jsonl", "a") as file:
        file.write('{"cell": "a", "cont')
    assert len(Results.load(tmp_path).runs) == len(NOISE)


def test_another_folder_is_refused(tmp_path: Path) -> None:
    with pytest.raises(ResultsError, match="not a gclab results folder"):
        Results.load(tmp_path)
