"""`gclab sweep --slurm` on a real Slurm. `make test-slurm` starts one and runs this."""

import re
import shutil
import time
from pathlib import Path

from driver import FIRST, GCLAB, call, gclab, read_runs, write_experiment


def wait_for_empty_queue() -> None:
    deadline = time.monotonic() + 120
    while call(["squeue", "--noheader"]).output:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def submitted_job(output: str) -> str:
    (job,) = re.findall(r"Submitted batch job (\d+)", output)
    return str(job)


def test_an_array_of_exclusive_shards_whatever_the_names(tmp_path: Path) -> None:
    home = tmp_path / "it's $(touch pwned) 100%a \"here\""
    home.mkdir()
    program = Path(shutil.copy(GCLAB, home))
    name = "$(touch pwned) `id`"
    lines = f"workloads = queue, splay\ncollectors = {FIRST}, {name}\nheaps = 16M, 2x\n"
    experiment = write_experiment(home, f"{lines}[variant {name}]\ncollector = {FIRST}")
    out = home / "out"

    outcome = gclab("sweep --slurm --shards 3", experiment, "--out", out, program=program)
    assert outcome.code == 0, outcome.errors
    experiment.unlink()  # The job has its own copy.
    assert "OverSubscribe=NO" in call(["scontrol", "show", "job"]).output
    wait_for_empty_queue()

    shards = [read_runs(out / f"shard-{number}") for number in (1, 2, 3)]
    assert sorted(run["run"] for runs in shards for run in runs) == list(range(16))
    assert {run["status"] for runs in shards for run in runs} == {"ok"}
    assert sum(len({run["cell"] for run in runs}) for runs in shards) == 4
    assert "8 ok" in (out / "shard-1" / "slurm.log").read_text()
    assert not list(tmp_path.rglob("pwned"))


def test_a_cancelled_job_is_resumed_by_the_same_command(tmp_path: Path) -> None:
    slow = "[splay]\nops = 1000\nrate = 2000"
    experiment = write_experiment(tmp_path, f"workloads = queue, splay\ninvocations = 3\n{slow}")
    out = tmp_path / "out"
    command = ("sweep --slurm", experiment, "--out", out)
    job = submitted_job(gclab(*command).output)
    deadline = time.monotonic() + 120
    while not (out / "shard-2" / "runs.jsonl").read_bytes():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    call(["scancel", job])
    wait_for_empty_queue()
    expected = len(gclab("sweep --dry-run --shard 2/2", experiment).output.splitlines())
    assert 0 < len(read_runs(out / "shard-2")) < expected

    assert gclab(*command, SBATCH_WAIT="1").code == 0
    runs = read_runs(out / "shard-2")
    assert len({run["run"] for run in runs}) == len(runs) == expected
    assert {run["status"] for run in runs} == {"ok"}
    assert "nothing was submitted" in gclab(*command).output


def test_slurms_refusal_is_passed_on(tmp_path: Path) -> None:
    experiment = write_experiment(tmp_path, "workloads = queue")
    outcome = gclab("sweep --slurm", experiment, "--out", tmp_path / "out", SBATCH_PARTITION="none")
    assert "partition" in outcome.complaint(1)
