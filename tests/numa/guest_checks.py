"""Boots a machine with two NUMA nodes, runs gclab there, and checks where its pages went.

The file's name keeps it out of the default test run. Emulation shows placement, not speed.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

GCLAB = Path(os.environ.get("GCLAB", "build/gclab")).resolve()
COLLECTORS = ["parallel_scavenge", "zmark"]
# Nothing is touched in advance and little is allocated, so only the pages in use are resident.
RUN = "gclab run cache --size 20000 --ops 20000 --heap 128M --no-pretouch --no-huge-pages --json"
CASES = {
    "interleave": RUN,
    "bind": f"{RUN} --numa bind --numa-nodes 1",
    "local, touched": f"{RUN} --numa local --pretouch",
    "local, one mutator": f"{RUN} --numa local --bind-mutators spread --bind compact",
    "local, a mutator each": f"{RUN} --numa local --bind-mutators spread --mutators 2",
    "local, stressed": f"{RUN} --numa local --bind-mutators spread --mutators 2 --stress --verify"
    " --size 500 --ops 4000 --heap 16M",
    "local, automatic": f"{RUN} --numa local --bind-mutators spread --mutators 2 --heap auto",
    "local, second node": f"taskset c {RUN} --numa local",
}


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def fetch_kernel(folder):
    if not list(folder.glob("boot/vmlinuz-*")):
        folder.mkdir(exist_ok=True)
        depends = output_of("apt-cache", "depends", "linux-image-cloud-amd64", text=True)
        output_of("apt-get", "download", re.search(r"Depends: (\S+)", depends)[1], cwd=folder)
        output_of("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)
    return next(folder.glob("boot/vmlinuz-*"))


def pack_initramfs(root, commands):
    libraries = re.findall(r"/\S+", output_of("ldd", GCLAB, text=True))
    files = {"bin/gclab": GCLAB, "bin/busybox": shutil.which("busybox")}
    for name, source in {**files, **{path[1:]: path for path in libraries}}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / name)
    lines = [
        "#!/bin/busybox sh",
        "/bin/busybox --install -s /bin",
        "mkdir /proc /sys && mount -t proc proc /proc && mount -t sysfs sysfs /sys",
        *(f"echo \"RESULT $({command} | tr -d '\\n')\"" for command in commands),
        "poweroff -f",
    ]
    (root / "init").write_text("\n".join(lines) + "\n")
    (root / "init").chmod(0o755)
    names = output_of("find", ".", cwd=root)
    return output_of("cpio", "--quiet", "-o", "-H", "newc", input=names, cwd=root)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    commands = {"topology": "gclab topology --json --gc-threads 4"}
    for collector in COLLECTORS:
        for name, run in CASES.items():
            commands[collector, name] = f"{run} --collector {collector}"
    folder = tmp_path_factory.mktemp("guest")
    (folder / "initramfs").write_bytes(pack_initramfs(folder / "root", commands.values()))
    machine = "-accel tcg -cpu max -nic none -nographic -no-reboot -m 1G -smp 4,sockets=2,cores=2"
    for node in (0, 1):
        machine += f" -object memory-backend-ram,id=ram{node},size=512M"
        machine += f" -numa node,nodeid={node},cpus={2 * node}-{2 * node + 1},memdev=ram{node}"
    console = output_of(
        "qemu-system-x86_64",
        *machine.split(),
        *("-kernel", fetch_kernel(GCLAB.parent / "guest-kernel"), "-initrd", folder / "initramfs"),
        *("-append", "console=ttyS0 quiet panic=-1 numa_balancing=disable"),
        stdin=subprocess.DEVNULL,
        timeout=600,
        errors="replace",
    )
    results = re.findall(r"RESULT (.*)", console)
    assert len(results) == len(commands), console
    return dict(zip(commands, map(json.loads, results)))


def test_the_topology_has_two_nodes_and_workers_alternate(guest):
    assert [node["node"] for node in guest["topology"]["nodes"]] == [0, 1]
    assert [worker["node"] for worker in guest["topology"]["workers"]] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "case, least, most",
    [
        ("interleave", 0.45, 0.55),
        ("bind", 1, 1),
        ("local, touched", 0.45, 0.55),
        # Survivors go to the node of whichever worker copies them.
        ("local, a mutator each", 0.15, 0.85),
        ("local, stressed", 0.1, 0.9),
        ("local, automatic", 0.15, 0.85),
        ("local, second node", 1, 1),
    ],
)
@pytest.mark.parametrize("collector", COLLECTORS)
def test_share_of_pages_on_the_second_node(guest, collector, case, least, most):
    record = guest[collector, case]
    assert record["status"] == "ok"
    assert least <= sum(record["heap_node_shares"][1:]) <= most


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_local_mutator_allocates_on_its_own_node(guest, collector):
    record = guest[collector, "local, one mutator"]
    assert record["heap_node_shares"][0] > 0.8
    assert record["checksum"] == guest[collector, "interleave"]["checksum"]
