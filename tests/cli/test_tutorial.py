"""The tutorial shows all of semispace, as it is built."""

import re

from driver import ROOT

FOLDER = ROOT / "collectors" / "semispace"


def test_the_listings_are_the_files() -> None:
    page = (ROOT / "docs" / "tutorial.md").read_text()
    shown: dict[str, list[str]] = {}
    for name, code in re.findall(r"^```\w+ file=(\S+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        shown.setdefault(name, []).append(code)
    built = {path.name: path.read_text() for path in FOLDER.iterdir()}
    assert {name: "\n".join(parts) for name, parts in shown.items()} == built


def test_it_is_at_most_200_lines() -> None:
    assert sum(len(path.read_text().splitlines()) for path in FOLDER.iterdir()) <= 200
