"""Times a workload compiled against the installed library, beside the same in the harness.

Run by `make bench-install`. Rounds are interleaved; each ratio is a geometric mean with a 95%
interval.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile

import numpy
from scipy import stats


def ask(command):
    return subprocess.check_output(command, shell=True, text=True)


def build_drivers(given, variant, folder):
    ways = {"static": (f"gclab-{variant}", "gclab-static"), "shared": (f"gclab-{variant}", "gclab"),
            "by name": ("gclab", "gclab")}
    for index, (way, (compiled, linked)) in enumerate(ways.items()):
        program = f"{folder}/{variant}-{index}"
        ask(f"{given.compiler} -I. tests/install/speed_driver.c workloads/registry.c "
            f"workloads/{given.workload}.c $(pkg-config --cflags {compiled}) "
            f"$(pkg-config --libs {linked}) -o {program}")
        yield way, program


def measure(given, collector, variant, folder):
    commands = {"harness": f"{given.prefix}/bin/gclab run {given.workload} --json --heap 512M "
                           f"--collector {collector} --ops {given.ops}"}
    for way, program in build_drivers(given, variant, folder):
        commands[way] = f"{program} {collector} {given.ops}"
    seconds, checksums = {way: [] for way in commands}, set()
    for _ in range(given.rounds):
        for way in random.sample(list(commands), len(commands)):
            record = json.loads(ask(commands[way]))
            seconds[way].append(record["wall_s"])
            checksums.add(record["checksum"])
    assert len(checksums) == 1, f"the checksums differ: {checksums}"

    harness = numpy.array(seconds.pop("harness"))
    print(f"{given.workload} under {variant}: {harness.mean():.3f} s in the harness")
    for way, times in seconds.items():
        logs = numpy.log(times / harness)
        low, high = numpy.exp(stats.t.interval(0.95, len(logs) - 1, logs.mean(), stats.sem(logs)))
        print(f"  {way:8} {numpy.exp(logs.mean()):.3f} ({low:.3f} to {high:.3f})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix")
    parser.add_argument("compiler", help="with its flags")
    parser.add_argument("--workload", default="trees")
    parser.add_argument("--ops", type=int, default=200000)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--collectors", default="parallel_scavenge,zmark")
    given = parser.parse_args()
    os.environ["PKG_CONFIG_PATH"] = f"{given.prefix}/lib/pkgconfig"
    with tempfile.TemporaryDirectory() as folder:
        for collector in given.collectors.split(","):
            probe = ask(f"{given.prefix}/bin/gclab run trees --json --size 1 --ops 1 --no-pretouch "
                        f"--heap 512M --collector {collector}")
            measure(given, collector, json.loads(probe)["variant"], folder)


if __name__ == "__main__":
    main()
