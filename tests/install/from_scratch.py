"""Installs from the tarball and from a git clone, deletes the sources, and uses what is left.

`make test-install` runs it. It builds the last commit, twice.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INHERITED = ("GCLAB", "MAKE", "PYTHONPATH", "BUILD", "PREFIX", "DESTDIR")
ENVIRONMENT = {name: text for name, text in os.environ.items() if not name.startswith(INHERITED)}


def shell(command, folder, **variables):
    done = subprocess.run(command, shell=True, cwd=folder, env={**ENVIRONMENT, **variables},
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_under(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*")
                  if path.is_symlink() or not path.is_dir())


def fetch_sources(origin, folder):
    shell(f"git clone --quiet {shlex.quote(str(ROOT))} clone", folder)
    if origin == "clone":
        return folder / "clone"
    shell("make -C clone dist && tar -xf clone/build/gclab-*.tar.gz && rm -rf clone", folder)
    (source,) = folder.glob("gclab-*")
    assert not (source / ".git").exists()
    return source


@pytest.fixture(scope="module", params=["tarball", "clone"])
def prefix(request, tmp_path_factory):
    """It is staged under DESTDIR and then moved into place, as a package is."""
    folder = tmp_path_factory.mktemp(request.param)
    source, prefix = fetch_sources(request.param, folder), folder / "prefix"
    make = f"umask 077; make -j$(nproc) PREFIX={prefix} DESTDIR='{folder}/the stage'"
    shell(f"{make} install", source)
    shutil.copytree(f"{folder}/the stage{prefix}", prefix, symlinks=True)
    shell(f"{make} uninstall", source)
    assert files_under(folder / "the stage") == []
    shutil.rmtree(source)
    return prefix


@pytest.mark.parametrize(
    "place, complaint", [("here", "give an absolute path"), ("$PWD", "not from make install")]
)
def test_a_bad_prefix_is_refused(place, complaint, tmp_path):
    source = fetch_sources("clone", tmp_path)
    assert complaint in shell(f"! make uninstall PREFIX={place} 2>&1", source)
    assert (source / "include/gclab/gclab.h").exists()


def test_everyone_can_read_it(prefix):
    assert [path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004] == []


def test_compare_draws_its_report(prefix, tmp_path):
    shell("gclab compare trees --size 12 --ops 2000 --heap 16M --invocations 2 --out out",
          tmp_path, PATH=f"{prefix}/bin:{os.environ['PATH']}")
    assert "trees" in (tmp_path / "out" / "compare.svg").read_text()
    shell(f"{prefix}/bin/gclab report out", tmp_path)
    assert "trees" in (tmp_path / "out" / "report.html").read_text()
    assert any(path.stat().st_size for path in (tmp_path / "out" / "figures").iterdir())
    commit = shell("git rev-parse HEAD", ROOT).strip()
    assert any(commit in path.read_text() for path in (tmp_path / "out").glob("*.json*"))


def test_the_example_builds_with_pkg_config_alone(prefix, tmp_path):
    def ask(command):
        return shell(command, tmp_path, PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")

    example = prefix / "share/doc/gclab/examples/lisp"
    variants = ask("pkg-config --variable=variants gclab").split()
    assert variants
    for package in ["gclab", *(f"gclab-{variant}" for variant in variants)]:
        for linked in (package, "gclab-static"):
            ask(f"cc {example}/*.c $(pkg-config --cflags {package}) $(pkg-config --libs {linked})")
            assert ("libgclab.so" in ask("ldd a.out")) == (linked == package)
            output = ask(f"GCLAB_DEVICE=host ./a.out < {example}/demo.lisp")
            assert output.startswith("(1 4 9 16 25)\n")


def test_a_scheme_program_compiles_without_the_sources(prefix, tmp_path):
    program = prefix / "share/doc/gclab/examples/scheme/groebner.scm"
    (tmp_path / "in").write_text("2 1")
    command = f"run scheme --collector zmark --heap 8M --program {program} --input in --output out"
    shell(f"{prefix}/bin/gclab {command}", tmp_path, XDG_CACHE_HOME=str(tmp_path))
    assert (tmp_path / "out").read_text().startswith("(leading (1 0 0)")


def test_the_man_page_is_found_and_well_formed(prefix):
    assert "--gc-threads" in shell(f"man --warnings -M {prefix}/share/man gclab 2>&1", prefix)
    assert shell(f"man --warnings -M {prefix}/share/man gclab 2>&1 >/dev/null", prefix) == ""


@pytest.mark.skipif("JAVA_HOME" not in os.environ, reason="needs JDK 25 in JAVA_HOME")
def test_the_twin_runs(prefix):
    command = "bin/gclab run trees --collector hotspot-serial --size 12 --ops 200 --heap 32M --json"
    assert json.loads(shell(command, prefix))["status"] == "ok"
