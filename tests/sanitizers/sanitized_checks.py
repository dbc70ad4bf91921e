"""Checks for a sanitized build. GCLAB names its command, and SANITIZE says how it was built."""

import os

import hprof
import pytest
from driver import (
    ABILITIES,
    COLLECTORS,
    GCLAB,
    ROOT,
    WORKLOADS,
    call,
    collectors_with,
    gclab,
    heap,
    is_applicable,
)
from test_seeds import WORK as SEED_WORK

WORK = {
    "pipeline": "--size 300 --ops 2000",
    "join": "--size 8 --ops 60",
    "documents": "--size 8 --ops 200",
    **SEED_WORK,
}
SANITIZE = os.environ["SANITIZE"]
HEADLINE = collectors_with("shown_by_default")
RECLAIMING = [
    name
    for name in COLLECTORS
    if "frees_on_hints" in ABILITIES[name] or "never_collects" not in ABILITIES[name]
]


def test_the_command_has_the_sanitizer():
    variable = "TSAN_OPTIONS" if "thread" in SANITIZE else "ASAN_OPTIONS"
    assert "Available flags for" in gclab("list", **{variable: "help=1"}).errors


# The programs that the other two run are compiled without the sanitizer.
@pytest.mark.parametrize("workload", sorted(WORKLOADS.keys() - {"scheme", "executable"}))
def test_a_workload_runs_clean_under_stress(workload, tmp_path):
    work = WORK.get(workload, "--size 8 --ops 700").split()
    if workload == "replay":
        (tmp_path / "app.hprof").write_bytes(hprof.tangle(2000)[0].segmented())
        work = ["--ops", "200", "--file", tmp_path / "app.hprof"]
    checksums = set()
    # To save time, each collector other than the headline ones takes every third workload.
    others = [name for name in RECLAIMING if name not in HEADLINE]
    chosen = HEADLINE + others[list(WORKLOADS).index(workload) % 3::3]
    for collector in filter(lambda name: is_applicable(workload, name), chosen):
        options = f"--collector {collector} {heap(collector, 16)} --mutators 4 --gc-threads 3"
        outcome = gclab(f"run {workload} {options} --stress --json", *work)
        checksums.add(outcome.record()["checksum"])
        assert "Sanitizer" not in outcome.errors
    assert len(checksums) == 1


@pytest.mark.skipif("thread" in SANITIZE, reason="it cannot see a compiled program's atomics")
def test_the_scheme_compiler_and_runtime_run_clean(tmp_path):
    (tmp_path / "in").write_text("error")
    words = f"run scheme --collector {HEADLINE[0]} --heap 16M --mutators 2 --stress --input"
    outcome = gclab(words, tmp_path / "in", "--program", ROOT / "tests/scheme/faults.scm")
    assert "went wrong" in outcome.complaint(1)


@pytest.mark.parametrize("collector", collectors_with("shown_by_default"))
def test_the_event_files_and_the_open_loop_run_clean(collector, tmp_path):
    options = f"--collector {collector} --heap auto --mutators 2 --rate 1000000 --stress --json"
    files = ["--gc-log", tmp_path / "gc.log", "--trace", tmp_path / "trace.json"]
    outcome = gclab(f"run cache {WORK['cache']} {options}", *files)
    assert outcome.record()["status"] == "ok"
    assert "Sanitizer" not in outcome.errors


if "address" in SANITIZE:

    @pytest.mark.parametrize("size", ["small", "large"])
    @pytest.mark.parametrize("collector", RECLAIMING)
    def test_reading_a_stale_address_is_reported(collector, size):
        programs = list((GCLAB.parent / "tests").glob(f"stale-{collector}*"))
        assert programs
        fault = "use-after-free" if "frees_on_hints" in ABILITIES[collector] else "use-after-poison"
        for program in programs:
            outcome = call([program, size], {"ASAN_OPTIONS": "symbolize=0"})
            assert outcome.output == "the live object holds 1\n"
            assert outcome.code != 0 and fault in outcome.errors

    def test_the_library_has_no_collector_with_outside_memory(tmp_path):
        command = ["make", "-C", ROOT, "--dry-run", f"BUILD={tmp_path}", f"SANITIZE={SANITIZE}"]
        recipes = call([*command, "library"], {"MAKEFLAGS": ""}).output
        assert "collectors/zmark/" in recipes and "collectors/manual/" not in recipes
