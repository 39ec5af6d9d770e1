"""The approved terms of a snapshot. An approval changes the revision, as a rule does."""

from contextlib import suppress
from functools import cached_property

from ..adapters.database import NotMigratedError, begin_transaction
from ..core.autotag.matching import TermMatcher
from ..core.hierarchy.lookup import TagLookup
from ..model.terms import list_terms
from .cache import CacheRegion
from .loader import Snapshot


class Vocabulary:
    def __init__(self, terms: list[str]) -> None:
        """`terms` are in descending order of frequency."""
        self._ordered_terms, self.terms = terms, frozenset(terms)

    @cached_property
    def matcher(self) -> TermMatcher:
        return TermMatcher(self._ordered_terms)

    @cached_property
    def lookup(self) -> TagLookup:
        return TagLookup(self._ordered_terms)


_VOCABULARIES = CacheRegion[None, Vocabulary](max_size=1)


def get_vocabulary(snapshot: Snapshot) -> Vocabulary:
    """Return the approved terms that no rule excludes. There are none before the migration."""

    def load_vocabulary() -> Vocabulary:
        with suppress(NotMigratedError), begin_transaction() as db:
            names = (term.name for term in list_terms(db, "approved"))
            return Vocabulary([n for n in names if n not in snapshot.hierarchy.excluded_tags])
        return Vocabulary([])

    return snapshot.cache.get_or_compute(_VOCABULARIES, None, load_vocabulary)
