"""`gclab sweep` and `gclab minheap`: what runs, what is recorded, and how it is shared out."""

import json
import os
import platform
from pathlib import Path

import pytest
from driver import (
    FAULTY,
    FIRST,
    GCLAB,
    Outcome,
    call,
    gclab,
    read_lines,
    read_runs,
    write_experiment,
    write_script,
)

QUEUE = "--size 50000 --ops 2000"
ONE_FAULTY = f"workloads = faulty\ncollectors = {FIRST}\ninvocations = 1\n"


def sweep(folder: Path, lines: str, program: Path = GCLAB) -> Outcome:
    return gclab("sweep", write_experiment(folder, lines), "--out", folder, program=program)


def test_variants_override_workloads_which_override_the_experiment(tmp_path: Path) -> None:
    outcome = sweep(
        tmp_path,
        """workloads = queue, splay
        collectors = parallel_scavenge, <b>"mine"
        invocations = 1
        prefetch = 4
        mutators = 1, 2\n[splay]
        prefetch = 8
        mutators = 1
        [variant <b>"mine"]
        collector = parallel_scavenge
        prefetch = 1, 2
        gc_threads = 3""",
    )
    assert outcome.code == 0 and "9 ok" in outcome.output, outcome.errors
    runs = {(run["cell"], run["contender"]): run for run in read_runs(tmp_path)}
    assert {key: run["options"]["prefetch"] for key, run in runs.items()} == {
        (cell, contender): prefetch
        for cell, own in [("queue mutators=1", 4), ("queue mutators=2", 4), ("splay", 8)]
        for contender, prefetch in [
            ("parallel_scavenge", own),
            ('<b>"mine" prefetch=1', 1),
            ('<b>"mine" prefetch=2', 2),
        ]
    }
    run = runs["queue mutators=2", '<b>"mine" prefetch=1']
    assert run["axes"] == {"mutators": "2", "prefetch": "1"} and run["options"]["gc_threads"] == 3
    assert len(outcome.errors.splitlines()) == 9 and " left] " in outcome.errors


def test_the_folder_records_the_experiment_the_build_and_the_machine(tmp_path: Path) -> None:
    assert sweep(tmp_path, "workloads = queue").code == 0
    assert (tmp_path / "experiment.ini").read_text() == (tmp_path / "question.ini").read_text()
    build = json.loads((tmp_path / "plan.json").read_text())["build"]
    assert build["id"] and build["compiler"] and "-O" in build["flags"] and "commit" in build
    (machine,) = read_lines(tmp_path / "machines.jsonl")
    assert platform.release() in machine["kernel"] and len(machine["load"]) == 3
    assert 1 <= machine["topology"]["usable_cpus"] <= len(os.sched_getaffinity(0))
    modes = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    assert not modes.exists() or f"[{machine['huge_pages']}]" in modes.read_text()
    assert {run["host"] for run in read_runs(tmp_path)} == {machine["host"]} == {platform.node()}


def test_a_full_heap_and_a_time_out_are_results(tmp_path: Path) -> None:
    lines = f"workloads = queue\ncollectors = {FIRST}\ninvocations = 1\ntime_limit = 1\n"
    outcome = sweep(tmp_path, f"{lines}size = 5000000, 100\nops = {10**15}")
    assert outcome.code == 0 and "1 out_of_memory, 1 timeout" in outcome.output


@pytest.mark.parametrize(
    "fault, code, statuses", [("crash", 1, ["crash"] * 2), ("drift", 4, ["ok", "corrupt"])]
)
def test_a_crash_or_a_wrong_checksum_fails_also_on_resuming(
    tmp_path: Path, fault: str, code: int, statuses: list[str]
) -> None:
    lines = f"{ONE_FAULTY}heaps = 16M, 32M\nfault = {fault}"
    assert sweep(tmp_path, lines, FAULTY).code == code
    first = (tmp_path / "runs.jsonl").read_text().splitlines(keepends=True)[0]
    (tmp_path / "runs.jsonl").write_text(first)
    assert sweep(tmp_path, lines, FAULTY).code == code
    assert "runs failed" in sweep(tmp_path, lines, FAULTY).complaint(code)
    assert [run["status"] for run in read_runs(tmp_path)] == statuses


def test_options_that_clash_are_refused_before_any_run(tmp_path: Path) -> None:
    lines = "collectors = parallel_scavenge\npolicy = classic\neden_percent = 25, 95"
    line = sweep(tmp_path, lines).complaint(2)
    assert "question.ini:2: " in line and "eden_percent=95" in line and "no old space" in line
    assert not (tmp_path / "runs.jsonl").exists()


