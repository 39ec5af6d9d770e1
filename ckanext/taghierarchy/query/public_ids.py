"""The ids of the public datasets, updated incrementally from the search index."""

import threading
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..adapters.solr import IndexVersion, SolrSearch

#: Solr date math. An update can be committed after one with a later `indexed_ts`.
COMMIT_DELAY = "1MINUTE"


class _PublicIds(NamedTuple):
    filters: tuple[str, ...]
    version: IndexVersion
    #: The sorted 64-bit hashes of the ids, shape (dataset_count,).
    hashes: np.ndarray


_latest: _PublicIds | None = None
_update_lock = threading.Lock()


def hash_ids(ids: Collection[str]) -> np.ndarray:
    """Return a hash of each of `ids`, shape (len(ids),), which is valid in this process."""
    return np.fromiter(map(hash, ids), np.int64, len(ids))


def find_missing_rows(
    id_hashes: np.ndarray, filters: tuple[str, ...], version: IndexVersion
) -> Sequence[int]:
    """Return the indices in `id_hashes` of the datasets that do not match the public `filters`."""
    global _latest
    with _update_lock:
        if not _latest or (_latest.filters, _latest.version) != (filters, version):
            _latest = _PublicIds(filters, version, _fetch_hashes(filters, _latest))
        public_hashes = _latest.hashes
    return np.flatnonzero(~np.isin(id_hashes, public_hashes)).tolist()


def _fetch_hashes(filters: tuple[str, ...], previous: _PublicIds | None) -> np.ndarray:
    """Return the hashes of the public ids. All ids are fetched only if one was removed.

    A dataset that became public was reindexed. So the previous ids and the recently indexed ones
    are a superset of the public ids, and equal to them if they are equal in number.
    """
    search = SolrSearch({"fq": filters})
    if previous and previous.filters == filters and previous.version.last_updates:
        timestamp, _ = previous.version.last_updates[0]
        is_recent = f"{{!cache=false}}indexed_ts:[{timestamp}-{COMMIT_DELAY} TO *]"
        recent_ids = SolrSearch({"fq": (*filters, is_recent)}).fetch_value_counts("id")
        hashes = np.union1d(previous.hashes, hash_ids(recent_ids))
        if len(hashes) == search.fetch_result_count():
            return hashes
    return np.sort(hash_ids(search.fetch_value_counts("id")))
