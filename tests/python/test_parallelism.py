"""The serial share and the critical path of pauses, from a made-up trace."""

import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/profile/parallelism.py"


def test_the_critical_path_has_the_serial_time_and_the_longest_task_that_cannot_be_shared(tmp_path):
    milliseconds = [
        ("pause", "full", 10, 20),
        ("step", "mark", 11, 10), ("task", "handles", 11, 10), ("task", "steal", 12, 9),
        ("step", "compact", 22, 7), ("task", "slide", 22, 3), ("task", "slide", 25, 4),
        ("task", "update", 23, 1), ("task", "wait", 24, 5),
    ]
    events = [{"cat": kind, "name": name, "ts": start * 1000, "dur": length * 1000}
              for kind, name, start, length in milliseconds]
    trace = tmp_path / "made_up.json"
    trace.write_text(json.dumps({"traceEvents": [{"ph": "M"}, *events]}))
    table = subprocess.run([sys.executable, SCRIPT, trace], capture_output=True, text=True).stdout
    assert table.splitlines()[2:] == ["| `made_up` | full | 1 | 30.00 | 10.0% | 7.000 | 4× |"]


def test_a_concurrent_cycle_counts_only_the_tasks_of_its_own_generation(tmp_path):
    tracks = {1: "young cycles", 2: "young worker 0", 3: "young worker 1", 4: "old worker 0"}
    milliseconds = [
        ("phase", "young mark stacks", 1, 0, 3), ("task", "stacks", 2, 0, 3),
        ("phase", "young mark", 1, 3, 10), ("task", "mark", 2, 3, 10), ("task", "mark", 3, 4, 5),
        ("phase", "young select", 1, 13, 2), ("task", "mark", 4, 13, 2),
    ]
    events = [{"name": "thread_name", "tid": track, "args": {"name": name}}
              for track, name in tracks.items()]
    events += [{"cat": kind, "name": name, "tid": track, "ts": start * 1000, "dur": length * 1000}
               for kind, name, track, start, length in milliseconds]
    trace = tmp_path / "made_up.json"
    trace.write_text(json.dumps({"traceEvents": events}))
    table = subprocess.run([sys.executable, SCRIPT, trace], capture_output=True, text=True).stdout
    (row,) = table.splitlines()[2:]
    assert row == "| `made_up` | young cycle | 1 | 20.00 | 10.0% | 5.000 | 4× |"
