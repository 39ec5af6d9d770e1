"""The replies of `taghierarchy_suggest` and `taghierarchy_tag_autocomplete`."""

from typing import TypedDict

from ..core.hierarchy.lookup import MatchKind


class SuggestionDict(TypedDict):
    name: str
    #: The spelling to add to the dataset, and the number of public datasets that have it.
    tag: str
    count: int
    #: The kind of evidence, and that kind explained in the caller's language.
    why: str
    reason: str
    labels: list[str]
    has_neighbours: bool


class RankedSuggestionDict(SuggestionDict):
    #: The estimated probability that the publisher would assign the tag.
    score: float


class ContextDict(TypedDict):
    """A concept that is shown for navigation, and has no tag to add."""

    name: str
    tag: None
    #: The value of `focus` that selects it.
    reference: str


class SuggestionsDict(TypedDict):
    ranked: list[RankedSuggestionDict]
    text: list[RankedSuggestionDict]
    related: list[RankedSuggestionDict]
    broader: list[SuggestionDict]
    #: The topics above the entered tags or the focus that have no tag to add.
    topics: list[ContextDict]
    narrower: list[SuggestionDict]
    #: The `offset` of the next page of `narrower`, or None.
    next_offset: int | None
    focus: SuggestionDict | ContextDict | None


class CompletionDict(TypedDict):
    #: The site's usual spelling, and the number of public datasets that have it.
    name: str
    count: int
    match: MatchKind
    #: The tag or topic name that matched, which can be another name of the same concept.
    matched_name: str
    #: Why it matched, in the caller's language. Empty if `name` itself contains the text.
    reason: str
