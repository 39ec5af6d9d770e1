"""Propose tags for a dataset, and preselect the confident ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..corpus.dataset import Dataset
from ..hierarchy.concepts import Hierarchy
from ..suggest import MAX_TAGS, MAX_TEXT_LENGTH, Suggester, Suggestion
from .coverage import is_sparsely_tagged
from .matching import TermMatcher
from .spans import make_term_key

MAX_PROPOSALS = 6
#: A suggestion with a lower score is not proposed.
MIN_PROPOSED_SCORE = 0.15
#: The minimum score to preselect a dataset's first tag, and each further one.
MIN_FIRST_SCORE, MIN_FURTHER_SCORE = 0.47, 0.75
MAX_PRESELECTED_TERMS = 3
#: The nominal score of a term, by where it is found.
TERM_SCORES = {"title": 0.85, "group": 0.85, "description": 0.4}


class Proposal(NamedTuple):
    tag: str
    score: float
    #: As in `Suggestion`. For a term of the vocabulary, a key of `TERM_SCORES`.
    why: str
    because: str
    is_preselected: bool


def suggest_terms(dataset: Dataset, vocabulary: TermMatcher) -> list[Suggestion]:
    """Return the terms of `vocabulary` in the title, groups and description of `dataset`."""
    terms_by_field = {
        "title": vocabulary.find_terms(dataset.title),
        "group": filter(None, map(vocabulary.get_term, dataset.groups)),
        "description": vocabulary.find_terms(dataset.notes),
    }
    suggestions: dict[str, Suggestion] = {}
    for field, terms in terms_by_field.items():
        for term in terms:
            suggestions.setdefault(term, Suggestion(term, TERM_SCORES[field], field))
    return list(suggestions.values())


@dataclass(frozen=True)
class TagProposer:
    hierarchy: Hierarchy
    suggester: Suggester
    vocabulary: TermMatcher

    def propose_tags(
        self, dataset: Dataset, is_allowed: Callable[[str], bool] = bool
    ) -> list[Proposal]:
        """Return tags that `dataset` lacks and `is_allowed` accepts, the preselected first."""
        seen = set(map(_get_identity, dataset.tags))
        proposals = []
        terms = suggest_terms(dataset, self.vocabulary)
        for suggestion in sorted([*self._rank_tags(dataset), *terms], key=lambda s: -s.score):
            identity = _get_identity(suggestion.tag)
            if identity not in seen and is_allowed(suggestion.tag):
                seen.add(identity)
                proposals.append(suggestion)
        return sorted(_preselect(proposals[:MAX_PROPOSALS]), key=lambda p: not p.is_preselected)

    def _rank_tags(self, dataset: Dataset) -> list[Suggestion]:
        draft = replace(
            dataset,
            title=dataset.title[: MAX_TEXT_LENGTH // 2],
            notes=dataset.notes[: MAX_TEXT_LENGTH // 2],
            tags=dataset.tags[:MAX_TAGS],
        )
        # On a sparsely tagged site the examples are no sample of the backlog, so votes mislead.
        return [
            suggestion
            for suggestion in self.suggester.rank_tags(draft, self.hierarchy, 2 * MAX_PROPOSALS)
            if suggestion.score >= MIN_PROPOSED_SCORE
            and (suggestion.why == "named" or not self._is_sparse)
        ]

    @cached_property
    def _is_sparse(self) -> bool:
        return is_sparsely_tagged(self.hierarchy.build)


def _get_identity(tag: str) -> str:
    return make_term_key(tag) or tag


def _preselect(suggestions: list[Suggestion]) -> Iterator[Proposal]:
    """Mark the confident ones among `suggestions`, which are in descending order of score."""
    term_count = 0
    for rank, suggestion in enumerate(suggestions):
        is_confident = suggestion.score >= (MIN_FURTHER_SCORE if rank else MIN_FIRST_SCORE)
        if suggestion.why in TERM_SCORES:
            term_count += 1
            is_confident &= term_count <= MAX_PRESELECTED_TERMS
        yield Proposal(*suggestion, is_confident)
