"""How the Makefile adapts to the machine: its libraries, its kernel and its lint tools."""

import os
import re
from pathlib import Path

import pytest
from driver import COLLECTORS, ROOT, Outcome, call, write_script

ADDR_NO_RANDOMIZE = 0x0040000  # From <sys/personality.h>.
SHOW_PERSONALITY = ["--eval", "personality: ; @cat /proc/self/personality", "personality"]


def make(folder: Path, *arguments: str, **variables: str) -> Outcome:
    command = ["make", "--no-print-directory", "-C", ROOT, f"BUILD={folder}/build", *arguments]
    return call(command, {"MAKEFLAGS": "", **variables})


def mock_libgc(folder: Path, major: int, minor: int) -> str:
    """Returns the setting that makes the compiler find the mock header first."""
    (folder / "gc").mkdir()
    (folder / "gc" / "gc.h").write_text(
        f"#define GC_VERSION_MAJOR {major}\n#define GC_VERSION_MINOR {minor}\n"
    )
    return f"CPPFLAGS=-I{folder}"


@pytest.mark.parametrize("version", [(7, 6), (8, 0)])
def test_an_older_libgc_leaves_boehm_out(tmp_path: Path, version: tuple[int, int]) -> None:
    libgc = mock_libgc(tmp_path, *version)
    recipes = make(tmp_path, "--dry-run", libgc).output
    assert "collectors/zmark/" in recipes and "collectors/boehm/" not in recipes
    refusal = make(tmp_path, "run-collector-checks", "NAME=boehm", libgc)
    assert "it needs libgc-dev 8.2 or later" in refusal.complaint(2)


@pytest.mark.skipif("boehm" not in COLLECTORS, reason="needs a libgc to link with")
@pytest.mark.parametrize("version", [(8, 2), (9, 0)])
def test_a_recent_libgc_keeps_boehm(tmp_path: Path, version: tuple[int, int]) -> None:
    assert "collectors/boehm/" in make(tmp_path, "--dry-run", mock_libgc(tmp_path, *version)).output


@pytest.mark.parametrize("sanitize", ["thread", "address,undefined", ""])
def test_only_sanitized_builds_run_without_aslr(tmp_path: Path, sanitize: str) -> None:
    if int(Path("/proc/self/personality").read_text(), 16) & ADDR_NO_RANDOMIZE:
        pytest.skip("address randomization is already off")
    if call(["sh", "-c", "setarch -R true"]).code != 0:
        pytest.skip("the system refuses to turn address randomization off")
    outcome = make(tmp_path, f"SANITIZE={sanitize}", *SHOW_PERSONALITY)
    assert (outcome.code, outcome.errors) == (0, "")
    assert bool(int(outcome.output, 16) & ADDR_NO_RANDOMIZE) == bool(sanitize)


def test_a_sanitized_build_warns_and_goes_on_if_aslr_must_stay_on(tmp_path: Path) -> None:
    write_script(tmp_path / "setarch", "echo Operation not permitted >&2; exit 1")
    path = f"{tmp_path}:{os.environ['PATH']}"
    outcome = make(tmp_path, "SANITIZE=thread", *SHOW_PERSONALITY, PATH=path)
    assert "vm.mmap_rnd_bits" in outcome.complaint(0)
    assert outcome.output == Path("/proc/self/personality").read_text()


def test_lint_runs_the_one_llvm_version_that_it_installs(tmp_path: Path) -> None:
    # With no apt on PATH, the script only lists the packages.
    packages = call([ROOT / "scripts" / "install-packages", "lint"], {"PATH": str(tmp_path)}).output
    recipes = make(tmp_path, "--dry-run", "lint-format", "lint-tidy", "format").output
    tools = set(re.findall(r"^clang-\S+", recipes, re.MULTILINE))
    assert len(tools) == 2 and tools <= set(packages.split())
    (version,) = {tool.rpartition("-")[2] for tool in tools}
    assert version.isdigit()


def test_variants_share_workloads_only_if_their_fast_paths_are_the_same(tmp_path: Path) -> None:
    show = "show: ; @$(foreach v,$(VARIANTS),echo $v $(call lender_of,$v) $($v_DEFINES);)"
    rows = [line.split() for line in make(tmp_path, "--eval", show, "show").output.splitlines()]
    texts = {}
    for variant, _, *defines in rows:
        command = ["cc", "-E", "-P", "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/include", *defines]
        texts[variant] = call([*command, ROOT / "include/gclab/gclab.h"]).output
    assert any(variant != lender for variant, lender, *_ in rows)
    for variant, lender, *_ in rows:
        assert "gc_hook_store" in texts[variant] and texts[variant] == texts[lender]
