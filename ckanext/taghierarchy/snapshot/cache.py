"""Typed, bounded caches that live as long as one snapshot."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class CacheRegion(Generic[Key, Value]):
    """The declaration of one LRU cache: its key and value types, and its bound.

    `max_size` bounds the number of values, or the sum of `get_size(value)` if that is given.
    """

    max_size: int
    get_size: Callable[[Value], int] | None = None


class SnapshotCache:
    """Values that depend only on the snapshot and their key, shared by all users and threads.

    A value must not refer to the snapshot, so that reference counting frees both.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._caches: dict[CacheRegion[Any, Any], LRUCache[Any, Any]] = {}

    def get_or_compute(
        self, region: CacheRegion[Key, Value], key: Key, compute: Callable[[], Value]
    ) -> Value:
        """Return the value of `key` in `region`. On a miss, call `compute` outside the lock."""
        with self._lock:
            if (cache := self._caches.get(region)) is None:
                cache = self._caches[region] = LRUCache(region.max_size, region.get_size)
            if key in cache:
                return cache[key]
        value = compute()
        # LRUCache raises ValueError for a value larger than `max_size`.
        with self._lock, suppress(ValueError):
            cache[key] = value
        return value
