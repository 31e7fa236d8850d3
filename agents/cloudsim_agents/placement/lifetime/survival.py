"""Learns how long VMs live, from those that leave and those that are still there."""

import numpy as np

from cloudsim_bridge import Observation

EDGES_S = np.r_[0, 450 * 2.0 ** np.arange(11)]
"""The ages at which each bin begins. Within a bin, VMs leave at a constant rate."""
HORIZONS_S = 600 * 3.0 ** np.arange(6)

_WIDTHS_S = np.diff(EDGES_S, append=np.inf)
_FIRST_RATES = 0.5 / np.diff(EDGES_S, append=2 * EDGES_S[-1])  # half leave in each bin
_LEVELS = 4


class Survival:
    """A VM has a class at each of four levels: all VMs, its size, and then also the rough and the
    exact size of its batch. Each class's rates shrink to those of the one above it.
    """

    def __init__(self, prior_vms: float) -> None:
        self._prior_vms = prior_vms
        self._classes: dict[tuple[float, ...], int] = {}
        self._lineage = np.empty((0, _LEVELS), int)  # [classes, levels]
        self._left, self._lived_s = np.zeros((2, 0, len(EDGES_S)))  # [classes, bins]
        self._last: np.ndarray | None = None

    def chances(self, observation: Observation) -> np.ndarray:
        """[slots, horizons]: that each VM is still there. Call it at every decision."""
        vms = observation["vms"]
        if self._last is None:
            self._class, self._weight = np.zeros(len(vms), int), np.zeros(len(vms))
        is_new = vms["live"] == 1
        if self._last is not None:
            is_new &= vms["id"] != self._last["id"]
            self._learn(vms, self._last)
        self._classify(vms[is_new], np.flatnonzero(is_new))
        self._last = vms
        rates, bins = self._rates(), np.searchsorted(EDGES_S, vms["age_s"], "right") - 1
        # At the middle of each bin of age, [bins, 1 + horizons, bins]: the time spent in each.
        ages_s = np.r_[0, 1.5 * EDGES_S[1:]][:, None] + np.r_[0, HORIZONS_S]
        spent_s = np.clip(ages_s[..., None] - EDGES_S, 0, _WIDTHS_S)
        ahead = np.exp(-np.einsum("cb,ahb->cah", rates, spent_s[:, 1:] - spent_s[:, :1]))
        return ahead[self._class, bins] if len(ahead) else np.zeros((len(vms), len(HORIZONS_S)))

    def _classify(self, new: np.ndarray, slots: np.ndarray) -> None:
        _, batch, sizes = np.unique(new["batch"], return_inverse=True, return_counts=True)
        mates = np.where(new["batch"] < 0, 1, sizes[batch])
        # The VMs of a batch tend to leave together, so they count for less than their number.
        self._weight[slots] = mates**-0.5
        keys = list(zip(new["cores"].tolist(), new["ram_mb"].tolist(), mates.tolist(), strict=True))
        numbers = {
            (cores, mb, n): self._number((cores, mb, n.bit_length(), n))
            for cores, mb, n in dict.fromkeys(keys)
        }
        self._class[slots] = [numbers[key] for key in keys]

    def _number(self, key: tuple[float, ...]) -> int:
        if key not in self._classes:
            above = [self._number(key[:length]) for length in (0, 2, 3) if length < len(key)]
            self._classes[key] = number = len(self._classes)
            self._lineage = np.vstack([self._lineage, above + [number] * (_LEVELS - len(above))])
            self._left, self._lived_s = (
                np.pad(each, [(0, 1), (0, 0)]) for each in (self._left, self._lived_s)
            )
        return self._classes[key]

    def _learn(self, vms: np.ndarray, last: np.ndarray) -> None:
        was = np.flatnonzero(last["live"] == 1)
        stayed, ages_s = vms["id"][was] == last["id"][was], last["age_s"][was]
        span_s = (vms["age_s"][was] - ages_s)[stayed][:1].sum()
        cells = self._class[was] * len(EDGES_S) + np.searchsorted(EDGES_S, ages_s, "right") - 1
        for total, amounts in ((self._left, ~stayed), (self._lived_s, span_s)):
            total += np.bincount(cells, self._weight[was] * amounts, total.size).reshape(
                total.shape
            )

    def _rates(self) -> np.ndarray:
        """[classes, bins]"""
        rates = np.tile(_FIRST_RATES, (len(self._lineage), 1))
        for owners in self._lineage.T:
            left, lived_s = np.zeros((2, *rates.shape))
            np.add.at(left, owners, self._left)
            np.add.at(lived_s, owners, self._lived_s)
            rates = (left[owners] + self._prior_vms) / (lived_s[owners] + self._prior_vms / rates)
        return rates
