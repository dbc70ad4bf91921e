"""Reads a results folder, and answers questions about its runs."""

import json
import statistics
from collections import Counter
from pathlib import Path
from typing import Any, Sequence

import pandas

from gclab import estimates
from gclab.estimates import Estimate, Sample

FORMAT = 1

Record = dict[str, Any]


class ResultsError(Exception):
    """The folder is not one that this version can read."""


class Results:
    """The runs of one plan. Cells and contenders are known by their labels, in the plan's order."""

    def __init__(self, plan: Record, records: Sequence[Record]) -> None:
        self.cells: list[str] = [cell["label"] for cell in plan["cells"]]
        self.contenders: list[str] = [contender["label"] for contender in plan["contenders"]]
        self.invocations: int = plan["invocations"]
        self.runs: pandas.DataFrame = pandas.json_normalize(list(records))
        """A row for each run: its keys, nested ones as in `options.ops`, and `throughput`."""
        self._models = {entry["label"]: entry["model"] for entry in plan["contenders"]}
        self._groups: dict[tuple[str, str], pandas.DataFrame] = {}
        if records:
            operations = self.runs["options.ops"] * self.runs["options.mutators"]
            self.runs["throughput"] = operations / self.runs["wall_s"].astype(float)
            self._groups = dict(iter(self.runs.groupby(["cell", "contender"])))

    @classmethod
    def load(cls, folder: Path) -> "Results":
        try:
            plan = json.loads((folder / "plan.json").read_bytes())
            if plan["format"] != FORMAT:
                raise ResultsError(f"{folder} has format {plan['format']}; use a newer gclab")
            # What follows the last line end is a record still being written, or nothing.
            lines = (folder / "runs.jsonl").read_bytes().split(b"\n")[:-1]
            return cls(plan, [json.loads(line) for line in lines])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError) as error:
            raise ResultsError(f"{folder} is not a gclab results folder: {error}") from error

    @property
    def baseline(self) -> str:
        return self.contenders[0]

    def model_of(self, contender: str) -> str | None:
        """The outside collector that the contender is measured against, if that is in the plan."""
        model: str | None = self._models[contender]
        return model if model in self.contenders else None

    def failure(self, cell: str, contender: str) -> str | None:
        """Why the pair has no numbers. One failed run is enough: the rest would flatter it."""
        runs = self._groups.get((cell, contender))
        if runs is None:
            return "not run"
        failed = Counter(status.replace("_", " ") for status in runs["status"] if status != "ok")
        return ", ".join(f"{why} ({count}/{len(runs)})" for why, count in failed.items()) or None

    def finished_cells(self, contenders: Sequence[str]) -> list[str]:
        """The cells in which none of the contenders failed."""
        return [c for c in self.cells if not any(self.failure(c, each) for each in contenders)]

    def sample(self, cell: str, contender: str, key: str) -> list[float]:
        """A value from each run; empty if one failed or could not give it."""
        if self.failure(cell, contender):
            return []
        column = self._groups[cell, contender][key]
        return [] if column.isna().any() else [float(value) for value in column]

    def median(self, cell: str, contender: str, key: str) -> float | None:
        sample = self.sample(cell, contender, key)
        return statistics.median(sample) if sample else None

    def mean(self, cells: Sequence[str], contender: str, key: str) -> Estimate | None:
        """The geometric mean over the cells and their runs."""
        samples = self._positive_samples(cells, contender, key)
        return estimates.geometric_mean(samples) if samples else None

    def advantage(
        self, cells: Sequence[str], contender: str, other: str, key: str = "wall_s"
    ) -> Estimate | None:
        """How many times less of a cost the contender has than the other."""
        own, others = (self._positive_samples(cells, each, key) for each in (contender, other))
        return estimates.ratio(others, own) if own and others else None

    def _positive_samples(self, cells: Sequence[str], contender: str, key: str) -> list[Sample]:
        samples: list[Sample] = [self.sample(cell, contender, key) for cell in cells]
        return samples if all(sample and min(sample) > 0 for sample in samples) else []
