"""Actions on rules, and on the uncertain links and merges that await review."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ...adapters.database import begin_transaction
from ...core.editing.checks import (
    block_links_between,
    check_concepts_acyclic,
    check_name_is_available,
)
from ...core.editing.junk import get_junk_message
from ...core.errors import InputError
from ...core.hierarchy.build import Link, Merge
from ...core.hierarchy.concepts import Concept, Hierarchy
from ...core.hierarchy.diff import ItemSummary
from ...core.hierarchy.patterns import filter_tags_by_pattern
from ...core.hierarchy.rules import RULE_KINDS, Rule
from ...core.io.backup import RuleRecord
from ...core.messages import N_
from ...core.text.normalizer import collapse_whitespace, fold_text
from ...model import rules
from .. import schema
from ..curator import CuratorView, format_changes, format_rule
from ..types.curation import (
    JunkTag,
    ReviewItem,
    ReviewListReply,
    RuleCreateReply,
    RuleDeleteReply,
    RuleEffect,
    RuleListReply,
    RuleReply,
)
from .base import define_action, paginate_items
from .editor import make_edit_batch_name

#: The decimal places of a confidence in a reply.
CONFIDENCE_PRECISION = 2
MAX_JUNK_TAGS = 50


class _PendingItem(NamedTuple):
    relation: Link | Merge
    concepts: list[Concept]
    dataset_count: int


@define_action(schema.make_rule_create_schema)
def taghierarchy_rule_create(context: Context, data: DataDict) -> RuleCreateReply | RuleEffect:
    """Add a rule, which applies at once. Repeating the latest rule returns it and adds nothing.

    :param kind: ``link`` or ``block`` (the subject is, or is not, broader than the object);
        ``merge`` or ``separate``; ``name`` (the subject's concept is named the object);
        ``exclude``; ``exclude_pattern`` (a regular expression); ``group`` (a grouping concept)
    :param subject: a tag in any spelling, a pattern, or a grouping's name
    :param object: a second tag, or a name
    :param preview: store nothing, and return only ``changes`` and ``effect``
    :returns: the rule's ``id``, ``kind``, ``subject``, ``object``, ``author``, ``created``,
        ``batch`` and ``text``, and in ``absent`` those of its tags that the site lacks now;
        ``changes`` by kind; and in ``effect`` their summary, or the reason why there are none
    """
    rule = Rule(data["kind"], data["subject"], data["object"])
    rule.validate()
    if data["preview"]:
        view = CuratorView.from_context(context)
        return _describe_effect(rule, view, view.preview_changes(_plan_rule(rule, view)))
    with rules.lock_rules() as db:
        view = CuratorView.from_context(context)
        rule = _replace_names_with_references(rule, view.hierarchy)
        stored = rules.get_latest_rule(db)
        if not stored or stored.record.rule != rule or stored.batches:
            new_rules = _plan_rule(rule, view)
            batch = make_edit_batch_name("merge") if new_rules[1:] else None
            records = [RuleRecord(new_rule, view.user, None, batch) for new_rule in new_rules]
            stored = rules.append_rules(db, records)[0]
    return {**_serialize_rule(stored, view), **_describe_effect(rule, view, view.load_changes())}


@define_action(schema.make_rule_delete_schema)
def taghierarchy_rule_delete(context: Context, data: DataDict) -> RuleDeleteReply:
    """Undo a rule, or all the rules of one import or restore.

    :param id: a rule's id
    :param batch: the name of an import or restore
    :returns: the number of rules ``deleted``
    """
    if ("id" in data) == bool(data["batch"]):
        raise InputError(N_("Give either a rule's id or an import's name"))
    if not (deleted_count := rules.delete_rules(data.get("id"), data["batch"] or None)):
        raise tk.ObjectNotFound(tk._("Rule not found"))
    return {"deleted": deleted_count}


@tk.side_effect_free
@define_action(schema.make_rule_list_schema)
def taghierarchy_rule_list(context: Context, data: DataDict) -> RuleListReply:
    """List rules, the latest first, and the imports with their sizes.

    :param batch: list this import's rules, rather than those created individually
    :param q: list the rules, imported or not, that contain this text
    :param limit: 50 by default, 200 at most
    :param offset: the ``next_offset`` of the previous page
    :returns: ``count``, ``rules`` as from ``rule_create``, ``next_offset``, and ``batches``,
        each with a ``name`` and a ``count``
    """
    view = CuratorView.from_context(context)
    with begin_transaction() as db:
        stored_rules = [s for s in rules.list_stored_rules(db)[::-1] if view.can_see_rule(s.record)]
    query, batch = fold_text(data["q"]), data["batch"]
    matches = [stored for stored in stored_rules if _matches_filter(stored, query, batch)]
    page, next_offset = paginate_items(matches, data)
    batch_sizes = Counter(name for stored in stored_rules for name in stored.batches)
    return {
        "count": len(matches),
        "rules": [_serialize_rule(stored, view) for stored in page],
        "next_offset": next_offset,
        "batches": [{"name": name, "count": count} for name, count in batch_sizes.items()],
    }


@tk.side_effect_free
@define_action(schema.make_review_list_schema)
def taghierarchy_review_list(context: Context, data: DataDict) -> ReviewListReply:
    """List the uncertain links and merges, those that would move the most datasets first.

    To decide an item, create a rule of its ``accept`` or ``reject`` kind on its subject and object.

    :param limit: 50 by default, 200 at most
    :param offset: the ``next_offset`` of the previous page
    :returns: ``count``, ``next_offset`` and ``items``, each with ``subject``, ``object``, ``text``,
        ``reason``, ``confidence``, ``datasets``, ``accept``, ``reject`` and ``warnings``; and in
        ``junk`` up to 50 tags that look like mistakes, each with its ``tag`` and ``reason``
    """
    hierarchy = CuratorView.from_context(context).hierarchy
    items = sorted(
        _iter_pending_items(hierarchy),
        key=lambda item: (-item.dataset_count, -item.relation.confidence),
    )
    page, next_offset = paginate_items(items, data)
    serialized = list(map(_serialize_pending_item, page))
    junk = list(islice(_iter_junk_tags(hierarchy.concept_by_tag), MAX_JUNK_TAGS))
    return {"count": len(items), "items": serialized, "junk": junk, "next_offset": next_offset}


def check_pattern(rule: Rule, hierarchy: Hierarchy) -> None:
    """Raise `InputError` if `rule` is a pattern that times out on the tags of `hierarchy`."""
    if rule.kind == "exclude_pattern":
        filter_tags_by_pattern(rule.subject, hierarchy.build.tags)


def _plan_rule(rule: Rule, view: CuratorView) -> list[Rule]:
    """Check `rule`, and return it, followed by the blocks that a merge needs."""
    hierarchy, site_rules = view.hierarchy, view.current.rules
    check_pattern(rule, hierarchy)
    check_name_is_available(rule, hierarchy)
    blocks = block_links_between(hierarchy, site_rules, rule.tags) if rule.kind == "merge" else []
    check_concepts_acyclic(hierarchy, site_rules, [rule, *blocks], view.can_see_name)
    return [rule, *blocks]


def _describe_effect(rule: Rule, view: CuratorView, changes: dict[str, ItemSummary]) -> RuleEffect:
    return {"changes": changes, "effect": format_changes(changes) or _explain_no_change(rule, view)}


def _explain_no_change(rule: Rule, view: CuratorView) -> str:
    if absent := [tag for tag in rule.tags if not view.has_name(tag)]:
        message = tk._("No public dataset has the tag {tags} now. The rule waits for it.")
        return message.format(tags=", ".join(absent))
    concepts = list(filter(None, map(view.hierarchy.find_concept, rule.tags)))
    if len(concepts) < len(rule.tags):
        return tk._("Nothing changes, since a tag of this rule is left out of the hierarchy.")
    if rule.kind == "exclude_pattern":
        return tk._("Nothing changes, since the pattern matches no tag of the hierarchy.")
    if rule.kind == "block" and view.hierarchy.is_in_branch(concepts[1], concepts[0]):
        return tk._("Nothing changes, since the link is not direct. Block a link on its path.")
    return tk._("Nothing changes now. The rule keeps it that way in later builds.")


def _iter_junk_tags(tags: Iterable[str]) -> Iterator[JunkTag]:
    for tag in tags:
        if message := get_junk_message(tag):
            yield {"tag": tag, "reason": tk._(message).format(tag=tag)}


def _replace_names_with_references(rule: Rule, hierarchy: Hierarchy) -> Rule:
    """Refer to each concept in `rule` by a name that a later renaming does not change."""
    references = {
        field: concept.reference
        for field, name in zip(("subject", "object"), rule.tags, strict=False)
        if fold_text(name) not in hierarchy.build.spellings
        if (concept := hierarchy.find_concept(name))
    }
    resolved = rule._replace(**references)
    resolved.validate()
    return resolved


def _matches_filter(stored: rules.StoredRule, query: str, batch: str) -> bool:
    rule = stored.record.rule
    if query:
        return query in fold_text(rule.subject) or query in fold_text(rule.object)
    return batch in stored.batches if batch else not stored.record.batch


def _serialize_rule(stored: rules.StoredRule, view: CuratorView) -> RuleReply:
    rule, author, created, batch = stored.record
    return {
        "id": stored.id,
        "kind": rule.kind,
        "subject": rule.subject,
        "object": rule.object,
        "author": author,
        "created": created.isoformat() if created else "",
        "batch": batch,
        "text": format_rule(rule, view.hierarchy),
        "absent": [tag for tag in rule.tags if not view.has_name(tag)],
    }


def _iter_pending_items(hierarchy: Hierarchy) -> Iterator[_PendingItem]:
    relations: list[Link | Merge] = [*hierarchy.pending_links, *hierarchy.pending_merges]
    for relation in relations:
        first, second = hierarchy.find_concept(relation[0]), hierarchy.find_concept(relation[1])
        if first and second:
            # A link moves the narrower branch, and a merge moves the smaller one.
            moved = [second] if isinstance(relation, Link) else [first, second]
            dataset_count = min(hierarchy.branch_sizes[concept] for concept in moved)
            yield _PendingItem(relation, [first, second], dataset_count)


def _serialize_pending_item(item: _PendingItem) -> ReviewItem:
    relation = item.relation
    accept, reject = ("link", "block") if isinstance(relation, Link) else ("merge", "separate")
    first, second = map(_get_spelling, relation[:2], item.concepts)
    return {
        "subject": first,
        "object": second,
        "text": tk._(RULE_KINDS[accept]).format(subject=first, object=second),
        "reason": relation.reason.format_message(first, second, tk._),
        "confidence": round(relation.confidence, CONFIDENCE_PRECISION),
        "datasets": item.dataset_count,
        "accept": accept,
        "reject": reject,
        "is_placement": isinstance(relation, Link) and bool(item.concepts[0].topic),
        "warnings": [junk["reason"] for junk in _iter_junk_tags((first, second))],
    }


def _get_spelling(key: str, concept: Concept) -> str:
    """Return the most used tag of `concept` that folds to `key`, or else the concept's name."""
    spellings = (tag for tag in concept.tags if fold_text(tag) == fold_text(key))
    return collapse_whitespace(next(spellings, concept.name))
