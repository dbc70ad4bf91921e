"""Removes each guard in mutants.ini from a scratch copy of the tree, and expects its test to fail.

Usage: run_mutants.py [PATTERN]...   where a pattern such as '07-*' picks mutants by name.
"""

import configparser
import fnmatch
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Mapping

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ["include", "tls", "runtime", "collectors", "workloads", "harness", "scripts", "tests"]
PROGRAM = "build/tests/zmark"


class Inconclusive(Exception):
    """The mutant proves nothing about its test."""


def build(tree: Path) -> None:
    command = ["make", f"-j{os.cpu_count()}", "BUILD=build", "CFLAGS=-O0 -w", PROGRAM]
    result = subprocess.run(command, cwd=tree, capture_output=True, text=True)
    if result.returncode != 0:
        raise Inconclusive(f"it does not build:\n{result.stderr}")


def passes(tree: Path, tests: str) -> bool:
    """A filter that matches no test passes, so a misnamed test cannot kill its mutant."""
    return subprocess.run([tree / PROGRAM, "--filter", tests], capture_output=True).returncode == 0


def mutated(source: str, mutant: Mapping[str, str]) -> str:
    pattern = r"\s+".join(map(re.escape, mutant["find"].split()))
    result, count = re.subn(pattern, lambda _: mutant.get("replace", ""), source)
    if count != 1:
        raise Inconclusive(f"{mutant['file']} has its text {count} times; update mutants.ini")
    return result


def is_killed(tree: Path, mutant: Mapping[str, str]) -> bool:
    path = tree / "collectors" / "zmark" / mutant["file"]
    source = path.read_text()
    path.write_text(mutated(source, mutant))
    try:
        build(tree)
        return not passes(tree, mutant["test"])
    finally:
        path.write_text(source)


def verdict_on(tree: Path, mutant: Mapping[str, str]) -> str:
    try:
        return "killed" if is_killed(tree, mutant) else f"SURVIVED {mutant['test']}"
    except Inconclusive as reason:
        return f"INCONCLUSIVE: {reason}"


def copy_and_check(tree: Path) -> None:
    shutil.copy(ROOT / "Makefile", tree)
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, tree / folder)
    build(tree)
    if not passes(tree, "*"):
        sys.exit("the zmark tests fail with no guard removed")


def main(patterns: list[str]) -> int:
    mutants = configparser.ConfigParser(interpolation=None)
    mutants.read(Path(__file__).with_name("mutants.ini"))
    names = [name for pattern in patterns for name in fnmatch.filter(mutants.sections(), pattern)]
    if not names:
        sys.exit(f"no mutant is named {' or '.join(patterns)}; see mutants.ini")
    killed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy_and_check(Path(scratch))
        for name in names:
            verdict = verdict_on(Path(scratch), mutants[name])
            print(f"{name}: {verdict}", flush=True)
            killed += verdict == "killed"
    print(f"{killed} of {len(names)} mutants killed")
    return 0 if killed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["*"]))
