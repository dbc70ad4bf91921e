"""scripts/install-packages, with stand-ins for the system's tools as the only programs on PATH."""

from pathlib import Path

import pytest
from driver import ROOT, Outcome, call, write_script


def install(tools: Path, groups: str) -> Outcome:
    return call([ROOT / "scripts" / "install-packages", *groups.split()], {"PATH": str(tools)})


def fake_debian(tools: Path, user: int, missing: str) -> Path:
    """Returns the file in which the stand-ins note how they were called."""
    calls = tools / "calls"
    write_script(tools / "id", f"echo {user}")
    write_script(tools / "dpkg-query", f'[ "$3" != "{missing}" ] && echo install ok installed')
    for name in ("apt-get", "env", "sudo"):
        write_script(tools / name, f'echo {name} "$@" >>{calls}')
    return calls


def test_nothing_happens_when_all_is_there(tmp_path: Path) -> None:
    calls = fake_debian(tmp_path, 0, missing="mypy")
    assert install(tmp_path, "build compare test") == Outcome(0, "", "")
    assert not calls.exists()


@pytest.mark.parametrize("user", [0, 1000])
def test_only_what_is_missing_is_announced_and_installed(tmp_path: Path, user: int) -> None:
    calls = fake_debian(tmp_path, user, missing="libnuma-dev")
    assert install(tmp_path, "build test").output.endswith(": libnuma-dev\n")
    update, installation = calls.read_text().splitlines()
    assert "apt-get update" in update and installation.endswith("-recommends libnuma-dev")
    assert installation.startswith("sudo") == (user != 0)


def test_without_sudo_it_says_what_to_run(tmp_path: Path) -> None:
    fake_debian(tmp_path, 1000, missing="flake8")
    (tmp_path / "sudo").unlink()
    assert "apt-get install flake8" in install(tmp_path, "lint").complaint(1)


def test_another_system_gets_the_list(tmp_path: Path) -> None:
    outcome = install(tmp_path, "build compare")
    assert outcome.code == 0 and "libhwloc-dev" in outcome.output and "scipy" in outcome.output
