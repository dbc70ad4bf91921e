"""Geometric means and their ratios, with 95% intervals.

Noise scales with a run's time, so everything is done on logarithms. There, a geometric mean, a
mean over cells and a ratio are all weighted sums of independent sample means, and one interval
serves for all three: Student's, with the Welch-Satterthwaite degrees of freedom.
"""

import math
import statistics
from dataclasses import dataclass
from typing import Sequence

import scipy.stats

CONFIDENCE = 0.95

Sample = Sequence[float]
"""One positive measurement from each run of one contender in one cell."""


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None
    """None if a sample had only one run."""

    @property
    def differs_from_one(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 1 <= self.interval[1]


def geometric_mean(samples: Sequence[Sample]) -> Estimate:
    """The geometric mean over cells, in which each cell counts alike."""
    return _combine([(1 / len(samples), sample) for sample in samples])


def ratio(numerators: Sequence[Sample], denominators: Sequence[Sample]) -> Estimate:
    """The ratio of two geometric means."""
    return _combine(
        [(1 / len(numerators), sample) for sample in numerators]
        + [(-1 / len(denominators), sample) for sample in denominators]
    )


def _combine(terms: Sequence[tuple[float, Sample]]) -> Estimate:
    logs = [(weight, [math.log(value) for value in sample]) for weight, sample in terms]
    center = math.fsum(weight * statistics.fmean(sample) for weight, sample in logs)
    if any(len(sample) < 2 for _, sample in logs):
        return Estimate(math.exp(center), None)

    parts = [(weight**2 * statistics.variance(s) / len(s), len(s) - 1) for weight, s in logs]
    variance = sum(part for part, _ in parts)
    margin = 0.0
    if variance > 0:
        freedom = variance**2 / sum(part**2 / own_freedom for part, own_freedom in parts)
        margin = scipy.stats.t.ppf((1 + CONFIDENCE) / 2, freedom) * math.sqrt(variance)
    return Estimate(math.exp(center), (math.exp(center - margin), math.exp(center + margin)))
