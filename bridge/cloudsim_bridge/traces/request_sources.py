"""The traces of VM requests. Readers are imported late, since a cached trace needs no Polars."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.cache import cached
from cloudsim_bridge.traces.files import existing, single
from cloudsim_bridge.traces.requests import Requests
from cloudsim_bridge.traces.source import FileSource


@settings
class RequestSource(FileSource):
    def requests(self) -> Requests:
        path, options = existing(self.path), asdict(self) | {"split": None, "path": None}
        key = (type(self).__name__, options)
        return cached(path, key, Requests, lambda: self._parse(path)).split(self.split)

    def _parse(self, path: Path) -> Requests:
        raise NotImplementedError


@settings
class RequestTable(RequestSource):
    member: str | None
    time_format: str | None
    step_s: Positive
    columns: dict[str, str | Literal[False] | None]

    def _parse(self, path: Path) -> Requests:
        from cloudsim_bridge.traces.request_table import read_requests

        return read_requests(single(path, self.member), self.columns, self.time_format, self.step_s)


@settings
class Alibaba(RequestSource):
    member: str | None

    def _parse(self, path: Path) -> Requests:
        from cloudsim_bridge.traces.alibaba import read_pods

        return read_pods(path, self.member)


@settings
class Azure(RequestSource):
    days: Positive | None
    subscription_share: Annotated[float, Field(gt=0, le=1)]
    readings: bool

    def _parse(self, path: Path) -> Requests:
        from cloudsim_bridge.traces.azure import read_azure

        return read_azure(path, self.days, self.subscription_share, self.readings)


@settings
class OpenDc(RequestSource):
    workload: str | None

    def _parse(self, path: Path) -> Requests:
        from cloudsim_bridge.traces.opendc import read_workload

        return read_workload(path, self.workload)
