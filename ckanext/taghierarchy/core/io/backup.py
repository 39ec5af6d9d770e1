"""Backups: the rules with their authors, creation times and batches, as JSON."""

import json
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

from ..errors import InputError
from ..hierarchy.rules import UNSTORABLE_CHARACTER, Rule
from ..messages import N_
from ..text.normalizer import collapse_whitespace
from .files import check_rule_count

BACKUP_FORMAT = "taghierarchy-rules"
BACKUP_VERSION = 1
BACKUP_EXTENSION = ".json"
#: Of an author or a batch name. It keeps a batch name within PostgreSQL's index entry size.
MAX_METADATA_LENGTH = 250
#: Years that can be stored and displayed in any time zone.
VALID_YEARS = range(1970, 9999)


class RuleRecord(NamedTuple):
    """A rule and its provenance."""

    rule: Rule
    author: str = ""
    #: Time zone aware. None stands for the time at which the record is stored.
    created: datetime | None = None
    #: The name of the import that added the rule.
    batch: str | None = None


def write_backup(records: Sequence[RuleRecord]) -> str:
    """Serialize `records`, which are in order of increasing precedence."""
    entries = [
        {
            **rule._asdict(),
            "author": author,
            "created": created and created.isoformat(),
            "batch": batch,
        }
        for rule, author, created, batch in records
    ]
    document = {"format": BACKUP_FORMAT, "version": BACKUP_VERSION, "rules": entries}
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def read_backup(text: str) -> list[RuleRecord]:
    """Parse a backup. One invalid entry refuses all, since a rule can override an earlier one."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        message = N_("The file is not valid JSON. Check line {line}.")
        raise InputError(message, line=getattr(error, "lineno", 1)) from error
    match document:
        case {"format": name, "version": version, "rules": list(entries)} if name == BACKUP_FORMAT:
            if version != BACKUP_VERSION:
                raise InputError(N_("The backup was written by a newer version of the plugin"))
            check_rule_count(len(entries))
            return [_parse_entry(entry, number) for number, entry in enumerate(entries, 1)]
    raise InputError(
        N_(
            "The file is not a backup of rules."
            " Import a hierarchy as CSV, or as SKOS in Turtle or RDF/XML."
        )
    )


def _parse_entry(entry: Any, number: int) -> RuleRecord:
    fields = {}
    for name, parse in _FIELD_PARSERS.items():
        try:
            fields[name] = parse(entry.get(name) if isinstance(entry, dict) else None)
        except (ValueError, OverflowError) as error:
            message = N_("Rule {number} of the backup has no valid “{field}”")
            raise InputError(message, number=number, field=name) from error
    rule = Rule(*(fields.pop(name) for name in Rule._fields))
    rule.validate()
    return RuleRecord(rule, **fields)


def _parse_text(value: Any) -> str:
    if not isinstance(value, str) or UNSTORABLE_CHARACTER.search(value):
        raise ValueError("expected a string that PostgreSQL can store")
    return value


def _parse_metadata(value: Any) -> str:
    if len(_parse_text(value)) > MAX_METADATA_LENGTH:
        raise ValueError(f"expected at most {MAX_METADATA_LENGTH} characters")
    return value


def _parse_batch(value: Any) -> str | None:
    return None if value in (None, "") else collapse_whitespace(_parse_metadata(value))


def _parse_time(value: Any) -> datetime | None:
    """Parse an ISO 8601 time, which is in UTC unless it has an offset."""
    if value is None:
        return None
    # Python 3.10 does not parse the suffix Z.
    time = datetime.fromisoformat(_parse_text(value).replace("Z", "+00:00"))
    if time.year not in VALID_YEARS:
        raise ValueError(f"the year {time.year} is out of range")
    return time.replace(tzinfo=time.tzinfo or timezone.utc).astimezone(timezone.utc)


_FIELD_PARSERS: dict[str, Any] = {
    **dict.fromkeys(Rule._fields, _parse_text),
    "author": _parse_metadata,
    "created": _parse_time,
    "batch": _parse_batch,
}
