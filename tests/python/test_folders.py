"""Reading folders: shards, running sweeps, bad input, and the DataFrame."""

import subprocess
import sys
from pathlib import Path
from shutil import copytree, ignore_patterns
from zipfile import ZipFile

import pytest
from made_up import runs, write_folder

import gclab
from gclab import answer
from gclab.folders import read_sweeps
from gclab.results import Results

FAST = runs("a", "x", 2, host="fast") + runs("a", "y", 1, host="fast")
SLOW = runs("b", "x", 80, host="slow") + runs("b", "y", 10, host="slow")


def write_shards(folder):
    return [
        write_folder(folder / f"shard-{k}", records, FAST + SLOW, shard=k, shards=2)
        for k, records in enumerate((FAST, SLOW), 1)
    ]


def test_shards_merge_whether_named_or_found(tmp_path):
    for folders in (write_shards(tmp_path), [tmp_path]):
        (sweep,) = read_sweeps(folders)
        results = Results(sweep)
        assert answer.headline(results, answer.contests(results)[0]).startswith(
            "y is the fastest: 4.00×"
        )
        assert answer.caveats(results) == ["It ran on 2 hosts; each ratio is formed within one."]


def test_a_missing_shard_is_told(tmp_path):
    (sweep,) = read_sweeps(write_shards(tmp_path)[:1])
    assert "It has 2 shards; this is 1 of them." in answer.caveats(Results(sweep))


def test_a_repeated_shard_starts_a_second_sweep(tmp_path):
    sweeps = read_sweeps(write_shards(tmp_path / "old") + write_shards(tmp_path / "new"))
    assert [{shard.given.parent.name for shard in sweep} for sweep in sweeps] == [{"old"}, {"new"}]


def test_a_torn_last_line_is_left_out(tmp_path):
    with open(write_folder(tmp_path, FAST) / "runs.jsonl", "ab") as file:
        file.write('{"cell": "é'.encode()[:-1])
    assert len(gclab.load(tmp_path)) == len(FAST)


def test_a_dataframe_in_one_call(tmp_path):
    write_shards(tmp_path)
    frame = gclab.load(str(tmp_path))
    assert frame.groupby("host")["throughput"].max().round().to_dict() == {
        "fast": 1010,
        "slow": 101,
    }
    assert set(frame["options.ops"]) == {500} and frame["detail.pause_us"][0][0] == [0, 10]


@pytest.mark.parametrize(
    "name, old, new, complaint",
    [
        ("plan.json", '"format": 1', '"format": 2', "has format 2"),
        ("plan.json", '"cells"', '"sells"', "plan.json: the key 'cells' is missing"),
        ("plan.json", "{", "", "plan.json: not as gclab writes it"),
        ("runs.jsonl", "\n", "\n[]\n", "runs.jsonl:2: not as gclab writes it"),
        ("runs.jsonl", '"cell": "a"', '"cell": "z"', "runs.jsonl:1: .* not in the plan"),
        ("runs.jsonl", '"detail"', '"retail"', "runs.jsonl:1: the key 'detail' is missing"),
    ],
)
def test_damage_is_named(tmp_path, name, old, new, complaint):
    path = write_folder(tmp_path, FAST) / name
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(gclab.ResultsError, match=complaint):
        gclab.load(tmp_path)


def test_the_wheel_holds_the_whole_package(tmp_path):
    pytest.importorskip("wheel")
    source = Path(gclab.__file__).parents[1]
    copy = copytree(source, tmp_path / "copy", ignore=ignore_patterns("__pycache__", "build"))
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=copy, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("gclab-*.whl")
    files = {str(path.relative_to(copy)) for path in copy.glob("gclab/**/*") if path.is_file()}
    assert "gclab/py.typed" in files and files <= set(ZipFile(wheel).namelist())
