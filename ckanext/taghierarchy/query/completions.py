"""Complete the text in the form's tag field, from the lookup that search also uses."""

from collections.abc import Iterator
from itertools import islice

from ckan.plugins import toolkit as tk

from ..core.hierarchy.lookup import MATCH_KINDS
from ..core.text.normalizer import fold_text
from ..snapshot import CacheRegion, Snapshot
from .form_types import CompletionDict
from .matching import MAX_SEARCHED_MATCHES, ConceptMatch, make_visibility_queries, resolve_matches
from .spellings import SpellingSelector, get_tag_concept
from .terms import complete_terms
from .visibility import HierarchyView

#: Candidates beyond the limit in each Solr request, since some are duplicates or not public.
EXTRA_CANDIDATE_COUNT = 5
#: Matches of these kinds are sorted by count. The others keep the lookup's order.
_SPELLING_KINDS = ("exact", "inflection", "partial")
_MISSPELLINGS = CacheRegion[None, frozenset[str]](max_size=1)


def find_completions(selector: SpellingSelector, text: str, limit: int) -> list[CompletionDict]:
    """Return up to `limit` public tags for `text`, by kind of match and then by count."""
    candidates = (
        item for item in _iter_matches(selector.view, text) if selector.get_valid_tags(item.concept)
    )
    misspellings = _get_misspellings(selector.view.snapshot)
    completions: dict[str, CompletionDict] = {}
    batch_size = limit + EXTRA_CANDIDATE_COUNT
    while len(completions) < limit and (batch := list(islice(candidates, batch_size))):
        for item in _filter_visible(selector, batch):
            completion = _make_completion(selector, item)
            if completion and (name := fold_text(completion["name"])) not in misspellings:
                completions.setdefault(name, completion)
    for completion in complete_terms(selector, text, limit):
        completions.setdefault(fold_text(completion["name"]), completion)
    return sorted(completions.values(), key=_get_sort_key)[:limit]


def _get_misspellings(snapshot: Snapshot) -> frozenset[str]:
    """Return the folded tags that the suggestion model found to be rare typos of other tags."""

    def list_misspellings() -> frozenset[str]:
        if not (suggester := snapshot.stored.suggester):
            return frozenset()
        return frozenset(suggester.label_names[i] for i in suggester.index.misspelled_labels)

    return snapshot.cache.get_or_compute(_MISSPELLINGS, None, list_misspellings)


def _iter_matches(view: HierarchyView, text: str) -> Iterator[ConceptMatch]:
    hierarchy = view.hierarchy
    for match in islice(view.snapshot.stored.lookup.iter_matches(text), MAX_SEARCHED_MATCHES):
        if match.name not in hierarchy.build.tag_counts:
            # A topic has names in many languages. Only the user's is completed from a fragment.
            for item in resolve_matches(hierarchy, [match]):
                if match.is_exact or match.name == item.concept.get_local_name(view.locale):
                    yield item
        elif match.name not in hierarchy.excluded_tags:
            yield ConceptMatch(get_tag_concept(hierarchy, match.name), match)


def _filter_visible(selector: SpellingSelector, items: list[ConceptMatch]) -> list[ConceptMatch]:
    """Return the public ones of `items`, and count their spellings in the same Solr request."""
    view = selector.view
    queries = {item: make_visibility_queries(view, item) for item in items}
    tags = (tag for item in items for tag in selector.get_valid_tags(item.concept))
    view.prefetch_counts(
        [*map(view.make_tag_query, tags), *(q for checks in queries.values() for q in checks)]
    )
    return [item for item, checks in queries.items() if all(map(view.get_count, checks))]


def _make_completion(selector: SpellingSelector, item: ConceptMatch) -> CompletionDict | None:
    # A topic's tags are different words, such as mobility and transport, so none replaces another.
    is_topic = item.concept.topic is not None
    spelling = selector.select_spelling(item.concept, item.match.name, prefer_example=is_topic)
    if not spelling:
        return None
    tag, count = spelling
    return {
        "name": tag.strip(),
        "count": count,
        "match": item.match.kind,
        "matched_name": item.match.name.strip(),
        "reason": _format_reason(item, tag),
    }


def _format_reason(item: ConceptMatch, tag: str) -> str:
    if item.match.kind not in _SPELLING_KINDS:
        return item.format_reason()
    if fold_text(item.match.name) == fold_text(tag):
        return ""
    return tk._("Also named “{name}”").format(name=item.match.name.strip())


def _get_sort_key(completion: CompletionDict) -> tuple[int, int]:
    kind = completion["match"]
    return MATCH_KINDS.index(kind), -completion["count"] if kind in _SPELLING_KINDS else 0
