"""Numbers as people read them."""

import math
from typing import Callable

from gclab.estimates import Estimate

MISSING = "-"
NO_DIFFERENCE = "no difference shown"

Unit = Callable[[float], str]


def digits(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if value == 0:
        return "0"
    return f"{value:.{max(0, 2 - math.floor(math.log10(float(f'{value:.3g}'))))}f}"


def _scaled(value: float, step: int, units: tuple[str, ...]) -> str:
    while value >= step and len(units) > 1:
        value, units = value / step, units[1:]
    return f"{digits(value)} {units[0]}".rstrip()


def microseconds(value: float) -> str:
    return _scaled(value, 1000, ("µs", "ms", "s")) if value else "0"


def seconds(value: float) -> str:
    return microseconds(value * 1e6)


def size(value: float) -> str:
    return _scaled(value, 1024, ("B", "KiB", "MiB", "GiB", "TiB"))


def count(value: float) -> str:
    return _scaled(value, 1000, ("", "k", "M", "G"))


def share(value: float) -> str:
    return f"{value:.2f}"


def mean(estimate: Estimate | None, unit: Unit) -> str:
    """Such as "1.25 s ±4%", or "1.25 s -23/+30%" once the interval is visibly lopsided."""
    if estimate is None:
        return MISSING
    if estimate.interval is None:
        return unit(estimate.value)
    below, above = (100 * (bound / estimate.value - 1) for bound in estimate.interval)
    margin = f"±{above:.0f}%" if above < 10.5 else f"{below:.0f}/{above:+.0f}%"
    return f"{unit(estimate.value)} {margin}"


def ratio(estimate: Estimate | None) -> str:
    """Such as "1.52× [1.40, 1.66]"."""
    if estimate is None:
        return MISSING
    text = f"{estimate.value:.2f}×"
    if estimate.interval is None:
        return text
    return f"{text} [{estimate.interval[0]:.2f}, {estimate.interval[1]:.2f}]"


def verdict(speed: Estimate | None) -> str:
    if speed is None:
        return ""
    if not speed.differs_from_one:
        return NO_DIFFERENCE
    return "faster" if speed.value > 1 else "slower"


def mean_label(finished: int, planned: int) -> str:
    return "geometric mean" + (f" of {finished} finished" if finished < planned else "")


def method(invocations: int) -> str:
    if invocations == 1:
        return "single runs, which give no intervals"
    return f"geometric means of {invocations} runs, with 95% intervals"
