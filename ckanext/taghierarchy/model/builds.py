"""Finished builds. The newest readable one is current."""

import uuid
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.engine import Connection

from ..core.hierarchy.build import BUILD_FORMAT
from ..core.hierarchy.diff import ItemSummary
from . import state
from .tables import build_table

#: The previous build is the fallback for an unreadable one, and processes may still be serving it.
RETAINED_BUILD_COUNT = 2


@dataclass(frozen=True)
class BuildRow:
    """A row without its archives."""

    id: str
    created: datetime
    format: int
    #: A hash of the build's input, or "" once the build must be replaced.
    fingerprint: str
    seconds: float
    #: The differences from the previous build, if there was one.
    changes: dict[str, ItemSummary] | None


class BuildOutput(NamedTuple):
    """The columns that the pipeline computes."""

    hierarchy: bytes
    suggester: bytes
    changes: dict[str, ItemSummary] | None


def list_builds(db: Connection) -> list[BuildRow]:
    """Return the stored builds, newest first."""
    query = sa.select(*(build_table.c[field.name] for field in fields(BuildRow)))
    return [BuildRow(*row) for row in db.execute(query.order_by(build_table.c.created.desc()))]


def read_fingerprint(db: Connection) -> str:
    """Return the fingerprint of the newest build, or "" if there is none."""
    query = sa.select(build_table.c.fingerprint).order_by(build_table.c.created.desc()).limit(1)
    return db.scalar(query) or ""


def read_archive(
    db: Connection, build_id: str, column: Literal["hierarchy", "suggester"]
) -> bytes | None:
    """Return one archive of a build, or None if the build has been pruned."""
    return db.scalar(sa.select(build_table.c[column]).where(build_table.c.id == build_id))


def publish_build(db: Connection, output: BuildOutput, fingerprint: str, seconds: float) -> str:
    """Insert a build, prune the older ones, and return its id."""
    build_id, columns = uuid.uuid4().hex, build_table.c
    row = {"id": build_id, "format": BUILD_FORMAT, "fingerprint": fingerprint, "seconds": seconds}
    db.execute(build_table.insert(), row | output._asdict())
    retained_ids = sa.select(columns.id).order_by(columns.created.desc())
    db.execute(
        build_table.delete().where(columns.id.not_in(retained_ids.limit(RETAINED_BUILD_COUNT)))
    )
    state.update_revision(db)
    return build_id


def clear_fingerprint(db: Connection, build_id: str) -> None:
    """Make the next job replace build `build_id` even if its input is unchanged."""
    db.execute(build_table.update().where(build_table.c.id == build_id).values(fingerprint=""))
