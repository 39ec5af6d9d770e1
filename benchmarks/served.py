"""A real catalogue on a real site, for the benchmarks that go through CKAN."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import urlencode

import psutil
import requests

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools.processes import Process
from devtools.services import Services
from devtools.site import Site

MEGABYTE = 2**20

Request = Callable[[], object]


class Client:
    """Prepares requests to one site, anonymous or as its sysadmin. Calling one sends it."""

    def __init__(self, site: Site, is_admin: bool = False) -> None:
        self.url, self.session = site.url, requests.Session()
        self.session.trust_env = False
        if is_admin:
            self.session.headers["Authorization"] = site.sysadmin.token

    def prepare_page(self, path: str, **query: Any) -> Request:
        return partial(self._send, "GET", f"{path}?{urlencode(query)}")

    def prepare_action(self, action: str, /, **data: Any) -> Callable[[], Any]:
        return lambda: self._send("POST", f"/api/3/action/{action}", json=data).json()["result"]

    def _send(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self.session.request(method, self.url + path, **options)
        response.raise_for_status()
        return response


@contextmanager
def start_loaded_sites(
    datasets: Sequence[Dataset], processes: int = 1
) -> Iterator[tuple[Site, Site]]:
    """Yield a site with the plugin, and stock CKAN on the same data."""
    with Services() as services, Site(services, processes=processes) as site:
        site.load(datasets)
        with Site(services, plugins=[], shares=site) as stock:
            yield site, stock


def get_max_rss_megabytes(parent: Process) -> float:
    """Return the largest resident set size among `parent` and its descendants."""
    sizes = [0]
    with suppress(psutil.NoSuchProcess):
        sizes += (process.memory_info().rss for process in parent.get_process_tree())
    return max(sizes) / MEGABYTE


def run_build_job(site: Site, worker: Process) -> tuple[float, float]:
    """Run a build on an idle `worker`. Return its duration in seconds and its peak megabytes."""
    start_time, peak = time.perf_counter(), 0.0
    status = site.call("taghierarchy_rebuild")
    while status["state"] != "current":
        if status["error"]:
            raise RuntimeError(status["error"]["message"])
        for _ in range(10):
            peak = max(peak, get_max_rss_megabytes(worker))
            time.sleep(0.05)
        status = site.call("taghierarchy_status")
    return time.perf_counter() - start_time, peak
