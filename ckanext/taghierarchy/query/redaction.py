"""What the build derived from datasets that are no longer public, found without a worker."""

from dataclasses import dataclass
from datetime import timezone
from functools import cached_property

import numpy as np

from ..adapters import public_datasets
from ..adapters.solr import IndexVersion, SolrSearch
from ..core.hierarchy.build import Build, Link
from ..core.hierarchy.concepts import Concept
from ..core.hierarchy.reasons import Reason
from ..core.hierarchy.redaction import redact_datasets, redact_tags
from ..snapshot import CacheRegion, Snapshot
from .public_ids import find_missing_rows, hash_ids


@dataclass(frozen=True)
class Redaction:
    """The datasets of `source` that are no longer public."""

    source: Build
    rows: tuple[int, ...] = ()
    #: For a build without dataset keys: the tags that may have lost a dataset.
    tags: tuple[str, ...] = ()

    @cached_property
    def build(self) -> Build:
        """`source` without what it derived from those datasets."""
        if self.rows:
            keys = self.source.dataset_keys
            return redact_datasets(self.source, [keys[row] for row in self.rows])
        return redact_tags(self.source, self.tags) if self.tags else self.source

    def get_labels(self, concept: Concept) -> tuple[str, ...]:
        """Return the labels of `concept`, or none if they were derived from those datasets."""
        if self.build is self.source:
            return concept.labels
        keys = [*map(self.build.get_key, concept.tags), concept.topic.key if concept.topic else ""]
        is_kept = any(tuple(self.build.labels.get(key, ())) == concept.labels for key in keys)
        return concept.labels if is_kept else ()

    def get_reason(self, link: Link) -> Reason:
        """Return the reason of `link`, without figures that count those datasets."""
        return self._redacted_reasons.get(link, link.reason)

    @cached_property
    def _redacted_reasons(self) -> dict[Link, Reason]:
        pairs = zip(self.source.relations.links, self.build.relations.links, strict=True)
        return {link: redacted.reason for link, redacted in pairs if redacted is not link}


_IndexKey = tuple[IndexVersion, tuple[str, ...]]
_REDACTIONS: CacheRegion[_IndexKey, Redaction] = CacheRegion(1)
#: Returns the instance that already has its cached properties, if the new one is equal.
_INTERNED_REDACTIONS: CacheRegion[Redaction, Redaction] = CacheRegion(1)
_HIDDEN_TAGS: CacheRegion[_IndexKey, frozenset[str]] = CacheRegion(1)
_ID_HASHES: CacheRegion[None, np.ndarray] = CacheRegion(1)


def get_redaction(snapshot: Snapshot, version: IndexVersion) -> Redaction:
    """Return the redaction of the snapshot's build at this `version` of the index."""
    filters, cache = public_datasets.get_public_filters(), snapshot.cache

    def compute_redaction() -> Redaction:
        redaction = _find_redaction(snapshot, filters, version)
        return cache.get_or_compute(_INTERNED_REDACTIONS, redaction, lambda: redaction)

    return cache.get_or_compute(_REDACTIONS, (version, filters), compute_redaction)


def get_hidden_tags(snapshot: Snapshot, version: IndexVersion) -> frozenset[str]:
    """Return every tag of the build that no public dataset has at this `version` of the index."""
    filters = public_datasets.get_public_filters()

    def fetch_hidden_tags() -> frozenset[str]:
        public_tags = SolrSearch({"fq": filters}).fetch_value_counts("tags")
        return frozenset(snapshot.hierarchy.build.tag_counts.keys() - public_tags.keys())

    return snapshot.cache.get_or_compute(_HIDDEN_TAGS, (version, filters), fetch_hidden_tags)


def _find_redaction(
    snapshot: Snapshot, filters: tuple[str, ...], version: IndexVersion
) -> Redaction:
    build = snapshot.hierarchy.build
    id_hashes = snapshot.cache.get_or_compute(
        _ID_HASHES, None, lambda: hash_ids(build.dataset_keys)
    )
    if len(id_hashes):
        return Redaction(build, rows=tuple(find_missing_rows(id_hashes, filters, version)))
    return Redaction(build, tags=_find_reduced_tags(snapshot, filters))


def _find_reduced_tags(snapshot: Snapshot, filters: tuple[str, ...]) -> tuple[str, ...]:
    """Return the tags that have fewer public datasets than they had in the build.

    Datasets that changed after the build are not counted, so none can mask a removed one.
    """
    if not snapshot.stored.row:
        return ()
    build_time = snapshot.stored.row.created.astimezone(timezone.utc)
    is_unchanged = f"metadata_modified:[* TO {build_time:%Y-%m-%dT%H:%M:%S.%f}Z]"
    counts = SolrSearch({"fq": (*filters, is_unchanged)}).fetch_value_counts("tags")
    build_counts = snapshot.hierarchy.build.tag_counts
    return tuple(tag for tag, count in build_counts.items() if counts.get(tag, 0) < count)
