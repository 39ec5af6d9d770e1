"""Combine the core's ranking with the hierarchy, as tags that the site's form can offer."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Literal

from ckan.plugins import toolkit as tk

from ..core.autotag.proposals import TERM_SCORES
from ..core.corpus.dataset import Dataset
from ..core.hierarchy.concepts import Concept
from ..core.suggest import Suggestion
from ..core.text.scripts import detect_script
from .form_types import ContextDict, RankedSuggestionDict, SuggestionDict, SuggestionsDict
from .reasons import REASON_TEMPLATES
from .spellings import SpellingSelector, get_tag_concept
from .terms import merge_term_suggestions

#: A suggestion with a lower score is in `ranked`, but not in the groups that the form shows.
MIN_GROUP_SCORE = 0.05
#: A tag on fewer datasets is not `related`: one use is no evidence of a convention.
MIN_RELATED_COUNT = 2
#: The ranking is this many times `limit`, so that it fills both `text` and `related`.
RANKING_LENGTH_FACTOR = 3
#: The number of entered tags whose neighbors are listed, the last entered first.
MAX_ORIGINS = 12
#: The number of entered tags that a reason names.
MAX_REASON_TAGS = 3

_TEXT_REASONS = ("named", "similar", *TERM_SCORES)

Direction = Literal["broader", "narrower"]
#: For each concept, the names of the entered tags or the focus from which it was reached.
Origins = Mapping[Concept, list[str]]


class SuggestionBuilder:
    """Builds the reply of `taghierarchy_suggest` for one draft, with `limit` tags in each list."""

    def __init__(self, selector: SpellingSelector, draft: Dataset, limit: int) -> None:
        self._selector, self._view, self._limit = selector, selector.view, limit
        self._hierarchy = hierarchy = selector.view.hierarchy
        self._entered = {c: [tag] for tag in draft.tags if (c := hierarchy.find_concept(tag))}
        self._draft = draft
        self._translate = cache(tk._)
        suggester, length = self._view.snapshot.stored.suggester, RANKING_LENGTH_FACTOR * limit
        ranking = suggester.rank_tags(draft, hierarchy, length) if suggester else []
        self._ranking = [(get_tag_concept(hierarchy, item.tag), item) for item in ranking]
        self._scores = {concept: item.score for concept, item in reversed(self._ranking)}

    def build_reply(self, focus_name: str, offset: int) -> SuggestionsDict:
        """List the neighbors of `focus_name`, or else of the entered tags."""
        focus = self._hierarchy.find_concept(focus_name) if focus_name else None
        origins = self._get_visible_origins(focus, focus_name, offset)
        topics = self._find_topics(origins)
        broader = self._list_broader(origins, topics)
        narrower, next_offset = self._list_narrower(origins, offset)
        ranked = [found for pair in self._ranking if (found := self._make_ranked(*pair))]
        ranked = merge_term_suggestions(self._selector, self._draft, ranked)
        listed = {self._get_identity(suggestion) for suggestion in (*broader, *narrower)}
        strong = [
            s
            for s in ranked
            if s["score"] >= MIN_GROUP_SCORE and self._get_identity(s) not in listed
        ]
        return {
            "ranked": ranked[: self._limit],
            "text": [s for s in strong if s["why"] in _TEXT_REASONS][: self._limit],
            "related": list(filter(_is_related, strong))[: self._limit],
            "broader": broader,
            "topics": [self._make_context(topic) for topic in topics if not self._has_tag(topic)],
            "narrower": narrower,
            "next_offset": next_offset,
            "focus": self._make_focus(focus, focus_name) if focus and focus in origins else None,
        }

    def _get_visible_origins(self, focus: Concept | None, focus_name: str, offset: int) -> Origins:
        """Return the origins, and prefetch the counts that the reply is likely to need."""
        origins = dict(islice(reversed(self._entered.items()), MAX_ORIGINS))
        if focus:
            origins = {focus: [focus_name]}
        ancestors = (a for origin in origins for a in self._hierarchy.get_ancestors(origin))
        children = self._sort_neighbors(origins, self._hierarchy.get_children)
        first_children = islice(children, offset + self._limit + 1)
        self._selector.prefetch_counts([*origins, *ancestors, *first_children, *self._scores])
        return {
            visible.concept: [visible.display_name] if focus and focus.topic else names
            for visible in self._view.get_visible_concepts(origins)
            if (names := origins[visible.concept])
        }

    def _find_topics(self, origins: Origins) -> Origins:
        return self._sort_neighbors(
            origins, lambda origin: (a for a in self._hierarchy.get_ancestors(origin) if a.topic)
        )

    def _list_broader(self, origins: Origins, topics: Origins) -> list[SuggestionDict]:
        """Return the nearest broader tags, then the tags of `topics`, which are never cut off."""
        of_topics = {
            suggestion["tag"]: suggestion
            for topic, names in topics.items()
            if (suggestion := self._make_suggestion(topic, names[0], "broader", names))
        }
        nearest = self._iter_nearest(origins, "broader", self._limit)
        others = (suggestion for suggestion in nearest if suggestion["tag"] not in of_topics)
        other_count = max(self._limit - len(of_topics), 0)
        return [*islice(others, other_count), *of_topics.values()][: self._limit]

    def _list_narrower(
        self, origins: Origins, offset: int
    ) -> tuple[list[SuggestionDict], int | None]:
        end = offset + self._limit
        found = list(islice(self._iter_nearest(origins, "narrower", end + 1), end + 1))
        return found[offset:end], end if len(found) > end else None

    def _iter_nearest(
        self, origins: Origins, direction: Direction, batch_size: int
    ) -> Iterator[SuggestionDict]:
        """Search breadth-first, continuing only through concepts that have no tag to offer."""
        hierarchy = self._hierarchy
        get_neighbors = hierarchy.get_parents if direction == "broader" else hierarchy.get_children
        visited = {*origins}
        while origins:
            neighbors = self._sort_neighbors(origins, get_neighbors)
            level = [concept for concept in neighbors if concept not in visited]
            visited.update(level)
            untagged = {}
            for index, concept in enumerate(level):
                if index % batch_size == 0:
                    self._selector.prefetch_counts(level[index : index + batch_size])
                names = neighbors[concept]
                if suggestion := self._make_suggestion(concept, names[0], direction, names):
                    yield suggestion
                elif concept not in self._entered:
                    untagged[concept] = names
            origins = untagged

    def _sort_neighbors(
        self, origins: Origins, get_neighbors: Callable[[Concept], Iterable[Concept]]
    ) -> Origins:
        """Return the neighbors by the number of their origins, then by score and branch size."""
        names: dict[Concept, list[str]] = {}
        for origin, origin_names in origins.items():
            for neighbor in get_neighbors(origin):
                names[neighbor] = list(dict.fromkeys([*origin_names, *names.get(neighbor, ())]))
        sizes, scores = self._hierarchy.branch_sizes, self._scores
        order = sorted(names, key=lambda c: (-len(names[c]), -scores.get(c, 0), -sizes[c]))
        return {concept: names[concept] for concept in order}

    def _get_identity(self, suggestion: SuggestionDict) -> tuple[Concept | str, str]:
        """Return a key that is equal for the spellings of one concept in one script."""
        tag = suggestion["tag"]
        return self._hierarchy.find_concept(tag) or tag, detect_script(tag)

    def _has_tag(self, concept: Concept) -> bool:
        return concept in self._entered or bool(self._selector.select_spelling(concept, ""))

    def _make_focus(self, concept: Concept, name: str) -> SuggestionDict | ContextDict:
        return self._make_suggestion(concept, name) or self._make_context(concept)

    def _make_context(self, concept: Concept) -> ContextDict:
        visible = self._view.get_visible_concept(concept)
        assert visible
        return {"name": visible.display_name, "tag": None, "reference": visible.reference}

    def _make_ranked(self, concept: Concept, item: Suggestion) -> RankedSuggestionDict | None:
        found = self._describe_concept(concept, item.tag, item.why, [item.because])
        if not found or detect_script(found["tag"]) != detect_script(item.tag):
            return None
        return {**found, "score": round(item.score, 3)}

    def _make_suggestion(
        self, concept: Concept, example: str, why: str = "", reason_tags: Iterable[str] = ()
    ) -> SuggestionDict | None:
        if concept in self._entered:
            return None
        return self._describe_concept(concept, example, why, reason_tags)

    def _describe_concept(
        self, concept: Concept, example: str, why: str, reason_tags: Iterable[str]
    ) -> SuggestionDict | None:
        """Return `concept` in the spelling nearest to `example`, or None if none is usable."""
        if not (spelling := self._selector.select_spelling(concept, example)):
            return None
        tag, count = spelling
        names = ", ".join(name.strip() for name in islice(reason_tags, MAX_REASON_TAGS))
        return {
            "name": tag.strip(),
            "tag": tag.strip(),
            "count": count,
            "why": why,
            "reason": self._translate(REASON_TEMPLATES[why]).format(tag=names) if why else "",
            "labels": self._view.get_labels(concept),
            "has_neighbours": self._hierarchy.is_linked(concept),
        }


def _is_related(suggestion: SuggestionDict) -> bool:
    if suggestion["why"] in ("organization", "together"):
        return suggestion["count"] >= MIN_RELATED_COUNT
    return suggestion["why"] == "hierarchy"
