"""The current hierarchy, held in each process until there is a newer build or rule."""

from .cache import CacheRegion
from .loader import Snapshot
from .provider import SnapshotProvider
from .stored_build import StoredBuild

__all__ = ["CacheRegion", "Snapshot", "StoredBuild", "get_load_error", "get_snapshot"]

_provider = SnapshotProvider()
get_snapshot = _provider.get_snapshot
get_load_error = _provider.get_load_error
