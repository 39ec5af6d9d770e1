"""Counts from Solr, cached in the process until the index changes.

A topic can have tens of thousands of tags. Solr caches the datasets that they match, but parses
the tags on each request, so the cost of a count is in proportion to the number of tags sent.
"""

from collections.abc import Callable, Collection, Hashable
from functools import cached_property
from typing import TypeVar

from ..adapters.solr import CountQuery, IndexVersion, SolrSearch, TagSet, fetch_index_version
from ..snapshot import CacheRegion, Snapshot

#: The count cache is cleared at this size, which takes about 8 MB.
MAX_CACHED_COUNTS = 100_000
#: Tag sets are pruned to the tags of the results if a request would hold more tags than this,
MIN_PRUNED_TAG_COUNT = 3000
#: and the results are few enough to list their tags, of which there must be fewer than the limit.
MAX_PRUNED_RESULT_COUNT, PRUNING_TAG_LIMIT = 2000, 8000

Value = TypeVar("Value")
#: The version of the index, the hash of a search, and any further key.
SearchKey = tuple[IndexVersion, int, Hashable]

#: By version, and then by the hash of a search and a `CountQuery`.
_COUNTS: CacheRegion[IndexVersion, dict[int, int]] = CacheRegion(1)
#: By limit. The size is the number of tags.
_TAG_COUNTS: CacheRegion[SearchKey, dict[str, int]] = CacheRegion(
    20_000, lambda counts: len(counts) + 10
)


class IndexReader:
    """Reads the index for one request. The version is fetched once, before any cached value."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def version(self) -> IndexVersion:
        return fetch_index_version()

    def get_counts(
        self, search: SolrSearch, queries: Collection[CountQuery]
    ) -> dict[CountQuery, int]:
        """Return the count of each of `queries`, fetching those that are not cached."""
        cache: dict[int, int] = {}
        if _is_cacheable(search):
            cache = self._snapshot.cache.get_or_compute(_COUNTS, self.version, dict)
        keys = {q: hash((q, None if q.is_global else search.cache_key)) for q in queries}
        counts = {q: count for q, key in keys.items() if (count := cache.get(key)) is not None}
        fetched = self._fetch_counts(search, [query for query in keys if query not in counts])
        if len(cache) > MAX_CACHED_COUNTS:
            cache.clear()
        cache.update((keys[query], count) for query, count in fetched.items())
        return counts | fetched

    def get_tag_counts(self, search: SolrSearch, limit: int) -> dict[str, int]:
        """Return the `limit` most frequent tags of the results of `search`."""
        return self.get_or_compute(
            _TAG_COUNTS, search, limit, lambda: search.fetch_value_counts("tags", limit)
        )

    def get_or_compute(
        self,
        region: CacheRegion[SearchKey, Value],
        search: SolrSearch,
        key: Hashable,
        compute: Callable[[], Value],
    ) -> Value:
        """Return `compute()`, which depends only on `key` and the results of `search`."""
        if not _is_cacheable(search):
            return compute()
        search_key = self.version, hash(search.cache_key), key
        return self._snapshot.cache.get_or_compute(region, search_key, compute)

    def _fetch_counts(self, search: SolrSearch, queries: list[CountQuery]) -> dict[CountQuery, int]:
        result_tags = self._get_pruning_tags(search, queries)
        if result_tags is None:
            return search.fetch_counts(queries)
        pruned = {query: _prune_query(query, result_tags) for query in queries}
        counts = search.fetch_counts(query for query in pruned.values() if query.query)
        return {query: counts.get(pruned[query], 0) for query in queries}

    def _get_pruning_tags(
        self, search: SolrSearch, queries: list[CountQuery]
    ) -> frozenset[str] | None:
        """Return all tags of the results, or None if pruning to them would not save time."""
        if search.min_result_count is None or search.min_result_count > MAX_PRUNED_RESULT_COUNT:
            return None
        tag_sets = (q.query for q in queries if isinstance(q.query, TagSet))
        if sum(map(len, tag_sets)) < MIN_PRUNED_TAG_COUNT:
            return None
        tags = self.get_tag_counts(search, PRUNING_TAG_LIMIT)
        return frozenset(tags) if len(tags) < PRUNING_TAG_LIMIT else None


def _is_cacheable(search: SolrSearch) -> bool:
    """Return False for a search with date math, whose results change while the index does not."""
    return "NOW" not in search.cache_key


def _prune_query(query: CountQuery, result_tags: frozenset[str]) -> CountQuery:
    """Return a query with the same count, without the tags that no result has."""
    if query.is_global or not isinstance(query.query, TagSet):
        return query
    return query._replace(query=TagSet(query.query & result_tags))
