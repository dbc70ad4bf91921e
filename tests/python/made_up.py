"""Writes results folders whose right answers are known."""

import json
import random

from gclab.folders import read_sweeps
from gclab.results import Results

NOISE = (1 / 1.01, 1, 1.01)


def run(cell, contender, seconds, status="ok", host="here", paused=0.0, **keys):
    """A label such as "cache heap=2x rate=1000" gives the run its options."""
    axes = axes_of(cell) | axes_of(contender)
    heap = axes.get("heap", "64M")
    multiple = float(heap[:-1]) if heap.endswith("x") else None
    options = {name: int(text) if text.isdigit() else text for name, text in axes.items()}
    ladder = [[percent, 10 + percent * seconds] for percent in (0, 50, 90, 99, 100)]
    measured = {
        "checksum": "0123456789abcdef",
        "wall_s": seconds,
        "cpu_s": seconds,
        "pause_s": paused,
        "pause_cpu_s": paused,
        "first_full_gc_s": seconds,
        "full_gc_s": seconds,
        "median_pause_us": 100,
        "max_pause_us": 1000,
        "latency_p999_us": 1000 * seconds if "rate" in axes else None,
        "peak_rss_bytes": 2**26,
        "detail": {
            "pause_us": ladder,
            "latency_us": ladder if "rate" in axes else None,
            "utilization": [[100, 0, 0], [1000, 0.5, 0.4], [10000, 0.9, 0.9]],
            "phases": [["pause", "young", 3, paused], ["concurrent", "mark", 1, seconds / 2]],
            "occupancy": [[1000, 60000], [2000, 20000]],
            "paused": [0, 40, 0],
            "concurrent": [100, 50, 0],
            "stalled": [],
        },
    }
    return {
        "cell": cell,
        "contender": contender,
        "host": host,
        "status": status,
        "message": None if status == "ok" else "it went wrong",
        "heap_bytes": int((multiple * 32 if multiple else int(heap[:-1])) * 2**20),
        "heap_multiple": multiple,
        "options": {"ops": 500, "mutators": 2} | options,
        **(measured if status == "ok" else dict.fromkeys(measured)),
        **keys,
    }


def runs(cell, contender, seconds, paused=0.0, **keys):
    """Three, within 1% of one another."""
    return [run(cell, contender, seconds * x, paused=paused * x, **keys) for x in NOISE]


def noisy_runs(cell, contender, seconds, generator: random.Random, count=5):
    return [run(cell, contender, seconds * generator.lognormvariate(0, 0.1)) for _ in range(count)]


def axes_of(label):
    return dict(word.split("=") for word in label.split()[1:] if "=" in word)


def _name(label):
    return " ".join(word for i, word in enumerate(label.split()) if not i or "=" not in word)


def plan_of(records):
    cells, contenders = (dict.fromkeys(r[key] for r in records) for key in ("cell", "contender"))
    return {
        "format": 1,
        "experiment": "0123456789abcdef",
        "shard": 1,
        "shards": 1,
        "invocations": len(NOISE),
        "build": {"commit": "abc", "jdk": None},
        "cells": [
            {
                "label": label,
                "workload": _name(label),
                "series": " ".join(word for word in label.split() if not word.startswith("heap=")),
                "settings": axes_of(label),
                "axes": axes_of(label),
            }
            for label in cells
        ],
        "contenders": [
            {
                "label": label,
                "name": _name(label),
                "collector": _name(label),
                "model": "peer" if label == "ours" else None,
                "axes": axes_of(label),
            }
            for label in contenders
        ],
    }


def write_folder(folder, records, planned=None, **plan_keys):
    """The plan is that of the `planned` records, which by default are all there."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plan.json").write_text(json.dumps(plan_of(planned or records) | plan_keys))
    (folder / "runs.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder


def results_of(folder, records, planned=None, **options):
    (sweep,) = read_sweeps([write_folder(folder, records, planned)])
    return Results(sweep, **options)


def words(text):
    """The lines, with single spaces."""
    return [" ".join(line.split()) for line in text.splitlines()]
