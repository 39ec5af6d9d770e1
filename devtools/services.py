"""PostgreSQL, Solr and Redis on free loopback ports, with their data in a temporary directory."""

import itertools
import os
import pwd
import secrets
import shutil
import signal
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

import psycopg2
import redis
import requests
from psycopg2.extensions import cursor as Cursor
from typing_extensions import Self

from devtools import HOST
from devtools.processes import Process, find_free_port, install_termination_handlers, run_process
from devtools.programs import POSTGRESQL_PREFIX, PROGRAMS_PREFIX, clone_environment


class Service(ABC):
    """A server that keeps its port and its data when stopped and started again."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.directory.mkdir(mode=0o700)
        self.log = directory.with_suffix(".log")
        self.port = find_free_port()
        self._process: Process | None = None

    @abstractmethod
    def _spawn(self) -> Process: ...

    @abstractmethod
    def is_ready(self) -> bool: ...

    def launch(self) -> Process:
        """Spawn the server unless it is running, without waiting until it is ready."""
        if not (self._process and self._process.is_running):
            self._process = self._spawn()
        return self._process

    def start(self) -> None:
        self.launch().wait_until(self.is_ready)

    def stop(self) -> None:
        if self._process:
            self._process.stop()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Stop the server within a `with` block, so that connections are refused."""
        self.stop()
        try:
            yield
        finally:
            self.start()

    def frozen(self) -> AbstractContextManager[None]:
        """Suspend the server within a `with` block: connections open, but get no response."""
        return self.launch().frozen()


class Postgres(Service):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self._password = secrets.token_hex()
        self._data_directory = directory / "data"
        self._prefix = POSTGRESQL_PREFIX
        self._process_options: dict[str, Any] = {"cwd": directory}

    def get_url(self, database: str = "postgres") -> str:
        return f"postgresql://ckan:{self._password}@{HOST}:{self.port}/{database}"

    def is_ready(self) -> bool:
        try:
            psycopg2.connect(self.get_url()).close()
        except psycopg2.OperationalError:
            return False
        return True

    @contextmanager
    def transaction(self, database: str) -> Iterator[Cursor]:
        with closing(psycopg2.connect(self.get_url(database))) as connection, connection:
            yield connection.cursor()

    def execute_script(self, script: str, database: str = "postgres") -> None:
        """Run `script` with psql, outside any transaction."""
        psql = POSTGRESQL_PREFIX / "bin/psql"
        run_process(
            [psql, "--no-psqlrc", "--set=ON_ERROR_STOP=1", self.get_url(database)], input=script
        )

    def dump_database(self, database: str) -> str:
        return run_process([POSTGRESQL_PREFIX / "bin/pg_dump", self.get_url(database)])

    def _spawn(self) -> Process:
        if not self._data_directory.exists():
            self._create_cluster()
        command = [
            str(self._prefix / "bin/postgres"),
            *("-D", str(self._data_directory)),
            f"--port={self.port}",
            f"--listen_addresses={HOST}",
            "--unix_socket_directories=",
            "--fsync=off",
        ]
        # SIGTERM would wait for every client to disconnect.
        return Process(command, self.log, signal.SIGINT, **self._process_options)

    def _create_cluster(self) -> None:
        if os.geteuid() == 0:  # PostgreSQL does not run as root.
            self._drop_privileges()
        password_file = self.directory / "password"
        password_file.write_text(self._password)
        password_file.chmod(0o644)
        command = [
            str(self._prefix / "bin/initdb"),
            f"--pgdata={self._data_directory}",
            "--username=ckan",
            f"--pwfile={password_file}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        ]
        run_process(command, **self._process_options)

    def _drop_privileges(self) -> None:
        """Run as `nobody` from a copy of the programs, as the checkout may be unreadable to it."""
        nobody = pwd.getpwnam("nobody")
        self._prefix = self.directory / "programs"
        clone_environment(POSTGRESQL_PREFIX, self._prefix)
        run_process(["chmod", "-R", "a+rX", self._prefix])  # Regardless of the umask.
        os.chown(self.directory, nobody.pw_uid, nobody.pw_gid)
        self._process_options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Solr(Service):
    INSTALLATION = PROGRAMS_PREFIX / "libexec/apache-solr"

    def get_url(self, core: str) -> str:
        return f"http://{HOST}:{self.port}/solr/{core}"

    def is_ready(self) -> bool:
        # Solr responds a few seconds before its cores have loaded.
        pings = [
            f"{path.parent.name}/admin/ping" for path in self.directory.glob("*/core.properties")
        ]
        try:
            return all(requests.get(self.get_url(path)).ok for path in ["admin/cores", *pings])
        except requests.ConnectionError:
            return False

    def create_core(self, name: str) -> None:
        config_directory = self.directory / name / "conf"
        shutil.copytree(
            self.INSTALLATION / "server/solr/configsets/_default/conf", config_directory
        )
        schema = resources.files("ckan") / "config/solr/schema.xml"
        (config_directory / "managed-schema.xml").write_bytes(schema.read_bytes())
        self._call_core_admin(action="CREATE", name=name)

    def delete_core(self, name: str) -> None:
        self._call_core_admin(action="UNLOAD", core=name, deleteInstanceDir="true")

    def _call_core_admin(self, **parameters: str) -> None:
        requests.get(self.get_url("admin/cores"), parameters).raise_for_status()

    def _spawn(self) -> Process:
        # bin/solr does not run as root, and binds a second port that may be in use.
        command = [
            str(PROGRAMS_PREFIX / "lib/jvm/bin/java"),
            "-Xmx1g",
            "-Duser.timezone=UTC",
            # CKAN commits explicitly, and a commit every few seconds slows a bulk load.
            "-Dsolr.autoSoftCommit.maxTime=-1",
            f"-Djava.io.tmpdir={self.directory}",
            f"-Djetty.port={self.port}",
            f"-Dsolr.jetty.host={HOST}",
            f"-Dsolr.install.dir={self.INSTALLATION}",
            f"-Dsolr.solr.home={self.directory}",
            f"-Dsolr.log.dir={self.directory / 'logs'}",
            *("-jar", "start.jar", "--module=http"),
        ]
        return Process(command, self.log, cwd=self.INSTALLATION / "server")


class Redis(Service):
    DATABASE_COUNT = 1024

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self._password = secrets.token_hex()
        self._unused_databases = itertools.count()

    def get_url(self, database: int = 0) -> str:
        return f"redis://:{self._password}@{HOST}:{self.port}/{database}"

    def is_ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.get_url()) as client:
                return bool(client.ping())
        except redis.ConnectionError:
            return False

    def reserve_database(self) -> int:
        return next(self._unused_databases)

    def _spawn(self) -> Process:
        command = [
            str(PROGRAMS_PREFIX / "bin/redis-server"),
            *("--bind", HOST),
            *("--port", str(self.port)),
            *("--requirepass", self._password),
            *("--databases", str(self.DATABASE_COUNT)),
        ]
        return Process(command, self.log, cwd=self.directory)


class Services:
    """A context manager that runs PostgreSQL, Solr and Redis."""

    def __enter__(self) -> Self:
        install_termination_handlers()
        with ExitStack() as stack:
            self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ckan-")))
            # PostgreSQL may run as another user.
            self.directory.chmod(0o711)
            self.solr = Solr(self.directory / "solr")
            self.redis = Redis(self.directory / "redis")
            self.postgres = Postgres(self.directory / "postgres")
            slowest_first = (self.solr, self.redis, self.postgres)
            for service in slowest_first:
                stack.callback(service.stop)
                service.launch()
            for service in slowest_first:
                service.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()
