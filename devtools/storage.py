"""The storage of one site: a database, a Solr core and a Redis database."""

import sys
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

from psycopg2.extensions import cursor as Cursor
from typing_extensions import Self

from devtools import BIN_DIRECTORY, STOCK_CONFIG
from devtools.processes import get_isolated_environment, run_process
from devtools.services import Services

# Restoring this dump is ten times faster than running CKAN's migrations.
EMPTY_DATABASE_DUMP = Path(sys.prefix) / "empty-ckan.sql"


class Storage:
    """A context manager that creates CKAN's empty tables and index, and drops them on exit."""

    def __init__(self, services: Services) -> None:
        self._services = services
        redis_database = services.redis.reserve_database()
        self.name = f"site{redis_database}"
        self.database_url = services.postgres.get_url(self.name)
        self.solr_url = services.solr.get_url(self.name)
        self.redis_url = services.redis.get_url(redis_database)

    def __enter__(self) -> Self:
        self._services.solr.create_core(self.name)
        self._services.postgres.execute_script(f"CREATE DATABASE {self.name}")
        if EMPTY_DATABASE_DUMP.exists():
            self._services.postgres.execute_script(
                EMPTY_DATABASE_DUMP.read_text("utf-8"), self.name
            )
        else:
            self._run_migrations()
        return self

    def __exit__(self, *exception: object) -> None:
        # After a failed outage test a server may be down.
        if self._services.postgres.is_ready():
            self._services.postgres.execute_script(f"DROP DATABASE {self.name} WITH (FORCE)")
        if self._services.solr.is_ready():
            self._services.solr.delete_core(self.name)

    @property
    def environment_variables(self) -> dict[str, str]:
        """The environment variables that point CKAN at this storage."""
        return {
            "CKAN_SQLALCHEMY_URL": self.database_url,
            "CKAN_SOLR_URL": self.solr_url,
            "CKAN_REDIS_URL": self.redis_url,
            "CKAN_STORAGE_PATH": str(self._services.directory / f"{self.name}-files"),
        }

    def transaction(self) -> AbstractContextManager[Cursor]:
        return self._services.postgres.transaction(self.name)

    def _run_migrations(self) -> None:
        run_process(
            [BIN_DIRECTORY / "ckan", "--config", STOCK_CONFIG, "db", "init"],
            env=get_isolated_environment() | self.environment_variables,
        )
        # An atomic rename, because another stack may be starting concurrently.
        with tempfile.NamedTemporaryFile(dir=EMPTY_DATABASE_DUMP.parent, delete=False) as file:
            file.write(self._services.postgres.dump_database(self.name).encode())
        Path(file.name).replace(EMPTY_DATABASE_DUMP)
