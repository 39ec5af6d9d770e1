import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil
import pytest
import redis
import requests
from playwright.sync_api import Browser

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools import ROOT
from devtools.processes import CommandError, Process, wait_for
from devtools.services import Services
from devtools.site import ActionError, Site

RUN_SERVICES_SCRIPT = """
import signal
from devtools.services import Services
with Services() as services:
    print(services.directory, flush=True)
    signal.pause()
"""


@pytest.fixture(scope="module")
def site(services: Services) -> Iterator[Site]:
    with Site(services, plugins=[], processes=2) as site:
        site.load([Dataset("shelters", tags=("防災",))])
        yield site


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_site_call_authenticates_as_sysadmin_unless_token_is_empty(site: Site) -> None:
    assert site.call("job_list") == []
    with pytest.raises(ActionError) as error_info:
        site.call("job_list", token="")
    assert error_info.value.status == 403


def test_command_error_includes_output(site: Site) -> None:
    with pytest.raises(CommandError, match="No such command"):
        site.ckan("nonsense")


def test_sites_have_separate_storage_unless_shared(services: Services, site: Site) -> None:
    with Site(services, plugins=[]) as other:
        assert other.call("package_search")["count"] == 0
        assert other.call("package_list") == []
    with Site(services, plugins=["text_view"], shares=site) as sharing_site:
        assert sharing_site.call("status_show")["extensions"] == ["text_view"]
        assert sharing_site.call("package_search")["count"] == 1
    assert site.call("package_list") == ["shelters"]


@pytest.mark.parametrize("name", ["postgres", "solr", "redis"])
def test_service_keeps_data_across_restart(services: Services, site: Site, name: str) -> None:
    service = getattr(services, name)
    with service.stopped():
        assert not service.is_ready()
    wait_for(lambda: requests.get(f"{site.url}/dataset/shelters").ok)
    assert site.call("package_search", token="")["count"] == 1


def test_frozen_service_times_out_until_resumed(services: Services) -> None:
    with redis.Redis.from_url(services.redis.get_url(), socket_timeout=0.2) as client:
        with services.redis.frozen(), pytest.raises(redis.TimeoutError):
            client.ping()
        assert client.ping()


def test_worker_inherits_model_hub_variables_and_runs_jobs(site: Site, monkeypatch) -> None:
    monkeypatch.setenv("HF_HUB_VERBOSITY", "error")
    worker = site.start_worker()
    assert psutil.Process(worker.pid).environ()["HF_HUB_VERBOSITY"] == "error"
    site.ckan("jobs", "test")
    worker.wait_until(lambda: "has finished job" in site.worker_log.read_text())
    worker.stop()
    assert not worker.is_running


def test_sysadmin_can_log_in(site: Site, chromium: Browser) -> None:
    with chromium.new_context() as browser:
        page = browser.new_page()
        page.goto(f"{site.url}/ja/user/login")
        page.fill("#field-login", site.sysadmin.name)
        page.fill("#field-password", site.sysadmin.password)
        with page.expect_navigation():
            page.press("#field-password", "Enter")
        assert page.goto(f"{site.url}/ckan-admin/").ok
        assert "ckan-admin" in page.url.partition("?")[0]
        assert page.request.get(f"{site.url}/api/i18n/ja").json()


def test_process_kill_includes_descendants(tmp_path: Path) -> None:
    process = Process(["sh", "-c", "setsid sleep 600 & wait"], tmp_path / "log")
    [child] = wait_for(lambda: process.get_process_tree()[1:])
    process.kill()
    assert wait_for(lambda: not is_alive(child))


def test_sigterm_stops_services_and_removes_directory() -> None:
    command = [sys.executable, "-c", RUN_SERVICES_SCRIPT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        directory = Path(parent.stdout.readline().strip())
        servers = psutil.Process(parent.pid).children()
        parent.send_signal(signal.SIGTERM)
    assert len(servers) == 3
    assert not any(map(is_alive, servers))
    assert not directory.exists()


def test_dev_drops_site_variables_and_keeps_model_hub_variables() -> None:
    variables = {"CKAN_INI": "production.ini", "PGDATABASE": "production"}
    environment = os.environ | variables | {"HF_HUB_VERBOSITY": "error"}
    listing = subprocess.check_output([ROOT / "dev", "run", "env"], env=environment)
    names = {line.partition("=")[0] for line in listing.decode().splitlines()}
    assert {"VIRTUAL_ENV", "HF_HUB_VERBOSITY"} <= names
    assert names.isdisjoint(variables)