def test_the_minimum_heap_passes_and_one_less_does_not() -> None:
    found = gclab(f"minheap queue --collector {FIRST} {QUEUE} --heap 1M --json").record()
    probes = {probe["heap_bytes"]: (probe["status"], probe["runs"]) for probe in found["probes"]}
    least = found["minheap_bytes"]
    assert probes[least] == ("ok", 3) and probes[least - (1 << 20)][0] == "out_of_memory"
    assert gclab(f"run queue --collector {FIRST} {QUEUE} --heap {least}").code == 0
    assert f"{least >> 20}M" in gclab(f"minheap queue --collector {FIRST} {QUEUE}").output


@pytest.mark.parametrize(
    "words, code, statuses",
    [
        ("--fault crash", 1, ["crash"]),
        ("--fault drift", 4, ["ok", "corrupt"]),
        (f"--ops {10**15} --time-limit 1", 1, ["timeout", "timeout"]),
    ],
)
def test_a_search_that_fails_says_how(words: str, code: int, statuses: list[str]) -> None:
    found = gclab(f"minheap faulty --collector {FIRST} --json {words}", program=FAULTY).record(code)
    assert [probe["status"] for probe in found["probes"]] == statuses
    assert found["status"] == statuses[-1] and found["minheap_bytes"] is None


def test_a_multiple_is_the_same_for_every_collector_and_is_searched_once(tmp_path: Path) -> None:
    lines = "workloads = queue\nheaps = 2.5x, 4x\nsize = 50000, 100000\ninvocations = 1"
    assert sweep(tmp_path, lines).code == 0
    searches = read_lines(tmp_path / "minheaps.jsonl")
    assert [search["collector"] for search in searches] == ["parallel_scavenge"] * 2
    least = {search["options"]["size"]: search["minheap_bytes"] for search in searches}
    assert least[50000] < least[100000]
    for run in read_runs(tmp_path):
        assert run["heap_bytes"] == run["heap_multiple"] * least[run["options"]["size"]]

    (tmp_path / "runs.jsonl").write_text("")
    assert "[minheap]" not in sweep(tmp_path, lines).errors


def test_without_a_minimum_the_other_cells_still_run(tmp_path: Path) -> None:
    assert sweep(tmp_path, f"{ONE_FAULTY}heaps = 2x\nfault = crash, none", FAULTY).code == 1
    failed, passed = read_runs(tmp_path)
    assert "no minimum heap" in failed["message"] and failed["heap_bytes"] is None
    assert passed["status"] == "ok"


@pytest.mark.parametrize("shards, words_in_common", [(2, [2]), (3, [2, 4]), (5, [2, 3, 4])])
def test_shards_keep_together_as_much_as_they_can(
    tmp_path: Path, shards: int, words_in_common: list[int]
) -> None:
    path = write_experiment(tmp_path, "workloads = queue, splay\nheaps = 8M, 16M\nseed = 1, 2")
    parts = [
        gclab(f"sweep --dry-run --shard {k}/{shards}", path).output.splitlines()
        for k in range(1, shards + 1)
    ]
    assert all(parts)
    assert sorted(sum(parts, [])) == sorted(gclab("sweep --dry-run", path).output.splitlines())
    groups = [{tuple(line.split()[i] for i in words_in_common) for line in part} for part in parts]
    assert sum(map(len, groups)) == len(set().union(*groups))


def test_the_batch_script_makes_the_shards(tmp_path: Path) -> None:
    """With a stand-in for sbatch; tests/slurm has the real one."""
    tools, out = tmp_path / "tools", tmp_path / "it's $(here)"
    write_script(tools / "sbatch", f'printf "%s\\n" "$@" >{tools}/arguments')
    path = write_experiment(tmp_path, "workloads = queue, splay")

    def submit() -> list[str]:
        assert gclab("sweep --slurm", path, "--out", out, PATH=str(tools)).code == 0
        return (tools / "arguments").read_text().splitlines()

    assert submit() == ["--array=1,2", f"--chdir={out}", f"{out}/sweep.sbatch"]
    script = (out / "sweep.sbatch").read_text()
    assert "--exclusive" in script and script == gclab("sweep --slurm --dry-run", path).output
    task = call(["env", "-C", out, "sh", "sweep.sbatch"], {"SLURM_ARRAY_TASK_ID": "2"})
    assert task.code == 0, task.errors
    assert {(run["workload"], run["shard"]) for run in read_runs(out / "shard-2")} == {("splay", 2)}
    assert submit()[0] == "--array=1"

    assert "has Slurm" in gclab("sweep --slurm", path, "--out", out, PATH=str(out)).complaint(1)
    assert "shards of a sweep" in gclab("sweep", path, "--out", out).complaint(2)
    assert "different shard" in gclab("sweep --slurm --shards 1", path, "--out", out).complaint(2)
