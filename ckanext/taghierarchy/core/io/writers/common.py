"""What the writers share."""

from collections.abc import Callable
from typing import NamedTuple, TypedDict

from ...hierarchy.concepts import Concept, Hierarchy
from ...text.normalizer import collapse_whitespace


class ExportOptions(NamedTuple):
    #: The prefix of every concept's URI.
    base_uri: str
    title: str
    #: The locale into which `translate` puts reasons and headings.
    language: str
    translate: Callable[[str], str]


class LinkRecord(TypedDict):
    broader: str
    confidence: float
    reason: str


def list_concepts(hierarchy: Hierarchy) -> list[Concept]:
    """Return the topics, the largest first, and then the other concepts, the most used first."""
    others = (c for c in hierarchy.concepts if not c.topic or hierarchy.is_linked(c))
    return list(dict.fromkeys([*hierarchy.topics, *others]))


def list_spellings(concept: Concept) -> list[str]:
    """Return the name and the tags of `concept`, without those that differ only in whitespace."""
    return list(dict.fromkeys(map(collapse_whitespace, (concept.name, *concept.tags))))


def describe_parent_links(
    hierarchy: Hierarchy, concept: Concept, options: ExportOptions
) -> list[LinkRecord]:
    return [
        {
            "broader": parent.name,
            "confidence": round(float(link.confidence), 3),
            "reason": link.reason.format_message(parent.name, concept.name, options.translate),
        }
        for parent, link in hierarchy.get_parents(concept).items()
    ]
