"""Draws the prices, speeds, deadlines and loads that a training meets."""

from typing import Any

import numpy as np

from cloudsim_bridge import BridgeError, settings
from cloudsim_bridge.bounds import Count, Positive, Share

Range = tuple[Positive, Positive]
Tiers = list[dict[str, float]]

_LEVELS = 4
_TIERS = 6


@settings
class Variety:
    share: Share
    jobs: Count
    price: Range
    speed: Range
    length_factor: Range
    deadline_factor: Range
    load_factor: Range

    def draw(
        self, scenario: dict[str, Any], held_out: Tiers, rng: np.random.Generator
    ) -> dict[str, Any]:
        """Changes to the `scenario` section. No price or speed of `held_out` is drawn."""
        tiers, load = scenario["tiers"], rng.uniform(*self.load_factor)
        changes: dict[str, Any] = {"jobs": self.jobs}
        if rng.random() < self.share:
            tiers = self._tiers(held_out, rng)
            if rng.random() < 0.5:
                longer, later = rng.uniform(*self.length_factor), rng.uniform(*self.deadline_factor)
                fixed_s = round(scenario["deadline"]["fixed_s"] * longer * later, 2)
                changes["length"] = {"mean": scenario["length"]["mean"] * longer}
                changes["deadline"] = {"fixed_s": fixed_s or scenario["deadline"]["fixed_s"]}
        changes["jobs_per_s_per_11_vms"] = scenario["jobs_per_s_per_11_vms"] * load
        return changes | {"tiers": [tiers[index] for index in rng.permutation(len(tiers))]}

    def _tiers(self, held_out: Tiers, rng: np.random.Generator) -> Tiers:
        """Whole prices are as likely as finer ones, and dearer VMs are often the faster."""
        prices = _grid(self.price, rng.choice([1, 1, 0.5, 0.1]), [t["price"] for t in held_out])
        speeds = _grid(self.speed, rng.choice([0.1, 0.1, 0.05]), [t["speed"] for t in held_out])
        odds = prices**-0.7
        prices = rng.choice(prices, _LEVELS, p=odds / odds.sum())
        speeds = rng.choice(speeds, _LEVELS)
        if rng.random() < 0.6:
            prices, speeds = np.sort(prices), np.sort(speeds)
        levels = [*range(_LEVELS), *rng.integers(_LEVELS, size=_TIERS - _LEVELS)]
        return [{"price": float(prices[at]), "speed": float(speeds[at])} for at in levels]


def _grid(limits: Range, step: float, without: list[float]) -> np.ndarray:
    """The multiples of `step` in a range, or its ends if it has none."""
    values = (np.arange(np.ceil(limits[0] / step - 1e-9), limits[1] / step + 1e-9) * step).round(2)
    values = np.setdiff1d(values if len(values) else limits, without)
    if not len(values):
        raise BridgeError(f"train.variety: all of {list(limits)} is held out for the evaluation")
    return values
