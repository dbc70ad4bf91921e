"""Lower-bound overhead (Cai et al., ISPASS 2022).

No collector is free, so the cost of a run without one cannot be measured. It is at most the least
cost outside pauses that any collector reached at any heap size. Against that baseline, an overhead
can only be understated. A run with a rate has none, since its schedule sets its cost.
"""

import itertools
from collections import defaultdict
from typing import Sequence

from gclab import estimates
from gclab.estimates import Estimate, Sample
from gclab.measures import CPU, ELAPSED, Measure
from gclab.plan import Cell, Contender
from gclab.results import Results

LESS_PAUSES = {ELAPSED: "wall_less_pauses_s", CPU: "cpu_less_pauses_s"}


class Overhead:
    """The overheads in one cost, `ELAPSED` or `CPU`. Each series has a baseline on each host."""

    def __init__(self, results: Results, cost: Measure) -> None:
        self._results = results
        self._cost = cost
        self._baselines: dict[str, dict[str, Sample]] = defaultdict(dict)
        # Picking some cells to show does not move the baseline.
        flat_out = [cell for cell in results.plan.cells if not results.is_paced(cell)]
        for cell, contender in itertools.product(flat_out, results.contenders):
            least = self._baselines[cell.series]
            for host, sample in results.runs(cell, contender).by_host(LESS_PAUSES[cost]).items():
                if host not in least or sample.center < least[host].center:
                    least[host] = sample

    def percent(self, cells: Sequence[Cell], contender: Contender) -> Estimate | None:
        """Total ÷ baseline − 1, as a geometric mean; None unless every cell finished."""
        totals = [self._results.runs(cell, contender).by_host(self._cost.key) for cell in cells]
        ratio = estimates.ratio(list(zip(totals, (self._baselines[c.series] for c in cells))))
        return ratio.rescaled(100, -100) if ratio else None
