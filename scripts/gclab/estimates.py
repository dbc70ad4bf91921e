"""Geometric means and their ratios, with 95% intervals.

Noise scales with a run's time, so everything is done on logarithms. There, a geometric mean, a
mean over cells and a ratio are all weighted sums of independent sample means, and one interval
serves for all three: Student's, with the Welch-Satterthwaite degrees of freedom.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Iterable, Mapping, Sequence

from scipy.special import stdtrit

CONFIDENCE = 0.95


class Sample:
    """One positive measurement from each of some runs, summarized on logarithms."""

    def __init__(self, values: Iterable[float]) -> None:
        logs = [math.log(value) for value in values]
        self.count = len(logs)
        self.center = math.fsum(logs) / self.count
        self.variance = math.fsum((x - self.center) ** 2 for x in logs) / max(self.count - 1, 1)


ByHost = Mapping[str, Sample]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None
    """None if a sample had only one run."""

    @property
    def differs_from_one(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 1 <= self.interval[1]

    def rescaled(self, factor: float = 1, offset: float = 0) -> "Estimate":
        """The same in another unit. The factor is positive."""
        low, high = (factor * bound + offset for bound in self.interval or (0, 0))
        return Estimate(factor * self.value + offset, (low, high) if self.interval else None)


def geometric_mean(samples: Sequence[Sample]) -> Estimate:
    """The geometric mean over cells, in which each cell counts alike."""
    return _combine({sample: 1 / len(samples) for sample in samples})


def ratio(pairs: Sequence[tuple[ByHost, ByHost]]) -> Estimate | None:
    """The geometric mean over cells of numerator ÷ denominator, each formed within a host.

    None if there is no pair, or if the two sides of one have no host in common.
    """
    weights: dict[Sample, float] = defaultdict(float)  # A sample may serve in several pairs.
    for above, below in pairs:
        shares = _host_shares(above, below)
        if not shares:
            return None
        for host, share in shares.items():
            weights[above[host]] += share / len(pairs)
            weights[below[host]] -= share / len(pairs)
    return _combine(weights) if weights else None


def _host_shares(above: ByHost, below: ByHost) -> dict[str, float]:
    """Hosts count by their runs. One with single runs would cost the interval, so it comes last."""
    runs = {host: min(above[host].count, below[host].count) for host in above if host in below}
    runs = {host: count for host, count in runs.items() if count > 1} or runs
    return {host: count / sum(runs.values()) for host, count in runs.items()}


def _combine(weights: Mapping[Sample, float]) -> Estimate:
    center = math.fsum(weight * sample.center for sample, weight in weights.items())
    if any(sample.count < 2 for sample in weights):
        return Estimate(math.exp(center), None)

    parts = [(weight**2 * s.variance / s.count, s.count - 1) for s, weight in weights.items()]
    variance = sum(part for part, _ in parts)
    margin = 0.0
    if variance > 0:
        freedom = 1 / sum((part / variance) ** 2 / own_freedom for part, own_freedom in parts)
        margin = stdtrit(freedom, (1 + CONFIDENCE) / 2) * math.sqrt(variance)
    return Estimate(math.exp(center), (math.exp(center - margin), math.exp(center + margin)))
