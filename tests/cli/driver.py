"""Runs the built command. GCLAB names it; by default it is build/gclab."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Sequence

ROOT = Path(__file__).resolve().parents[2]
GCLAB = Path(os.environ.get("GCLAB", ROOT / "build" / "gclab")).resolve()
FAULTY = GCLAB.with_name("gclab-faulty")
"""The same command with the workload of faulty.c."""

MOCK_SYSTEM = str(GCLAB.parent / "tests" / "mock_system.so")
"""For LD_PRELOAD. tests/hard/mock_system.h lists its variables."""

SMALL = "--size 16 --ops 2000 --heap 16M"
ENVIRONMENT = {name: text for name, text in os.environ.items() if not name.startswith("GCLAB_")}
ENVIRONMENT["GCLAB_DEVICE"] = "host"  # For any collector that would use a GPU.
ENVIRONMENT["XDG_CACHE_HOME"] = str(GCLAB.parent / "tests" / "cache")

Record = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    code: int
    output: str
    errors: str

    def record(self, code: int = 0) -> Record:
        assert self.code == code, self.errors
        record: Record = json.loads(self.output)
        return record

    def complaint(self, code: int) -> str:
        """The one line on standard error."""
        assert self.code == code, self.errors
        assert self.errors.count("\n") == 1 and self.errors.endswith("\n"), self.errors
        return self.errors


def call(command: Sequence[str | Path], variables: Mapping[str, str] = {}) -> Outcome:
    print(*command)  # pytest shows it if the test fails.
    done = subprocess.run(
        command,
        env={**ENVIRONMENT, **variables},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=240,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def gclab(words: str, *verbatim: str | Path, program: Path = GCLAB, **variables: str) -> Outcome:
    return call([program, *words.split(), *verbatim], variables)


def mock_cgroup(root: Path, files: Mapping[str, object]) -> dict[str, str]:
    """The variables that put a command in a cgroup with these files."""
    (root / "proc/self").mkdir(parents=True)
    (root / "proc/self/cgroup").write_text("0::/job\n")
    (root / "sys/fs/cgroup/job").mkdir(parents=True)
    for name, value in files.items():
        (root / "sys/fs/cgroup/job" / name).write_text(f"{value}\n")
    return {"LD_PRELOAD": MOCK_SYSTEM, "MOCK_CGROUP_ROOT": str(root)}


def write_script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def write_experiment(folder: Path, lines: str) -> Path:
    """An [experiment] of `lines`, which may open further sections. Its runs are small."""
    defaults = {"size": "16", "ops": "2000", "heaps": "16M", "invocations": "2"}
    general, bracket, rest = lines.partition("\n[")
    keys = {line.partition("=")[0].strip() for line in general.splitlines()}
    added = "".join(f"\n{key} = {text}" for key, text in defaults.items() if key not in keys)
    path = folder / "question.ini"
    path.write_text(f"[experiment]\n{general}{added}{bracket}{rest}\n")
    return path


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_runs(folder: Path) -> list[Record]:
    return read_lines(folder / "runs.jsonl")


LISTING = gclab("list --json").record()
COLLECTORS: list[str] = [collector["name"] for collector in LISTING["collectors"]]
ABILITIES = {entry["name"]: set(entry["abilities"]) for entry in LISTING["collectors"]}
WORKLOADS: dict[str, Record] = {entry["name"]: entry for entry in LISTING["workloads"]}


def collectors_with(ability: str) -> list[str]:
    return [name for name in COLLECTORS if ability in ABILITIES[name]]


def collectors_without(ability: str) -> list[str]:
    return [name for name in COLLECTORS if ability not in ABILITIES[name]]


FIRST = (collectors_with("shown_by_default") or COLLECTORS)[0]


def is_applicable(workload: str, collector: str) -> bool:
    entry, abilities = WORKLOADS[workload], ABILITIES[collector]
    has_hints = entry["hints_deaths"] or "frees_on_hints" not in abilities
    return has_hints and set(entry["needs"]) <= abilities


def counts_live(collector: str) -> bool:
    abilities = ABILITIES[collector]
    return "frees_on_hints" in abilities or not abilities & {"conservative", "never_collects"}


def heap(collector: str, mebibytes: int) -> str:
    """The options that give a small run as much room as this gives a compacting collector."""
    if "never_collects" in ABILITIES[collector]:
        return "--heap 1G --no-pretouch"
    is_wasteful = ABILITIES[collector] & {"reserves_half", "outside_memory"}
    return f"--heap {mebibytes * (2 if is_wasteful else 1)}M"
