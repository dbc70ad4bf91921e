"""--heap auto."""

import resource
import subprocess

import pytest
from driver import ENVIRONMENT, GCLAB, collectors_with, gclab

COLLECTORS = collectors_with("resizable_heap")
WORK = "run queue --size 700000 --ops 3000000"


@pytest.mark.parametrize("collector", COLLECTORS)
def test_it_grows_to_fit_and_does_the_same_work(collector):
    command = f"{WORK} --collector {collector} --json"
    fixed = gclab(command).record()
    auto = gclab(f"{command} --heap AUTO --memory-price 100000").record()
    assert auto["checksum"] == fixed["checksum"]
    assert auto["options"]["heap"] == "auto" and auto["heap_bytes"] == 0
    assert auto["live_bytes"] < auto["peak_heap_bytes"]
    assert auto["peak_rss_bytes"] < 1.15 * auto["peak_heap_bytes"] + (32 << 20)


@pytest.mark.parametrize("collector", COLLECTORS)
def test_it_is_full_at_what_the_system_allows(collector):
    def limit_addresses():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    command = [GCLAB, *f"run queue --size 9000000 --collector {collector} --heap auto".split()]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, preexec_fn=limit_addresses)
    assert done.returncode == 3 and b"150.0 MiB is full" in done.stderr


def test_a_peer_is_refused():
    assert "cannot resize" in gclab("run trees --collector hotspot-z --heap auto").complaint(2)
