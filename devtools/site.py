"""A real CKAN site, served as in production, with its command line and its workers."""

import configparser
import secrets
import shutil
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import requests
from typing_extensions import Self

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools import BIN_DIRECTORY, HOST, ROOT, STOCK_CONFIG, loader
from devtools.accounts import Account, create_sysadmin
from devtools.processes import Process, find_free_port, get_isolated_environment, run_process
from devtools.services import Services
from devtools.storage import Storage

PLUGIN = "taghierarchy"


class ActionError(Exception):
    """An action failed with HTTP `status`. `error` is the `error` key of the response."""

    def __init__(self, status: int, error: Any) -> None:
        super().__init__(status, error)
        self.status = status
        self.error = error


class Site:
    """A context manager that serves a CKAN site with gunicorn.

    It starts empty, unless it `shares` the data and accounts of another running site.
    The plugin's migrations run if it is among the `plugins`, unless `migrate` is false.
    `bin_directory` is the `bin` directory of the virtualenv to run from.
    """

    storage: Storage
    sysadmin: Account
    _secret: str

    def __init__(
        self,
        services: Services,
        *,
        plugins: Sequence[str] = (PLUGIN,),
        config: Mapping[str, object] | None = None,
        processes: int = 1,
        migrate: bool = True,
        port: int = 0,
        shares: "Site | None" = None,
        bin_directory: Path = BIN_DIRECTORY,
    ) -> None:
        self._bin_directory = bin_directory
        self._services = services
        self._plugins = plugins
        self._config = config or {}
        self._site_id = str(self._config.get("ckan.site_id", "default"))
        self._process_count = processes
        self._migrate = migrate
        self._primary_site = shares
        self.port = find_free_port(port)
        self.url = f"http://{HOST}:{self.port}"
        self.directory = Path(tempfile.mkdtemp(prefix="site-", dir=services.directory))
        self.ini = self.directory / "ckan.ini"
        self.web_log = self.directory / "web.log"
        self.worker_log = self.directory / "worker.log"

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._primary_site:
                self.storage, self.sysadmin = (
                    self._primary_site.storage,
                    self._primary_site.sysadmin,
                )
                self._secret = self._primary_site._secret
            else:
                self.storage = stack.enter_context(Storage(self._services))
                self._secret = secrets.token_hex()
                self.sysadmin = create_sysadmin(self.storage, self._secret)
            self._write_config()
            if self._migrate and PLUGIN in self._plugins:
                self.ckan("db", "upgrade", "-p", PLUGIN)
            self.web = self._launch_web_server()
            stack.callback(self.web.kill)
            self.web.wait_until(self._is_ready)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def call(self, action: str, /, token: str | None = None, **data: Any) -> Any:
        """Call an action over HTTP with `token`: the sysadmin's by default, anonymous for ""."""
        token = self.sysadmin.token if token is None else token
        response = requests.post(
            f"{self.url}/api/3/action/{action}",
            json=data,
            headers={"Authorization": token} if token else {},
        )
        if response.ok:
            return response.json()["result"]
        try:
            error = response.json()["error"]
        except (ValueError, TypeError):
            error = response.text
        raise ActionError(response.status_code, error)

    def ckan(self, *arguments: str | Path) -> str:
        """Run the `ckan` command and return its output. Raise `CommandError` if it fails."""
        return run_process([self._bin_directory / "ckan", *arguments], env=self._environment)

    def load(self, datasets: Sequence[Dataset]) -> list[str]:
        """Add public datasets in bulk, without calling plugin hooks, and return their names."""
        return loader.load_datasets(self.storage, datasets, self.sysadmin.id, self._site_id)

    def start_worker(self) -> Process:
        """Start a background job worker, which is killed when the site exits."""
        command = [str(self._bin_directory / "ckan"), "jobs", "worker"]
        worker = Process(command, self.worker_log, env=self._environment)
        self._cleanup.callback(worker.kill)
        return worker

    @property
    def _environment(self) -> dict[str, str]:
        return (
            get_isolated_environment()
            | self.storage.environment_variables
            | {"CKAN_INI": str(self.ini)}
        )

    def _write_config(self) -> None:
        options = {
            "ckan.site_url": self.url,
            "ckan.plugins": " ".join(self._plugins),
            "SECRET_KEY": self._secret,
            "WTF_CSRF_SECRET_KEY": self._secret,
            "beaker.session.secret": self._secret,
            "api_token.jwt.encode.secret": f"string:{self._secret}",
            "api_token.jwt.decode.secret": f"string:{self._secret}",
            **self._config,
        }
        parser = configparser.RawConfigParser()
        parser.optionxform = str  # type: ignore[assignment]  # Some options are upper case.
        parser.read(STOCK_CONFIG)
        for name, value in options.items():
            parser["app:main"][name] = str(value).replace("%", "%%")
        with self.ini.open("w", encoding="utf-8") as file:
            parser.write(file)

    def _launch_web_server(self) -> Process:
        command = [
            str(self._bin_directory / "gunicorn"),
            f"--bind={HOST}:{self.port}",
            f"--workers={self._process_count}",
            # A browser's idle connection would block a single thread.
            "--threads=4",
            "--preload",
            "--no-control-socket",
            "wsgi",
        ]
        # Outside the checkout, so that the site runs what is installed.
        shutil.copy(ROOT / "devtools/wsgi.py", self.directory)
        return Process(
            command, self.web_log, signal.SIGINT, env=self._environment, cwd=self.directory
        )

    def _is_ready(self) -> bool:
        try:
            requests.get(f"{self.url}/api/3/action/status_show")
        except requests.ConnectionError:
            return False
        return True
