"""The carbon intensity and the price at each site during an episode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

import numpy as np
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum
from cloudsim_bridge.problem import Workload
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.files import existing, single
from cloudsim_bridge.traces.signal import Signal, date
from cloudsim_bridge.traces.splits import Split

QUANTITIES = ("carbon", "price")
START = "start_s"
"""The entry of a workload whose trace has a date."""

_HOUR_S, _DAY_S = 3600, 86_400
_SEEN_HOURS = 24  # of the past, and of the forecast
_MEMORY = 0.9  # of a synthetic signal's noise, from one hour to the next


@settings
class SignalFile:
    path: str
    member: str | None = None
    column: str | None = None
    time_zone: str | None = None
    time_format: str | None = None


@settings
class Daily:
    """A synthetic signal: a wave, and noise that the seed draws."""

    mean: float
    swing: NonNegative
    peak_h: Annotated[float, Field(ge=0, le=24)]
    noise: NonNegative = 0

    def draw(self, start_s: float, span_s: float, rng: np.random.Generator) -> Signal:
        hours = np.arange(
            start_s // _HOUR_S - _SEEN_HOURS, (start_s + span_s) / _HOUR_S + 2 * _SEEN_HOURS
        )
        fading = _MEMORY ** np.arange(3 * _SEEN_HOURS) * (1 - _MEMORY**2) ** 0.5
        noise = np.convolve(rng.standard_normal(len(hours) + len(fading) - 2), fading, "valid")
        wave = np.cos((hours[:-1] - self.peak_h) * np.pi / 12)
        return Signal(hours * _HOUR_S, self.mean + self.swing * wave + self.noise * noise)


Given = Annotated[float | str | SignalFile | Daily | None, Field(union_mode="left_to_right")]
Loaded = float | Daily | Signal


def load(given: float | str | SignalFile | Daily, quantity: str, setting: str) -> Loaded:
    if isinstance(given, float) and given < 0 and quantity == "carbon":
        raise BridgeError(f"{setting} is {given}; expected 0 or more")
    if isinstance(given, float | Daily):
        return given
    from cloudsim_bridge.traces.signal_table import read_signal  # Polars is slow to import

    options = SignalFile(path=given) if isinstance(given, str) else given
    file = single(existing(options.path, setting), options.member)
    return read_signal(
        file, quantity, setting, options.column, options.time_zone, options.time_format
    )


@dataclass(frozen=True)
class Grid:
    signals: Mapping[str, Sequence[tuple[str, Loaded]]]
    """For each quantity that there is, each site's setting and signal."""
    sites: int
    span_s: float
    start: str | None
    split: Split
    forecast_error: float

    @property
    def files(self) -> dict[str, Signal]:
        pairs = (pair for each in self.signals.values() for pair in each)
        return {setting: signal for setting, signal in pairs if isinstance(signal, Signal)}

    @property
    def inputs(self) -> dict[str, str]:
        return {
            k: checksum([s.times_s.tobytes().hex(), s.values.tobytes().hex()])
            for k, s in self.files.items()
        }

    def draw(self, own_start_s: float | None, rng: np.random.Generator) -> Workload:
        start_s = float(rng.choice(self._starts_s(own_start_s)))
        flat = [Signal(np.array([0, np.inf]), np.zeros(1))] * self.sites
        signals = [
            [_drawn(each, start_s, self.span_s, rng) for _, each in self.signals[name]]
            if name in self.signals
            else flat
            for name in QUANTITIES
        ]
        times_s = np.unique(
            np.concatenate([[start_s], *(s.times_s for each in signals for s in each)])
        )
        times_s = times_s[(times_s >= start_s) & (times_s < start_s + self.span_s)]
        hours = np.arange(self.span_s // _HOUR_S + 1)[:, None] + np.arange(
            1 - _SEEN_HOURS, 1 + _SEEN_HOURS
        )
        values, outlook = (
            np.array([[signal.at(each) for signal in row] for row in signals])
            for each in (times_s, start_s + _HOUR_S * hours)
        )  # [quantities, sites, ...]
        outlook[..., _SEEN_HOURS:] += self._errors(outlook, rng)
        values[0], outlook[0] = np.maximum(values[0], 0), np.maximum(outlook[0], 0)
        return {
            "signal_s": times_s - start_s,
            "carbon": values[0].T.ravel(),
            "electricity_price": values[1].T.ravel(),
            "outlook": outlook.transpose(2, 1, 0, 3).ravel(),
        }

    def _errors(self, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each hour takes a part off an error, so many forecasts tell no more than the last."""
        issues, leads = np.arange(truth.shape[2])[:, None], np.arange(_SEEN_HOURS)
        news = rng.standard_normal((*truth.shape[:2], len(issues) + _SEEN_HOURS, _SEEN_HOURS))
        scale = np.abs(truth[:, :, :1, :_SEEN_HOURS]).mean(-1, keepdims=True) / _SEEN_HOURS**0.5
        return self.forecast_error * scale * news.cumsum(-1)[:, :, issues + leads, leads]

    def _starts_s(self, own_start_s: float | None) -> np.ndarray:
        """The stated one, or the trace's own, or each midnight of the split that will do."""
        files = self.files
        if self.start is not None or own_start_s is not None:
            return self._covered(_seconds(self.start) if self.start else own_start_s or 0)
        if not files:
            return np.zeros(1)
        first_s, last_s = (
            max(s.times_s[0] for s in files.values()),
            min(s.times_s[-1] for s in files.values()),
        )
        days_s = np.arange(np.ceil(first_s / _DAY_S), last_s / _DAY_S) * _DAY_S
        days_s = days_s[np.all([s.covers(days_s, self.span_s) for s in files.values()], axis=0)]
        days_s = days_s if len(days_s) else self._covered(first_s)
        if self.split == "all":
            return days_s
        first, last = (
            each.astype("M8[s]").astype("M8[M]").astype(int)
            for each in (days_s.astype(int), (days_s + self.span_s - 1).astype(int))
        )
        if not (is_ours := (first == last) & (first % 2 == (self.split == "test"))).any():
            raise BridgeError(
                f"the signals cover no episode within the months of trace.split={self.split}; set "
                "scenario.start, or trace.split=all"
            )
        return days_s[is_ours]

    def _covered(self, start_s: float) -> np.ndarray:
        for setting, signal in self.files.items():
            if not signal.covers(np.array([start_s]), self.span_s)[0]:
                raise BridgeError(
                    f"{setting} covers {signal.span()}, but the episode runs from {date(start_s)} "
                    f"to {date(start_s + self.span_s)} (UTC); set scenario.start, or use a "
                    "longer signal"
                )
        return np.array([start_s])


def _drawn(signal: Loaded, start_s: float, span_s: float, rng: np.random.Generator) -> Signal:
    if isinstance(signal, Daily):
        return signal.draw(start_s, span_s, rng)
    return (
        signal if isinstance(signal, Signal) else Signal(np.array([0, np.inf]), np.array([signal]))
    )


def _seconds(text: str) -> float:
    try:
        start = datetime.fromisoformat(text)
    except ValueError:
        raise BridgeError(
            f"scenario.start is {text}; expected 2023-03-01 or 2023-03-01T14:00"
        ) from None
    return start.replace(tzinfo=start.tzinfo or UTC).timestamp()
