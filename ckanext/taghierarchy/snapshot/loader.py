"""A snapshot, and loading one from the database."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .. import config
from ..adapters.database import begin_transaction
from ..core.hierarchy.assemble import assemble_hierarchy
from ..core.hierarchy.build import Build
from ..core.hierarchy.concepts import Hierarchy
from ..core.hierarchy.rules import Rule
from ..errors import log_exceptions
from ..model import state
from ..model.rules import list_rules
from .cache import SnapshotCache
from .stored_build import StoredBuild, load_current_build


class Version(NamedTuple):
    """Everything that determines a snapshot."""

    revision: str
    min_confidence: float


@dataclass(eq=False)
class Snapshot:
    """A build, the rules, and the hierarchy assembled from them. Threads share it."""

    version: Version | None
    stored: StoredBuild
    rules: list[Rule]
    hierarchy: Hierarchy
    cache: SnapshotCache = field(default_factory=SnapshotCache)


EMPTY_SNAPSHOT = Snapshot(None, StoredBuild(), [], assemble_hierarchy(Build.make_empty()))


def read_version() -> Version:
    with begin_transaction() as db:
        return Version(state.read_revision(db), config.get_min_confidence())


def load_snapshot(previous: Snapshot) -> Snapshot:
    """Load the current snapshot, reusing all or part of `previous` if that is still current."""
    # The version is read first, so that a concurrent change causes another load.
    version = read_version()
    if version == previous.version:
        return previous
    with begin_transaction() as db:
        stored, rules = load_current_build(db, previous.stored), list_rules(db)
    hierarchy = assemble_hierarchy(stored.build, rules, version.min_confidence)
    with log_exceptions("warm its caches"):
        _warm_cached_properties(stored, previous.stored)
        _warm_cached_properties(hierarchy, previous.hierarchy)
    return Snapshot(version, stored, rules, hierarchy)


def _warm_cached_properties(target: object, previous: object) -> None:
    """Compute on `target` each cached property that requests have used on `previous`."""
    for name, attribute in vars(type(target)).items():
        if isinstance(attribute, cached_property) and name in vars(previous):
            getattr(target, name)
