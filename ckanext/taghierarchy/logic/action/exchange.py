"""Actions that import rules from a file, and export them as a backup."""

import secrets
from collections.abc import Sequence
from datetime import date
from pathlib import PureWindowsPath
from typing import NamedTuple

from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict
from werkzeug.datastructures import FileStorage

from ... import config, snapshot
from ...adapters.database import begin_transaction
from ...core.errors import InputError
from ...core.hierarchy.assemble import assemble_hierarchy
from ...core.hierarchy.build import Build
from ...core.hierarchy.concepts import Hierarchy
from ...core.hierarchy.diff import MAX_EXAMPLES, diff_hierarchies, summarize_items
from ...core.hierarchy.rules import Rule
from ...core.io import backup
from ...core.io.backup import RuleRecord
from ...core.io.files import MAX_BYTES, decode_text, get_extension
from ...core.io.planning import (
    Insertion,
    apply_insertions,
    find_overrides,
    plan_import,
    plan_restore,
)
from ...core.io.readers import ParsedRules, ReadOptions, read_rules
from ...core.io.readers.cycles import drop_cyclic_rules
from ...core.messages import N_
from ...core.text.normalizer import collapse_whitespace, fold_text
from ...model import rules
from .. import schema
from ..curator import format_rule
from ..types.curation import RuleExportReply, RuleImportReply
from .base import define_action
from .curate import check_pattern

BACKUP_FILENAME = "tag-hierarchy-rules.json"
MAX_FILENAME_LENGTH = 200
#: The random bytes that distinguish the names of two imports of one file on one day.
BATCH_SUFFIX_BYTES = 2
#: How many problems are shown for a file that gives no rule.
MAX_CAUSES = 5


class _Upload(NamedTuple):
    filename: str
    content: bytes
    encoding: str


class _ImportPlan(NamedTuple):
    parsed: ParsedRules
    insertions: list[Insertion]
    existing_count: int


@define_action(schema.make_rule_import_schema)
def taghierarchy_rule_import(context: Context, data: DataDict) -> RuleImportReply:
    """Import a SKOS thesaurus, a table or a backup as rules, in one transaction.

    Rules that the site already has are not added again.

    :param upload: the file, in a multipart request
    :param content: or else its text, with a ``filename`` whose extension gives its type
    :param encoding: of the upload; ``utf-8`` by default
    :param language: which SKOS labels to use: ``auto`` (the default) for the language of the site's
        tags, ``all``, or language codes separated by commas
    :param preview: only report what would change
    :param create_parents: add the ``missing_parents`` as grouping concepts
    :param all_examples: list every item in ``examples``, rather than the first 30
    :returns: the numbers of ``rules`` added, of ``existing`` ones and of ``names``; ``matched``,
        ``overrides``, ``problems``, ``missing_parents`` and each kind in ``changes``, as a
        ``count`` with ``examples``; ``languages`` and ``available_languages``; and the ``batch``
        that undoes the import
    """
    upload = _get_upload(data)
    hierarchy = snapshot.get_snapshot().hierarchy
    build = hierarchy.build
    batch = f"{upload.filename} ({date.today()}, {secrets.token_hex(BATCH_SUFFIX_BYTES)})"
    source = _parse_upload(upload, data["language"], build)
    if data["create_parents"] and isinstance(source, ParsedRules):
        for name in _find_missing_parents(source, hierarchy):
            source.rules[Rule("group", name)] = None
    with begin_transaction() if data["preview"] else rules.lock_rules() as db:
        stored = rules.list_stored_rules(db)
        records = [rule.record for rule in stored]
        if isinstance(source, ParsedRules):
            plan, restore = _plan_rules(source, records, context.get("user") or "", batch), None
        else:
            plan, restore = _plan_backup(source, records), batch
        reply = _describe_plan(plan, records, build, data["all_examples"])
        if plan.insertions and not data["preview"]:
            rules.insert_rules(db, stored, plan.insertions, restore)
            reply["batch"] = batch
    return reply


@tk.side_effect_free
@define_action()
def taghierarchy_rule_export(context: Context, data: DataDict) -> RuleExportReply:
    """Export every rule with its author and time, as a backup that ``rule_import`` restores.

    :returns: ``content``, ``media_type`` and ``filename``
    """
    with begin_transaction() as db:
        content = backup.write_backup([stored.record for stored in rules.list_stored_rules(db)])
    return {"content": content, "media_type": "application/json", "filename": BACKUP_FILENAME}


