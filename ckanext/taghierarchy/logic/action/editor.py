"""The actions of the tree editor."""

import secrets
from collections.abc import Sequence

from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ...adapters.database import begin_transaction
from ...adapters.public_datasets import get_locale
from ...core.editing.checks import check_concepts_acyclic
from ...core.editing.planner import OPERATIONS, Edit, EditPlanner
from ...core.hierarchy.concepts import Concept, Hierarchy
from ...core.hierarchy.rules import Rule
from ...core.io.backup import RuleRecord
from ...core.text.normalizer import fold_text
from ...model import rules
from .. import schema
from ..curator import CuratorView, format_changes, format_rule
from ..types.curation import EditReply, HistoryEntry, HistoryReply, TreeNode, TreeReply
from .base import define_action, paginate_items

#: An edit's batch is named "edit/OPERATION/TOKEN". An import's file name cannot contain a slash.
EDIT_BATCH_PREFIX = "edit/"
BATCH_TOKEN_BYTES = 6
#: The number of rules that describe an entry of the history.
MAX_RULES_SHOWN = 2


@define_action(schema.make_edit_schema)
def taghierarchy_edit(context: Context, data: DataDict) -> EditReply:
    """Edit concepts. The edit is stored as one batch of rules, which ``rule_delete`` undoes.

    :param operation: ``move``, ``add_parent``, ``detach``, ``merge``, ``split``, ``rename``,
        ``exclude`` or ``group``
    :param concepts: a list of the names of the concepts to edit
    :param target: the parent, the concept to merge into, the tag to split off, or the new name
    :param include_related: on a move to another topic, also move the concepts that were placed
        because of the same datasets
    :returns: the ``batch``, the ``changes`` by kind, and their summary in ``effect``
    """
    edit = Edit(data["operation"], data["concepts"], data["target"], data["include_related"])
    batch = make_edit_batch_name(edit.operation)
    with rules.lock_rules() as db:
        view = CuratorView.from_context(context)
        new_rules = EditPlanner(view.hierarchy, view.current.rules).plan_edit(edit)
        check_concepts_acyclic(view.hierarchy, view.current.rules, new_rules, view.can_see_name)
        rules.append_rules(db, [RuleRecord(rule, view.user, None, batch) for rule in new_rules])
    changes = view.load_changes()
    effect = format_changes(changes) or tk._("Saved, but no link or name changed.")
    return {"batch": batch, "changes": changes, "effect": effect}


@tk.side_effect_free
@define_action(schema.make_tree_list_schema)
def taghierarchy_tree_list(context: Context, data: DataDict) -> TreeReply:
    """List one level of the editor's tree, the largest branch first. By default, list the top.

    :param parent: list the children of this concept
    :param q: list the concepts with this text in a name or a tag
    :param unplaced: list the top concepts that the default listing omits
    :param limit: 50 by default, 200 at most
    :param offset: the ``next_offset`` of the previous page
    :returns: ``count``, ``next_offset`` and ``concepts``, each with ``reference``, ``name``,
        ``tags``, ``datasets``, ``child_count``, ``parents`` and ``is_category``
    """
    hierarchy = CuratorView.from_context(context).hierarchy
    concepts = _select_concepts(hierarchy, data)
    page, next_offset = paginate_items(concepts, data)
    nodes = [_serialize_concept(concept, hierarchy) for concept in page]
    return {"count": len(concepts), "concepts": nodes, "next_offset": next_offset}


@tk.side_effect_free
@define_action(schema.make_page_schema)
def taghierarchy_history_list(context: Context, data: DataDict) -> HistoryReply:
    """List the edits, imports and single rules, the latest first.

    :param limit: 50 by default, 200 at most
    :param offset: the ``next_offset`` of the previous page
    :returns: ``count``, ``next_offset`` and ``entries``, each with ``text``, ``author``,
        ``created``, ``rule_count``, and in ``undo`` the parameters of ``rule_delete``
    """
    view = CuratorView.from_context(context)
    groups: dict[str | int, list[rules.StoredRule]] = {}
    with begin_transaction() as db:
        for stored in rules.list_stored_rules(db):
            if view.can_see_rule(stored.record):
                groups.setdefault(stored.record.batch or stored.id, []).append(stored)
    page, next_offset = paginate_items(list(reversed(groups.values())), data)
    entries = [_serialize_entry(group, view.hierarchy) for group in page]
    return {"count": len(groups), "entries": entries, "next_offset": next_offset}


def make_edit_batch_name(operation: str) -> str:
    return f"{EDIT_BATCH_PREFIX}{operation}/{secrets.token_hex(BATCH_TOKEN_BYTES)}"


def _select_concepts(hierarchy: Hierarchy, data: DataDict) -> Sequence[Concept]:
    if data["parent"]:
        if not (parent := hierarchy.find_concept(data["parent"])):
            raise tk.ObjectNotFound(tk._("Concept not found"))
        return hierarchy.sort_by_branch_size(hierarchy.get_children(parent))
    if query := fold_text(data["q"]):
        return _search_concepts(hierarchy, query)

    def is_top(root: Concept) -> bool:
        return _is_category(root) or (not hierarchy.topics and root in hierarchy.children)

    return [root for root in hierarchy.roots if is_top(root) != data["unplaced"]]


def _search_concepts(hierarchy: Hierarchy, query: str) -> list[Concept]:
    """Return the concepts with the folded `query` in a tag or an alias, an exact match first."""
    names = (name for name in (*hierarchy.aliases, *hierarchy.build.spellings) if query in name)
    matches = hierarchy.sort_by_branch_size(filter(None, map(hierarchy.find_concept, names)))
    return list(dict.fromkeys(filter(None, [hierarchy.find_concept(query), *matches])))


def _is_category(concept: Concept) -> bool:
    return bool(concept.topic or concept.grouping_name)


def _serialize_concept(concept: Concept, hierarchy: Hierarchy) -> TreeNode:
    locale = get_locale()
    return {
        "reference": concept.reference,
        "name": concept.get_local_name(locale),
        "tags": list(concept.tags),
        "datasets": hierarchy.branch_sizes[concept],
        "child_count": len(hierarchy.get_children(concept)),
        "parents": [parent.get_local_name(locale) for parent in hierarchy.get_parents(concept)],
        "is_category": _is_category(concept),
    }


def _serialize_entry(group: Sequence[rules.StoredRule], hierarchy: Hierarchy) -> HistoryEntry:
    _, author, created, batch = group[0].record
    return {
        "text": _format_entry(batch, [stored.record.rule for stored in group], hierarchy),
        "author": author,
        "created": created.isoformat() if created else "",
        "rule_count": len(group),
        "undo": {"batch": batch} if batch else {"id": str(group[0].id)},
    }


def _format_entry(batch: str | None, entry_rules: Sequence[Rule], hierarchy: Hierarchy) -> str:
    texts = [format_rule(rule, hierarchy) for rule in entry_rules[:MAX_RULES_SHOWN]]
    text = "; ".join(texts + ["…"] * (len(entry_rules) > MAX_RULES_SHOWN))
    if not batch:
        return text
    label = OPERATIONS.get(batch.removeprefix(EDIT_BATCH_PREFIX).partition("/")[0])
    return f"{tk._(label)}: {text}" if label else batch
