"""The shapes of concepts in replies, and of the facet that `package_search` returns."""

from typing import TypedDict


class ConceptNameDict(TypedDict):
    #: Addresses the concept in filters, URLs and actions.
    name: str
    #: In the visitor's language, where the concept has a name in it.
    display_name: str
    #: Like `name`, but for a topic its id, which no change of name affects.
    reference: str
    #: The id, if the concept is a topic.
    topic: str | None


class ConceptDict(ConceptNameDict):
    #: A topic's description, or "".
    description: str
    count: int
    has_narrower: bool
    labels: list[str]


class _OptionalOptionKeys(TypedDict, total=False):
    #: The next level, if the branch is open.
    narrower: "LevelDict"
    #: For an offer: the query that remains when it is selected.
    q: str
    #: For a matching offer: its `MatchKind`, and that kind explained to the user.
    match: str
    match_reason: str


class OptionDict(ConceptDict, _OptionalOptionKeys):
    """A concept that can be selected as a filter."""

    #: The names of the active filters that selecting it removes.
    replaces: list[str]


class LevelDict(TypedDict):
    #: The reference of the parent, or "" for the top level.
    under: str
    concepts: list[OptionDict]
    #: From 1, or 0 for the short list.
    page: int
    has_more: bool


class CounterpartDict(TypedDict):
    """The filter for the concept alone if its branch is selected, and the reverse."""

    field: str
    name: str
    count: int
    replaces: list[str]


class _OptionalChoiceKeys(TypedDict, total=False):
    labels: list[str]
    path: list[OptionDict]
    also_under: list[OptionDict]
    narrower: LevelDict
    includes: list[str]
    includes_more: bool
    counterpart: CounterpartDict | None


class ChoiceDict(_OptionalChoiceKeys):
    """An active filter. The optional keys are present if it names a visible concept."""

    field: str
    value: str
    display_name: str


class NextStepsDict(TypedDict):
    #: The number of results without the concept filters, if that is larger. Otherwise 0.
    unfiltered_count: int
    #: Top concepts to browse instead of the query.
    concepts: list[OptionDict]


class TreeDict(TypedDict):
    choices: list[ChoiceDict]
    top: LevelDict
    #: By relation to the query: "matching", "narrower" or "broader".
    offers: dict[str, list[OptionDict]]
    #: Set for a search with few results.
    next_steps: NextStepsDict | None