def _get_upload(data: DataDict) -> _Upload:
    file = data.get("upload")
    if isinstance(file, FileStorage) and file.filename:
        path, content, encoding = file.filename, file.read(MAX_BYTES + 1), data["encoding"]
    elif "content" in data:
        path, content, encoding = data["filename"], data["content"].encode(), "utf-8"
    else:
        raise InputError(N_("Choose a file"))
    filename = collapse_whitespace(PureWindowsPath(path).name.replace("\0", ""))
    return _Upload(filename[-MAX_FILENAME_LENGTH:], content, encoding)


def _parse_upload(upload: _Upload, language: str, build: Build) -> ParsedRules | list[RuleRecord]:
    """Return the rules of a table or a thesaurus, or the records of a backup."""
    if get_extension(upload.filename) == backup.BACKUP_EXTENSION:
        return backup.read_backup(decode_text(upload.content, upload.encoding))
    locale = tk.config["ckan.locale_default"]
    options = ReadOptions(upload.encoding, language, build.spellings, locale)
    return read_rules(upload.content, upload.filename, options)


def _plan_rules(
    parsed: ParsedRules, records: Sequence[RuleRecord], author: str, batch: str
) -> _ImportPlan:
    site_rules = [record.rule for record in records]
    parsed = drop_cyclic_rules(parsed, site_rules)
    if not parsed.rules:
        causes = " / ".join(
            problem.format_message(tk._) for problem in parsed.problems[:MAX_CAUSES]
        )
        raise InputError(N_("The file holds no rule that can be used. {causes}"), causes=causes)
    new_records = (RuleRecord(rule, author, None, batch) for rule in parsed.rules)
    insertions = plan_import(records, new_records)
    return _ImportPlan(parsed, insertions, len(parsed.rules) - len(insertions))


def _plan_backup(backup_records: list[RuleRecord], records: Sequence[RuleRecord]) -> _ImportPlan:
    if not backup_records:
        raise InputError(N_("The backup has no rules"))
    insertions = plan_restore(records, backup_records)
    parsed = ParsedRules(dict.fromkeys(record.rule for record in backup_records))
    return _ImportPlan(parsed, insertions, len(backup_records) - len(insertions))


def _describe_plan(
    plan: _ImportPlan, records: Sequence[RuleRecord], build: Build, all_examples: bool
) -> RuleImportReply:
    """Validate the rules that would result from `plan`, and compare the two hierarchies."""
    old_rules = [record.rule for record in records]
    new_rules = [record.rule for record in apply_insertions(records, plan.insertions)]
    rules.validate_rules(new_rules)
    before = assemble_hierarchy(build, old_rules, config.get_min_confidence())
    for _, record in plan.insertions:
        check_pattern(record.rule, before)
    after = assemble_hierarchy(build, new_rules, config.get_min_confidence())

    parsed, limit = plan.parsed, None if all_examples else MAX_EXAMPLES
    names = {fold_text(name): name for rule in parsed.rules for name in rule.tags}
    overrides = [
        _format_override(new_rule, old_rule, parsed.rules.get(new_rule), before)
        for new_rule, old_rule in find_overrides(old_rules, new_rules)
    ]
    return {
        "rules": len(plan.insertions),
        "existing": plan.existing_count,
        "names": len(names),
        "matched": summarize_items(list(filter(after.has_name, names.values())), limit),
        "changes": diff_hierarchies(before, after, limit),
        "overrides": summarize_items(overrides, limit),
        "problems": summarize_items([p.format_message(tk._) for p in parsed.problems], limit),
        "missing_parents": summarize_items(_find_missing_parents(parsed, after), limit),
        "available_languages": parsed.available_languages,
        "languages": parsed.selected_languages,
        "batch": None,
    }


def _find_missing_parents(parsed: ParsedRules, hierarchy: Hierarchy) -> list[str]:
    """Return the broader names in `parsed` that neither `hierarchy` nor another rule defines."""
    defined = {fold_text(rule.subject) for rule in parsed.rules if rule.kind == "group"}
    for rule in parsed.rules:
        if rule.kind == "merge" and any(map(hierarchy.has_name, rule.tags)):
            defined.update(map(fold_text, rule.tags))
    parents = {fold_text(r.subject): r.subject for r in parsed.rules if r.kind == "link"}
    return [
        name for key, name in parents.items() if not (key in defined or hierarchy.has_name(key))
    ]


def _format_override(new: Rule, old: Rule, line_number: int | None, hierarchy: Hierarchy) -> str:
    template = (
        tk._("Line {line}: “{new}” overrides “{old}”")
        if line_number
        else tk._("“{new}” overrides “{old}”")
    )
    new_text, old_text = format_rule(new, hierarchy), format_rule(old, hierarchy)
    return template.format(line=line_number, new=new_text, old=old_text)
