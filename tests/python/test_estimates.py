import math
import random

import pytest
import scipy.stats

from gclab import estimates, wording
from gclab.estimates import Estimate


def powers(*exponents: float) -> list[float]:
    return [math.exp(exponent) for exponent in exponents]


def test_a_mean_worked_by_hand() -> None:
    # The logarithms have mean 2 and standard error 1/√3; t(0.975, 2) is 4.303.
    mean = estimates.geometric_mean([powers(1, 2, 3)])
    assert mean.value == pytest.approx(math.exp(2))
    assert mean.interval == pytest.approx(powers(2 - 2.4841, 2 + 2.4841), rel=1e-3)


def test_a_ratio_worked_by_hand() -> None:
    # The difference is 3 with standard error √(2/3); t(0.975, 4) is 2.776.
    ratio = estimates.ratio([powers(4, 5, 6)], [powers(1, 2, 3)])
    assert ratio.interval == pytest.approx(powers(3 - 2.2670, 3 + 2.2670), rel=1e-3)
    assert wording.verdict(ratio) == "faster"


def test_an_interval_ends_where_welchs_test_turns() -> None:
    noisy, steady = [1.0, 1.6, 0.9, 1.3, 1.1], [0.50, 0.52, 0.49]
    interval = estimates.ratio([noisy], [steady]).interval
    assert interval
    for bound in interval:
        logs = [math.log(x) for x in noisy], [math.log(x * bound) for x in steady]
        assert scipy.stats.ttest_ind(*logs, equal_var=False).pvalue == pytest.approx(0.05)


def test_cells_count_alike_and_their_spread_is_not_noise() -> None:
    mean = estimates.geometric_mean([[1, 1], [100, 100, 100, 100]])
    assert mean.interval == pytest.approx((10, 10))


def test_one_run_shows_no_difference() -> None:
    ratio = estimates.ratio([[10]], [[1]])
    assert (ratio.interval, wording.verdict(ratio)) == (None, "no difference shown")


@pytest.mark.parametrize("cells", [1, 6])
def test_a_collector_differs_from_itself_about_one_time_in_twenty(cells: int) -> None:
    generator = random.Random(1)

    def measure() -> list[list[float]]:
        return [[generator.lognormvariate(cell, 0.1) for _ in range(5)] for cell in range(cells)]

    alarms = sum(estimates.ratio(measure(), measure()).differs_from_one for _ in range(1000))
    assert 30 <= alarms <= 70


def test_numbers_read_well() -> None:
    assert [wording.digits(x) for x in (0.01234, 9.996, 1234.4)] == ["0.0123", "10.0", "1234"]
    assert wording.seconds(0.0125) == "12.5 ms"
    assert wording.size(3 * 2**29) == "1.50 GiB"
    assert wording.mean(Estimate(2, (2 / 1.04, 2 * 1.04)), wording.seconds) == "2.00 s ±4%"
    assert wording.mean(Estimate(2, (1, 4)), wording.seconds) == "2.00 s -50/+100%"
