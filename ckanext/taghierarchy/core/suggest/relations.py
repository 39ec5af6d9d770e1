"""The labels that the hierarchy relates to a draft's entered tags."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from ..hierarchy.concepts import Concept, Hierarchy
from ..text.normalizer import fold_text
from ..text.scripts import detect_script

#: The number of concepts considered for each relation, the most used first.
MAX_RELATED_CONCEPTS = 12


class Relation(IntEnum):
    NONE = 0
    #: A sibling or a grandparent.
    INDIRECT = 1
    NARROWER = 2
    BROADER = 3
    SYNONYM = 4


#: The prior probability that a related label applies, by (relation, whether a rule made it).
_PRIORS = {
    (Relation.NONE, False): 0.0,
    (Relation.INDIRECT, False): 0.003,
    (Relation.NARROWER, False): 0.01,
    (Relation.BROADER, False): 0.04,
    (Relation.NARROWER, True): 0.1,
    (Relation.BROADER, True): 0.3,
    (Relation.SYNONYM, False): 0.3,
}


class RelatedLabel(NamedTuple):
    label: int
    entered_tag: str
    relation: Relation
    is_from_rule: bool

    @property
    def prior(self) -> float:
        return _PRIORS[self.relation, self.is_from_rule]


UNRELATED = RelatedLabel(-1, "", Relation.NONE, False)


class EnteredTag(NamedTuple):
    tag: str
    #: The labels of its concept that are in its script.
    labels: list[int]
    concept: Concept | None
    hierarchy: Hierarchy

    @classmethod
    def from_tag(
        cls, tag: str, hierarchy: Hierarchy, label_by_name: Mapping[str, int]
    ) -> "EnteredTag":
        concept, folded = hierarchy.find_concept(tag), fold_text(tag)
        names = dict.fromkeys([folded, *map(fold_text, concept.tags if concept else ())])
        script = detect_script(folded)
        labels = [
            label_by_name[name]
            for name in names
            if name in label_by_name and detect_script(name) == script
        ]
        return cls(tag, labels, concept, hierarchy)

    def iter_related_labels(self, label_by_name: Mapping[str, int]) -> Iterator[RelatedLabel]:
        """Yield the labels of the concept and of the concepts within two links of it."""
        if self.concept is None:
            return
        for concept, relation, is_from_rule in _iter_related_concepts(self.hierarchy, self.concept):
            for name in map(fold_text, concept.tags):
                if name in label_by_name:
                    yield RelatedLabel(label_by_name[name], self.tag, relation, is_from_rule)


def _iter_related_concepts(
    hierarchy: Hierarchy, concept: Concept
) -> Iterator[tuple[Concept, Relation, bool]]:
    yield concept, Relation.SYNONYM, False
    parents, children = hierarchy.get_parents(concept), hierarchy.get_children(concept)
    for relation, links in (Relation.BROADER, parents), (Relation.NARROWER, children):
        for other, link in islice(links.items(), MAX_RELATED_CONCEPTS):
            yield other, relation, link.reason.kind == "rule"
    for get_neighbors in hierarchy.get_parents, hierarchy.get_children:
        # A topic is too broad for its children to be related to one another.
        others = (
            other for parent in parents if not parent.topic for other in get_neighbors(parent)
        )
        for other in islice(others, MAX_RELATED_CONCEPTS):
            yield other, Relation.INDIRECT, False
