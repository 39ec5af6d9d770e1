"""The suggestion model that a web process holds."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..arrays.threads import limit_blas_threads
from ..corpus.dataset import Dataset
from ..hierarchy.concepts import Concept, Hierarchy
from ..text.scripts import detect_script
from .evidence import CooccurrenceEvidence, TextEvidence
from .features import compute_features, stack_features
from .hashing import TokenizedDocuments
from .index import ExampleIndex
from .relations import EnteredTag
from .reranker import MlpReranker
from .shortlist import SHORTLIST_LENGTH, Shortlist
from .storage import deserialize_model, serialize_model

#: The shortlist grows by this factor while exclusions and merges leave too few suggestions.
SHORTLIST_GROWTH_FACTOR = 8


class Suggestion(NamedTuple):
    #: As stored.
    tag: str
    #: The estimated probability that the publisher would assign the tag.
    score: float
    #: The strongest evidence: named, similar, organization, together, hierarchy or popular.
    why: str
    #: For together and hierarchy, the entered tag that the evidence comes from.
    because: str = ""


class Suggester:
    """Immutable, so threads can share it."""

    def __init__(self, label_names: list[str], index: ExampleIndex, reranker: MlpReranker) -> None:
        self.label_names, self.index, self.reranker = label_names, index, reranker
        self._label_by_name = {name: label for label, name in enumerate(label_names)}

    @limit_blas_threads
    def rank_tags(self, draft: Dataset, hierarchy: Hierarchy, limit: int = 20) -> list[Suggestion]:
        """Return up to `limit` tags for `draft`, best first, one for each concept and script.

        `hierarchy` may be newer than the model. A tag that it excludes is not returned.
        """
        document = TokenizedDocuments.from_text(draft.title, draft.notes)
        held_out = self.index.singleton_examples.get_values(draft.key)
        text = TextEvidence(self.index, draft, document, held_out)
        tags = sorted(set(draft.tags))
        entered = [EnteredTag.from_tag(tag, hierarchy, self._label_by_name) for tag in tags]
        cooccurrence = CooccurrenceEvidence(text, entered, self._label_by_name)
        length = max(SHORTLIST_LENGTH, 2 * limit)
        while True:
            shortlist = Shortlist(text, cooccurrence, length)
            suggestions = list(islice(self._iter_suggestions(shortlist, hierarchy), max(limit, 0)))
            if len(suggestions) >= limit or len(shortlist.labels) < length:
                return suggestions
            length *= SHORTLIST_GROWTH_FACTOR

    def _iter_suggestions(self, shortlist: Shortlist, hierarchy: Hierarchy) -> Iterator[Suggestion]:
        features = compute_features(shortlist, self.label_names)
        scores = self.reranker.predict_proba(stack_features(features, self.reranker.feature_names))
        scores = scores + (1 - scores) * shortlist.get_unobserved_link_priors()
        seen: set[tuple[Concept | str, str]] = set()
        for position in (-scores).argsort(kind="stable").tolist():
            label = int(shortlist.labels[position])
            name = self.label_names[label]
            if (tag := _find_most_used_spelling(name, hierarchy)) is None:
                continue
            key = hierarchy.concept_by_tag.get(tag, name), detect_script(name)
            if key not in seen:
                seen.add(key)
                yield Suggestion(tag, float(scores[position]), *shortlist.explain_label(label))

    def to_bytes(self) -> bytes:
        return serialize_model(self.label_names, self.index, self.reranker)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Suggester":
        """Raise `InputError` if `data` is corrupt, or is a model of another version."""
        return cls(*deserialize_model(data))


def _find_most_used_spelling(name: str, hierarchy: Hierarchy) -> str | None:
    """Return the most used tag that folds to `name` and is not excluded."""
    build = hierarchy.build
    tags = [
        tag
        for tag in build.spellings.get(name, ())
        if tag in hierarchy.concept_by_tag or build.preserves_spellings
    ]
    if len(tags) == 1:
        return tags[0]
    return min(tags, key=lambda tag: (-build.tag_counts[tag], len(tag), tag), default=None)
