"""The reply of `taghierarchy_status` and `taghierarchy_rebuild`. Times are in ISO 8601."""

from typing import Literal, TypedDict

from ...core.hierarchy.diff import ItemSummary
from ...model.state import Progress

BuildState = Literal["unavailable", "building", "queued", "waiting", "current"]


class TopicSummary(TypedDict):
    id: str
    #: In the caller's language.
    name: str
    #: The sizes of the topic's branch at build time.
    datasets: int
    concepts: int


class BuildSummary(TypedDict):
    id: str
    time: str
    seconds: float
    method: str
    datasets: int
    tags: int
    concepts: int
    links: int
    depth: int
    #: The concepts that have a link, and the datasets that have such a concept.
    linked_concepts: int
    covered_datasets: int
    tagged_datasets: int
    #: The largest first, and the number of datasets under any of them.
    topics: list[TopicSummary]
    datasets_in_topics: int
    #: The links and merges that await review.
    doubtful: int
    changes: dict[str, ItemSummary] | None


class BuildError(TypedDict):
    message: str
    time: str
    #: The earliest time of the next attempt, if that is in the future.
    retry_time: str | None


class Problem(TypedDict):
    code: str
    message: str
    remedy: str


class Status(TypedDict):
    state: BuildState
    build: BuildSummary | None
    progress: Progress | None
    error: BuildError | None
    #: When a job last built, or found the input unchanged.
    checked: str | None
    problems: list[Problem]
