"""Approved terms in the form's suggestions and completions, before any dataset has them."""

from itertools import islice

from ..core.autotag.coverage import is_sparsely_tagged
from ..core.autotag.proposals import suggest_terms
from ..core.autotag.spans import make_term_key
from ..core.corpus.dataset import Dataset
from ..snapshot import CacheRegion
from ..snapshot.vocabulary import get_vocabulary
from .form_types import CompletionDict, RankedSuggestionDict
from .reasons import describe_reason
from .spellings import SpellingSelector

#: Evidence from the votes of tagged datasets, which mislead if those are few.
_VOTED_REASONS = ("similar", "organization")
_IS_SPARSE = CacheRegion[None, bool](max_size=1)


def merge_term_suggestions(
    selector: SpellingSelector, draft: Dataset, ranked: list[RankedSuggestionDict]
) -> list[RankedSuggestionDict]:
    """Return `ranked` with the approved terms of `draft`, by descending score.

    On a sparsely tagged site, the tags that only votes support are removed.
    """
    snapshot = selector.view.snapshot
    build = snapshot.hierarchy.build
    if snapshot.cache.get_or_compute(_IS_SPARSE, None, lambda: is_sparsely_tagged(build)):
        ranked = [item for item in ranked if item["why"] not in _VOTED_REASONS]
    if not (terms := _suggest_terms(selector, draft)):
        return ranked
    best: dict[str, RankedSuggestionDict] = {}
    for item in sorted([*ranked, *terms], key=lambda item: -item["score"]):
        best.setdefault(make_term_key(item["tag"]), item)
    return list(best.values())


def complete_terms(selector: SpellingSelector, text: str, limit: int) -> list[CompletionDict]:
    """Return up to `limit` approved terms for `text`, each with a count of 0."""
    matches = get_vocabulary(selector.view.snapshot).lookup.iter_matches(text)
    return [
        {"name": m.name, "count": 0, "match": m.kind, "matched_name": m.name, "reason": ""}
        for m in islice((m for m in matches if selector.is_valid_tag(m.name)), limit)
    ]


def _suggest_terms(selector: SpellingSelector, draft: Dataset) -> list[RankedSuggestionDict]:
    matcher = get_vocabulary(selector.view.snapshot).matcher
    if not (found := suggest_terms(draft, matcher)):
        return []
    entered = set(map(matcher.get_term, draft.tags))
    terms = [term for term in found if term.tag not in entered and selector.is_valid_tag(term.tag)]
    counts = selector.view.get_tag_counts(term.tag for term in terms)
    return [
        {
            "name": term.tag,
            "tag": term.tag,
            "count": counts.get(term.tag, 0),
            "why": term.why,
            "reason": describe_reason(term.why),
            "labels": [],
            "has_neighbours": False,
            "score": term.score,
        }
        for term in terms
    ]
