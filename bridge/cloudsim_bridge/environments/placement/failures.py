"""The outages of an episode: drawn from the seed, or read from a table."""

from collections.abc import Sequence

import numpy as np

from cloudsim_bridge.bounds import Positive, Share
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Workload
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.files import existing, single

MAX_OUTAGES = 1_000_000

_HOUR_S = 3600
_NEVER = "^$"


@settings
class Failures:
    mtbf_h: Positive | None = None
    site_mtbf_h: Positive | None = None
    repair_h: Positive = 2
    path: str | None = None
    lost_progress: Share = 1

    def __bool__(self) -> bool:
        return bool(self.mtbf_h or self.site_mtbf_h or self.path)

    def listed(self, sites: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """[outages, 3]: host, start and end. `sites` has each host's."""
        if not self.path:
            return np.empty((0, 3))
        from cloudsim_bridge.traces.columns import Column, Named  # Polars is slow to import
        from cloudsim_bridge.traces.table_file import read_table

        columns = {
            "host": Column("host hostid", _NEVER),
            "site": Column("site", _NEVER, is_text=True),
            "start_s": Column("starts start times time"),
            "end_s": Column("ends end", _NEVER),
            "duration_s": Column("durations duration", _NEVER),
        }
        file = single(existing(self.path, "scenario.failures.path"), None)
        sheet = read_table(file, Named(columns))
        if not (
            {"host", "site"} & sheet.headers.keys()
            and {"end_s", "duration_s"} & sheet.headers.keys()
        ):
            raise BridgeError(f"{file.name} needs host or site, start_s, and end_s or duration_s")
        start_s, last = (
            sheet.numbers("start_s", "seconds"),
            "end_s" if "end_s" in sheet else "duration_s",
        )
        end_s = sheet.numbers(last, "seconds") + (last == "duration_s") * start_s
        sheet.require("start_s", start_s >= 0, "seconds")
        sheet.require(last, end_s > start_s, "an end after the start")
        hosts = sheet.numbers("host", "a host's number") if "host" in sheet else np.nan * start_s
        at_site = np.full(len(hosts), -1)
        if "site" in sheet:
            numbers = {name.casefold(): number for number, name in enumerate(names)}
            at_site = np.array(
                [numbers.get(str(each).casefold(), -1) for each in sheet.frame["site"]], int
            )
            sheet.require("site", (at_site >= 0) | ~np.isnan(hosts), f"one of {', '.join(names)}")
        if "host" in sheet:
            is_known = np.isin(hosts, np.arange(len(sites))) | (np.isnan(hosts) & (at_site >= 0))
            sheet.require("host", is_known, f"a host's number, from 0 to {len(sites) - 1}")
        whole = np.isnan(hosts)
        of_sites = _of_hosts(np.column_stack([at_site, start_s, end_s])[whole], sites)
        return np.vstack([np.column_stack([hosts, start_s, end_s])[~whole], of_sites])

    def draw(
        self, listed: np.ndarray, sites: np.ndarray, span_s: float, rng: np.random.Generator
    ) -> Workload:
        of_hosts = self._drawn(len(sites), self.mtbf_h, span_s, rng)
        of_sites = _of_hosts(self._drawn(sites.max() + 1, self.site_mtbf_h, span_s, rng), sites)
        outages = np.vstack([listed, of_hosts, of_sites])
        hosts, start_s, end_s = outages[outages[:, 1] < span_s].T
        return {"failure_host": hosts.astype(np.int32), "failure_s": start_s, "repair_s": end_s}

    def require_few(self, hosts: int, span_s: float) -> None:
        cycles_h = [each + self.repair_h for each in (self.mtbf_h, self.site_mtbf_h) if each]
        if sum(hosts * span_s / _HOUR_S / each for each in cycles_h) > MAX_OUTAGES:
            raise BridgeError(f"scenario.failures gives over {MAX_OUTAGES:,} outages, the limit")

    def _drawn(
        self, count: int, mtbf_h: float | None, span_s: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Each is up for an exponential time, and then down for a fixed one."""
        rows, units, up_s = [np.empty((0, 3))], np.arange(count), np.zeros(count)
        while mtbf_h and len(units):
            down_s = up_s + rng.exponential(mtbf_h * _HOUR_S, len(units))
            units, down_s = units[down_s < span_s], down_s[down_s < span_s]
            up_s = down_s + self.repair_h * _HOUR_S
            rows.append(np.column_stack([units, down_s, up_s]))
        return np.vstack(rows)


def _of_hosts(outages: np.ndarray, sites: np.ndarray) -> np.ndarray:
    """From the outages of sites."""
    if np.bincount(sites)[outages[:, 0].astype(int)].sum() > 2 * MAX_OUTAGES:
        raise BridgeError(f"scenario.failures gives over {MAX_OUTAGES:,} outages, the limit")
    rows, hosts = np.nonzero(outages[:, :1] == sites)
    return np.column_stack([hosts, outages[rows, 1:]])
