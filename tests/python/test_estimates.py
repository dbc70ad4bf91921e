import math

import pytest
import scipy.stats

from gclab import estimates, wording
from gclab.estimates import Estimate, Sample


def powers(*exponents):
    return [math.exp(exponent) for exponent in exponents]


def ratio(above, below):
    return estimates.ratio([({"host": Sample(above)}, {"host": Sample(below)})])


def test_a_mean_worked_by_hand():
    # The logarithms have mean 2 and standard error 1/√3; t(0.975, 2) is 4.303.
    mean = estimates.geometric_mean([Sample(powers(1, 2, 3))])
    assert mean.value == pytest.approx(math.exp(2))
    assert mean.interval == pytest.approx(powers(2 - 2.4841, 2 + 2.4841), rel=1e-3)


def test_a_ratio_worked_by_hand():
    # The difference is 3 with standard error √(2/3); t(0.975, 4) is 2.776.
    estimate = ratio(powers(4, 5, 6), powers(1, 2, 3))
    assert estimate.interval == pytest.approx(powers(3 - 2.2670, 3 + 2.2670), rel=1e-3)
    assert wording.verdict(estimate) == "faster"


def test_an_interval_ends_where_welchs_test_turns():
    noisy, steady = [1.0, 1.6, 0.9, 1.3, 1.1], [0.50, 0.52, 0.49]
    for bound in ratio(noisy, steady).interval:
        logs = [math.log(x) for x in noisy], [math.log(x * bound) for x in steady]
        assert scipy.stats.ttest_ind(*logs, equal_var=False).pvalue == pytest.approx(0.05)


def test_cells_count_alike_and_their_spread_is_not_noise():
    mean = estimates.geometric_mean([Sample([1, 1]), Sample([100, 100, 100, 100])])
    assert mean.interval == pytest.approx((10, 10))


def test_a_shared_denominator_is_not_counted_as_more_runs():
    steady, shared = {"host": Sample([1, 1])}, {"host": Sample(powers(1, 2, 3))}
    once, twice = (estimates.ratio([(steady, shared)] * count) for count in (1, 2))
    assert twice.interval == pytest.approx(once.interval)


def test_one_run_shows_no_difference():
    estimate = ratio([10], [1])
    assert (estimate.interval, wording.verdict(estimate)) == (None, "no difference shown")


def test_a_ratio_is_formed_within_each_host():
    above = {"fast": Sample([2, 2]), "slow": Sample([80, 80]), "alone": Sample([999, 999])}
    below = {"fast": Sample([1, 1, 1, 1]), "slow": Sample([10, 10])}
    assert estimates.ratio([(above, below)]).value == pytest.approx(4)  # √(2 × 8)
    assert estimates.ratio([({"one": Sample([1, 1])}, {"other": Sample([1, 1])})]) is None


def test_a_host_with_single_runs_does_not_cost_the_interval():
    above = {"first": Sample([2, 2]), "resumed": Sample([7])}
    below = {"first": Sample([1, 1]), "resumed": Sample([7])}
    assert estimates.ratio([(above, below)]).interval == pytest.approx((2, 2))


def test_numbers_read_well():
    assert [wording.digits(x) for x in (0.01234, 9.996, 1234.4)] == ["0.0123", "10.0", "1234"]
    assert wording.seconds(0.0125) == "12.5 ms"
    assert wording.size(3 * 2**29) == "1.50 GiB"
    assert wording.mean(Estimate(2, (2 / 1.04, 2 * 1.04)), wording.seconds) == "2.00 s ±4%"
    assert wording.mean(Estimate(2, (1, 4)), wording.seconds) == "2.00 s -50/+100%"
    assert wording.ratio(Estimate(566.35, (266.2, 1204.8))) == "566× [266, 1205]"
