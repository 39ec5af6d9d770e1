"""Reading the backlog. Every proposed tag is checked against live data on its way out."""

from collections.abc import Iterable

from ..adapters.database import begin_transaction
from ..model import backlog
from ..model.backlog import Counts, Entry, Scope
from ..snapshot import CacheRegion, Snapshot
from ..snapshot.vocabulary import get_vocabulary
from .visibility import HierarchyView

#: The values listed for each filter.
FACET_LIMIT = 10

_FacetCounts = tuple[dict[str, int], dict[str, int]]
_FACET_COUNTS = CacheRegion[tuple[Scope, Counts, str], _FacetCounts](max_size=256)


class BacklogView:
    """The entries in `scope`, for one request. A hidden tag matches no entry."""

    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self._snapshot, self._scope = snapshot, scope
        self._view = HierarchyView.for_public(snapshot, with_counts=False)
        self._is_empty = bool(scope.tag) and not self._find_usable_tags([scope.tag])

    def count_entries(self) -> Counts:
        if self._is_empty:
            return Counts(0, 0, 0)
        with begin_transaction() as db:
            return backlog.count_entries(db, self._scope)

    def list_entries(self, limit: int, offset: int) -> list[Entry]:
        if self._is_empty:
            return []
        with begin_transaction() as db:
            entries = backlog.list_entries(db, self._scope, limit, offset)
        usable = self._find_usable_tags(p.tag for entry in entries for p in entry.proposals)
        return [e._replace(proposals=[p for p in e.proposals if p.tag in usable]) for e in entries]

    def get_preselections(self) -> dict[str, list[str]]:
        """Return the preselected tags by dataset id, for all the entries that have any."""
        if self._is_empty:
            return {}
        with begin_transaction() as db:
            stored = backlog.read_preselections(db, self._scope)
        usable = self._find_usable_tags(tag for tags in stored.values() for tag in tags)
        filtered = {key: [tag for tag in tags if tag in usable] for key, tags in stored.items()}
        return {key: tags for key, tags in filtered.items() if tags}

    def get_facet_counts(self, counts: Counts, scan_version: str) -> _FacetCounts:
        """Return the numbers of entries by tag and by organization id, for the largest of each.

        They are cached until `counts` or `scan_version` changes.
        """
        if not counts.listed:
            return {}, {}
        key = self._scope, counts, scan_version
        tags, organizations = self._snapshot.cache.get_or_compute(
            _FACET_COUNTS, key, self._count_facets
        )
        usable = self._find_usable_tags(tags)
        return {tag: count for tag, count in tags.items() if tag in usable}, organizations

    def _count_facets(self) -> _FacetCounts:
        with begin_transaction() as db:
            return (
                backlog.count_by_tag(db, self._scope, FACET_LIMIT),
                backlog.count_by_organization(db, self._scope, FACET_LIMIT),
            )

    def _find_usable_tags(self, tags: Iterable[str]) -> set[str]:
        """Return those of `tags` that are approved or on a public dataset, unless excluded."""
        candidates = set(tags) - self._snapshot.hierarchy.excluded_tags
        approved = candidates & get_vocabulary(self._snapshot).terms
        return approved.union(self._view.filter_visible_tags(sorted(candidates - approved)))
