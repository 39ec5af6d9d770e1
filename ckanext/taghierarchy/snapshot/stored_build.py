"""A build from the database, and the objects that depend on it but not on the rules."""

import logging
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy.engine import Connection

from ..adapters.database import begin_transaction
from ..core.errors import InputError
from ..core.hierarchy.build import BUILD_FORMAT, READABLE_FORMATS, Build
from ..core.hierarchy.lookup import TagLookup
from ..core.messages import N_
from ..core.suggest import Suggester
from ..model import builds, state
from ..model.builds import BuildRow

log = logging.getLogger(__name__)


@dataclass(eq=False)
class StoredBuild:
    #: None before the first build.
    row: BuildRow | None = None
    build: Build = field(default_factory=Build.make_empty)

    @cached_property
    def suggester(self) -> Suggester | None:
        """The suggestion model, or None until a build stores a readable one."""
        if not self.row:
            return None
        with begin_transaction() as db:
            archive = builds.read_archive(db, self.row.id, "suggester")
            try:
                return None if archive is None else Suggester.from_bytes(archive)
            except InputError as error:
                # A model of an earlier format is expected to fail, and its rebuild is already due.
                if self.row.format == BUILD_FORMAT:
                    _request_replacement(db, self.row, error)
                return None

    @cached_property
    def lookup(self) -> TagLookup:
        return TagLookup.from_build(self.build)


def load_current_build(db: Connection, previous: StoredBuild) -> StoredBuild:
    """Return the newest readable build, reusing `previous` if it is that build."""
    for index, row in enumerate(builds.list_builds(db)):
        try:
            if previous.row and previous.row.id == row.id:
                return previous
            return StoredBuild(row, _read_build(db, row))
        except InputError as error:
            if index == 0:
                _request_replacement(db, row, error)
    return StoredBuild()


def _read_build(db: Connection, row: BuildRow) -> Build:
    if row.format not in READABLE_FORMATS:
        message = N_("The stored build has format {format}, which this version cannot read")
        raise InputError(message, format=row.format)
    return Build.from_bytes(builds.read_archive(db, row.id, "hierarchy") or b"")


def _request_replacement(db: Connection, row: BuildRow, error: InputError) -> None:
    """Record `error` for the status, and make a rebuild due at the end of the cooldown."""
    log.error("Build %s is unreadable and will be replaced: %s", row.id, error)
    builds.clear_fingerprint(db, row.id)
    current = state.read_state(db)
    record = state.make_error_record(error, current.now, current.failure_count)
    state.update_state(db, changed=True, error=record)
