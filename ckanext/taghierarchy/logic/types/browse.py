"""The replies of the actions that read the hierarchy."""

from typing import Any, TypedDict

from ...query.types import ConceptDict, ConceptNameDict


class ThemeNameDict(TypedDict):
    name: str
    display_name: str


class ThemeDict(ThemeNameDict):
    #: For a topic: its id, its `ConceptDict.reference`, its description and its dataset count.
    topic: str | None
    reference: str
    description: str
    count: int | None
    concepts: list[ConceptDict]
    has_more: bool


class TopConceptsReply(TypedDict):
    #: The requested theme.
    theme: ThemeNameDict | None
    concepts: list[ConceptDict]
    next_offset: int | None


class TagCountDict(TypedDict):
    name: str
    count: int


class LinkedConceptDict(ConceptDict):
    #: None for a link through a hidden concept.
    confidence: float | None
    reason: str
    by_rule: bool


class _OptionalConceptShowKeys(TypedDict, total=False):
    datasets: list[dict[str, Any]]


class ConceptShowReply(ConceptDict, _OptionalConceptShowKeys):
    #: As stored, and with those that differ only in whitespace combined.
    tags: list[TagCountDict]
    spellings: list[TagCountDict]
    path: list[ConceptDict]
    broader: list[LinkedConceptDict]
    narrower: list[LinkedConceptDict]
    next_offset: int | None


class ConceptMatchDict(ConceptDict):
    #: A `MatchKind`, and that kind explained to the user.
    match: str
    match_reason: str
    path: list[ConceptDict]


class TagPlaceDict(ConceptNameDict):
    path: list[ConceptNameDict]
    narrower: list[ConceptNameDict]


class FileReply(TypedDict):
    content: str
    media_type: str
    filename: str
