"""The replies of the actions on rules, review, import and export."""

from typing import TypedDict

from ...core.hierarchy.diff import ItemSummary


class RuleReply(TypedDict):
    id: int
    kind: str
    subject: str
    object: str
    author: str
    #: In ISO 8601.
    created: str
    #: The name of the import that first added the rule.
    batch: str | None
    #: The rule as a sentence in the caller's language.
    text: str
    #: The names in the rule that are on no public dataset now.
    absent: list[str]


class RuleEffect(TypedDict):
    changes: dict[str, ItemSummary]
    #: A summary of `changes`, or the reason why there are none, in the caller's language.
    effect: str


class RuleCreateReply(RuleReply, RuleEffect):
    pass


class RuleDeleteReply(TypedDict):
    deleted: int


class BatchSummary(TypedDict):
    name: str
    count: int


class RuleListReply(TypedDict):
    count: int
    rules: list[RuleReply]
    next_offset: int | None
    batches: list[BatchSummary]


class ReviewItem(TypedDict):
    subject: str
    object: str
    text: str
    reason: str
    confidence: float
    #: The number of datasets that accepting would move.
    datasets: int
    #: The kinds of rule that accept and reject the item.
    accept: str
    reject: str
    #: Whether the item is a link from a topic.
    is_placement: bool
    #: A message for each of the two names that looks like a mistake.
    warnings: list[str]


class JunkTag(TypedDict):
    tag: str
    reason: str


class ReviewListReply(TypedDict):
    count: int
    items: list[ReviewItem]
    #: The most used tags that look like mistakes.
    junk: list[JunkTag]
    next_offset: int | None


class RuleImportReply(TypedDict):
    #: The number of rules that were added, or in a preview that would be.
    rules: int
    #: The number of the file's rules that the site already had.
    existing: int
    #: The number of distinct names in the file's rules, and those that are tags of the site.
    names: int
    matched: ItemSummary
    changes: dict[str, ItemSummary]
    #: The site's rules that the added ones override.
    overrides: ItemSummary
    problems: ItemSummary
    #: The broader names in the file that are not concepts, and so are not shown.
    missing_parents: ItemSummary
    #: For a thesaurus, the languages of its labels, and those that were used.
    available_languages: list[str]
    languages: list[str]
    #: The name that undoes the import. None in a preview, and if no rule was added.
    batch: str | None


class RuleExportReply(TypedDict):
    content: str
    media_type: str
    filename: str


class EditReply(TypedDict):
    #: The name that undoes the edit.
    batch: str
    changes: dict[str, ItemSummary]
    #: A summary of `changes` in the caller's language.
    effect: str


class TreeNode(TypedDict):
    reference: str
    name: str
    tags: list[str]
    #: The number of datasets in the branch at build time.
    datasets: int
    child_count: int
    parents: list[str]
    #: Whether the concept is a topic or a grouping.
    is_category: bool


class TreeReply(TypedDict):
    count: int
    concepts: list[TreeNode]
    next_offset: int | None


class HistoryEntry(TypedDict):
    text: str
    author: str
    created: str
    rule_count: int
    #: The parameters of `taghierarchy_rule_delete`.
    undo: dict[str, str]


class HistoryReply(TypedDict):
    count: int
    entries: list[HistoryEntry]
    next_offset: int | None
