"""The replies of the actions for the backlog, batches and the vocabulary. Times are in ISO 8601."""

from typing import Literal, TypedDict

from ...model.batches import BatchState, ItemState, Operation
from ...model.terms import TermState
from .builds import Problem


class TaskStatus(TypedDict):
    #: "no_build" until the first build. While "updating", the reply may be outdated or partial.
    state: Literal["no_build", "updating", "failed", "current"]
    #: The datasets that a running scan has read, of how many. Otherwise 0.
    done: int
    total: int
    error: str | None
    problems: list[Problem]


class ProposalDict(TypedDict):
    tag: str
    score: float
    why: str
    reason: str
    preselected: bool


class DatasetDict(TypedDict):
    id: str
    name: str
    title: str
    type: str


class OrganizationDict(TypedDict):
    id: str
    name: str
    title: str


class EntryDict(DatasetDict):
    private: bool
    organization: OrganizationDict | None
    proposals: list[ProposalDict]


class FacetValue(TypedDict):
    name: str
    display_name: str
    count: int


class BacklogList(TypedDict):
    scan: TaskStatus
    #: The listed datasets, those of them with a preselected tag, and the harvested ones left out.
    count: int
    preselected: int
    harvested: int
    datasets: list[EntryDict]
    next_offset: int | None
    tags: list[FacetValue]
    organizations: list[FacetValue]


class CoverageRow(TypedDict):
    organization: OrganizationDict | None
    datasets: int
    #: The datasets in the backlog, and the harvested ones that would be in it.
    need_tags: int
    harvested: int
    coverage: float


class CoverageList(TypedDict):
    scan: TaskStatus
    site: CoverageRow
    count: int
    organizations: list[CoverageRow]
    next_offset: int | None


class BatchDict(TypedDict):
    id: str
    author: str
    created: str
    operation: Operation
    state: BatchState
    #: The number of datasets in each state that has any.
    counts: dict[ItemState, int]
    #: The datasets that `operation` has processed, of how many.
    done: int
    total: int


class ItemDict(TypedDict):
    #: None if the caller may not see the dataset, or it has been purged.
    dataset: DatasetDict | None
    state: ItemState
    tags: list[str]
    error: str | None


class BatchDetails(BatchDict):
    items: list[ItemDict]
    next_offset: int | None
    problems: list[Problem]


class BatchList(TypedDict):
    batches: list[BatchDict]
    next_offset: int | None


class ApplyResult(TypedDict):
    #: The datasets to change, and the tags to add by id, for some of them.
    count: int
    sample: dict[str, list[str]]
    #: None for a dry run, or if `count` is 0.
    batch: BatchDict | None


class TermDict(TypedDict):
    name: str
    state: TermState
    source: str
    datasets: int
    #: Titles of public datasets that it applies to.
    examples: list[str]


class TermList(TypedDict):
    update: TaskStatus
    count: int
    terms: list[TermDict]
    next_offset: int | None


class TermUpdate(TypedDict):
    count: int
