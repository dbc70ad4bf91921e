"""replay with a GC log: reading the log, and reproducing its survival and promotion."""

import hprof
import pytest
from driver import COLLECTORS, gclab, heap, is_applicable

MIB = 1 << 20
CLASSIC = "--collector parallel_scavenge --policy classic --heap 32M --copies 30"


def parallel_log(survivor, promoted, has_eden=True):
    """Forty collections of an eden of 8 MiB, and then a full one. Sizes are in KiB."""
    lines = ["[0.003s][info][gc] Using Parallel"]
    for n in range(40):
        start = f"[0.{n}s][info][gc,heap     ] GC({n})"
        young = f"{8192 + (survivor if n else 0)}K(9216K)->{survivor}K(9216K)"
        eden = " Eden: 8192K(8192K)->0K(8192K) From: 0K(1024K)->1K(1024K)" if has_eden else ""
        lines += [
            f"{start} Pause Young (Allocation Failure)",
            f"{start} PSYoungGen: {young}{eden}",
            f"{start} ParOldGen: {n * promoted}K(99999K)->{(n + 1) * promoted}K(99999K)",
            f"{start} Metaspace: 1K(2K)->1K(2K) NonClass: 1K(2K)->1K(2K)",
            f"{start} Pause Young (Allocation Failure) 8M->1M(99M) 1.0ms",
        ]
    lines += [
        "GC(40) PSYoungGen: 999K(9216K)->0K(9216K) Eden: 5K(8192K)->0K(8192K)",
        "GC(40) ParOldGen: 1K(99999K)->9999K(99999K)",
        "GC(40) Pause Full (Heap Dump Initiated GC) 9M->9M(99M) 1.0ms",
    ]
    return "\n".join(lines) + "\n"


def g1_collection(kind, old):
    return (
        "GC(0) Eden regions: 10->0(10)\nGC(0) Survivor regions: 0->2(2)\n"
        f"GC(0) Old regions: {old}\nGC(0) Humongous regions: 9->0\n"
        f"GC(0) Pause Young ({kind}) (G1 Evacuation Pause) 20M->4M(256M) 1.0ms\n"
    )


@pytest.fixture
def replay(tmp_path):
    (tmp_path / "app.hprof").write_bytes(hprof.tangle(2000)[0].segmented())

    def run(log, words=CLASSIC):
        (tmp_path / "gc.log").write_bytes((log or "").encode())
        option = f"--log {tmp_path}/gc.log" if log is not None else ""
        return gclab(f"run replay {words} --file {tmp_path}/app.hprof {option}")

    return run


@pytest.mark.parametrize(
    "survivor, promoted", [(0, 0), (16, 8), (800, 40), (600, 300), (1024, 800)]
)
def test_it_reproduces_the_programs_survival_and_promotion(replay, survivor, promoted):
    figures = replay(parallel_log(survivor, promoted), f"{CLASSIC} --json").record()["replay"]
    program, achieved = figures["program"], figures["achieved"]
    assert program == {
        "allocated_bytes": 320 * MIB,
        "young_collections": 40,
        "other_collections": 1,
        "eden_bytes": 8 * MIB,
        "survivor_share": pytest.approx(survivor / 8192),
        "promoted_share": pytest.approx(promoted / 8192),
    }
    assert achieved["allocated_bytes"] == pytest.approx(320 * MIB, rel=0.02)
    for share in ("survivor_share", "promoted_share"):
        assert achieved[share] == pytest.approx(program[share], rel=0.3, abs=1e-4)


def test_every_form_of_a_log_gives_the_same_figures(replay):
    def program(log):
        return replay(log, f"{CLASSIC} --ops 1 --json").record()["replay"]["program"]

    clean = program(parallel_log(100, 10))
    assert program(parallel_log(100, 10, has_eden=False)) == clean
    assert program("\ufeff" + parallel_log(100, 10).replace("\n", "\r\n\r\n")) == clean

    g1 = g1_collection("Normal", "3->4") + g1_collection("Prepare Mixed", "4->6")
    assert program("Heap Region Size: 2M\n" + g1 + g1_collection("Mixed", "6->1")) == {
        "allocated_bytes": 40 * MIB,
        "young_collections": 2,
        "other_collections": 1,
        "eden_bytes": 20 * MIB,
        "survivor_share": 0.2,
        "promoted_share": 0.15,
    }


def test_every_collector_does_the_same_work(replay):
    work = "--ops 9000 --mutators 2 --verify --json"
    records = [
        replay(parallel_log(800, 40), f"--collector {name} {heap(name, 16)} {work}").record()
        for name in COLLECTORS
        if is_applicable("replay", name)
    ]
    assert len({record["checksum"] for record in records}) == 1


def test_without_a_log_the_summary_says_what_is_real(replay):
    assert "only the heap's shape is real" in replay(None, f"{CLASSIC} --ops 1").output
    assert "shape" not in replay(parallel_log(1, 1), f"{CLASSIC} --ops 1").output


@pytest.mark.parametrize(
    "log, complaint",
    [
        ("", "it has no young collection"),
        ("GC(0) Pause Young (Allocation Failure) 8M->1M(99M) 1.0ms\n", "with -Xlog:gc*"),
        (g1_collection("Normal", "3->4"), "G1's region size"),
    ],
    ids=["empty", "brief", "rotated"],
)
def test_a_log_that_says_too_little_is_refused(replay, log, complaint):
    assert complaint in replay(log).complaint(2)
