"""A typed query as a sequence of terms, and the phrases that consecutive terms form."""

from collections.abc import Iterator
from itertools import islice

from ..text.tokenizer import QUERY_PATTERN, Token, scan_tokens

#: Later terms of a query are ignored.
MAX_QUERY_TERMS = 30
MAX_PHRASE_TERMS = 8


class QueryTerms:
    """The words of `query`, or its morphemes in Japanese. A *span* is a range of their indices."""

    def __init__(self, query: str) -> None:
        self._query = query
        self._tokens = list(islice(scan_tokens(query, QUERY_PATTERN), MAX_QUERY_TERMS))

    def __len__(self) -> int:
        return len(self._tokens)

    def iter_spans(self) -> Iterator[range]:
        """Yield the spans without Solr syntax and without a particle at an end, longest first."""
        for length in range(min(len(self), MAX_PHRASE_TERMS), 0, -1):
            for start in range(len(self) - length + 1):
                tokens = self._tokens[start : start + length]
                has_syntax = any(token.category == "syntax" for token in tokens)
                if not (has_syntax or _is_particle(tokens[0]) or _is_particle(tokens[-1])):
                    yield range(start, start + length)

    def get_phrase(self, span: range) -> str:
        return self._query[self._tokens[span[0]].start : self._tokens[span[-1]].end]

    def remove_phrase(self, span: range) -> str:
        """Return the query without `span` and the particles that are adjacent to it."""
        first, last, tokens = span[0], span[-1], self._tokens
        while first > 0 and _is_particle(tokens[first - 1]):
            first -= 1
        while last + 1 < len(tokens) and _is_particle(tokens[last + 1]):
            last += 1
        parts = self._query[: tokens[first].start], self._query[tokens[last].end :]
        return " ".join(filter(None, (part.strip(" \u3000,、") for part in parts)))


def _is_particle(token: Token) -> bool:
    return bool(token.morpheme and token.morpheme.is_particle)
