"""Find the terms of a vocabulary in a dataset."""

from collections.abc import Iterable

from .spans import ScannedText, Span, make_term_key


class TermMatcher:
    """Immutable, so threads can share it."""

    def __init__(self, terms: Iterable[str]) -> None:
        """Of `terms` with the same key, the first is kept."""
        self.term_by_key = {make_term_key(term): term for term in reversed(list(terms))}
        self.term_by_key.pop("", None)

    def get_term(self, name: str) -> str | None:
        """Return the term that is a spelling of `name`."""
        return self.term_by_key.get(make_term_key(name))

    def find_terms(self, text: str) -> list[str]:
        """Return the terms in `text`, the longest first, except those that overlap a longer one.

        >>> TermMatcher(["bus", "bus stop", "night"]).find_terms("Night bus stops")
        ['bus stop', 'night']
        """
        if not self.term_by_key:
            return []
        scanned = ScannedText(text)
        keys = {span: scanned.get_key(span) for span in scanned.iter_spans()}
        matches = [span for span, key in keys.items() if key in self.term_by_key]
        selected: list[Span] = []
        for span in sorted(matches, key=lambda span: -len(keys[span])):
            if not any(map(span.overlaps, selected)):
                selected.append(span)
        return list(dict.fromkeys(self.term_by_key[keys[span]] for span in selected))
