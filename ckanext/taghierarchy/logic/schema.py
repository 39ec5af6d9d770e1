"""The schemas of the actions' parameters."""

from typing import Any

from ckan.logic.schema import validator_args
from ckan.plugins import toolkit as tk
from ckan.types import Schema, Validator

from ..core.editing.planner import OPERATIONS
from ..core.hierarchy.rules import RULE_KINDS
from ..core.io.files import ENCODINGS
from ..core.io.readers.results import AUTO_LANGUAGE
from ..core.io.writers import FORMATS
from ..core.suggest import MAX_TAGS, MAX_TEXT_LENGTH

MAX_NAME_LENGTH = 1000
MAX_LIMIT = 200
#: Each skipped match is checked for visibility.
MAX_SEARCH_OFFSET = 1000
_MAX_INTEGER = 2**31 - 1


def _make_text_validator(max_length: int = MAX_NAME_LENGTH) -> Validator:
    def validate_text(value: Any) -> str:
        if not isinstance(value, str) or "\0" in value:
            raise tk.Invalid(tk._("Must be text"))
        if len(value) > max_length:
            raise tk.Invalid(tk._("Must have {limit} characters at most").format(limit=max_length))
        # JSON can carry a lone surrogate, which UTF-8 cannot encode.
        return value.encode(errors="replace").decode()

    return validate_text


def _parse_tags(value: Any) -> list[str]:
    """Accept a list of names, or the comma-separated string of the form's field."""
    tags = value.split(",") if isinstance(value, str) else value
    if not isinstance(tags, list):
        raise tk.Invalid(tk._("Must be a list of tag names"))
    if len(tags) > MAX_TAGS:
        raise tk.Invalid(tk._("Must have {limit} tags at most").format(limit=MAX_TAGS))
    return [tag for tag in map(_make_text_validator(), tags) if tag.strip()]


def _make_integer_validators(default: int | None, max_value: int = _MAX_INTEGER) -> list[Validator]:
    # One validator, since CKAN runs the next one even if the previous one failed.
    def validate_integer(value: Any) -> int:
        digits = str(value).strip()
        if not digits.isdecimal():
            raise tk.Invalid(tk._("Must be a natural number"))
        if len(digits) > len(str(_MAX_INTEGER)) or int(digits) > max_value:
            raise tk.Invalid(tk._("Must be {limit} at most").format(limit=max_value))
        return int(digits)

    if default is None:
        return [tk.get_validator("ignore_missing"), validate_integer]
    return [tk.get_validator("default")(default), validate_integer]


def _make_optional_text_validators(max_length: int = MAX_NAME_LENGTH) -> list[Validator]:
    return [tk.get_validator("default")(""), _make_text_validator(max_length)]


def _make_pagination_schema(limit: int = 50) -> Schema:
    return {
        "limit": _make_integer_validators(limit, MAX_LIMIT),
        "offset": _make_integer_validators(0),
    }


def make_top_concepts_schema() -> Schema:
    return {"theme": _make_optional_text_validators(), **_make_pagination_schema()}


@validator_args
def make_concept_show_schema(not_empty: Validator, boolean_validator: Validator) -> Schema:
    return {
        "name": [not_empty, _make_text_validator()],
        "include_datasets": [boolean_validator],
        **_make_pagination_schema(),
    }


def make_concept_search_schema() -> Schema:
    return {
        "q": _make_optional_text_validators(),
        "limit": _make_integer_validators(30, MAX_LIMIT),
        "offset": _make_integer_validators(0, MAX_SEARCH_OFFSET),
    }


def make_theme_list_schema() -> Schema:
    return {"limit": _make_integer_validators(6, 20)}


@validator_args
def make_tag_places_schema(default: Validator) -> Schema:
    return {"tags": [default(""), _parse_tags]}


@validator_args
def make_export_schema(default: Validator, one_of: Validator) -> Schema:
    return {"format": [default("json"), _make_text_validator(), one_of(list(FORMATS))]}


@validator_args
def make_suggest_schema(ignore_missing: Validator) -> Schema:
    return {
        "tags": [ignore_missing, _parse_tags],
        "title": [ignore_missing, _make_text_validator(MAX_TEXT_LENGTH)],
        "notes": [ignore_missing, _make_text_validator(MAX_TEXT_LENGTH)],
        "owner_org": [ignore_missing, _make_text_validator()],
        **{name: _make_optional_text_validators() for name in ("id", "type", "focus")},
        "limit": _make_integer_validators(8, 50),
        "offset": _make_integer_validators(0),
    }


def make_tag_autocomplete_schema() -> Schema:
    return {
        "q": _make_optional_text_validators(),
        "type": _make_optional_text_validators(),
        "limit": _make_integer_validators(10, 50),
    }


def make_review_list_schema() -> Schema:
    return _make_pagination_schema()


def make_rule_list_schema() -> Schema:
    return {
        "q": _make_optional_text_validators(),
        "batch": _make_optional_text_validators(),
        **_make_pagination_schema(),
    }


@validator_args
def make_rule_create_schema(
    not_empty: Validator, one_of: Validator, boolean_validator: Validator
) -> Schema:
    return {
        "kind": [not_empty, _make_text_validator(), one_of(list(RULE_KINDS))],
        "subject": [not_empty, _make_text_validator()],
        "object": _make_optional_text_validators(),
        "preview": [boolean_validator],
    }


def make_rule_delete_schema() -> Schema:
    return {"id": _make_integer_validators(None), "batch": _make_optional_text_validators()}


@validator_args
def make_rule_import_schema(
    ignore_missing: Validator, default: Validator, one_of: Validator, boolean_validator: Validator
) -> Schema:
    return {
        "upload": [ignore_missing],
        "content": [ignore_missing, _make_text_validator(_MAX_INTEGER)],
        "filename": _make_optional_text_validators(200),
        "encoding": [default("utf-8"), _make_text_validator(), one_of(list(ENCODINGS))],
        "language": [default(AUTO_LANGUAGE), _make_text_validator()],
        "preview": [boolean_validator],
        "all_examples": [boolean_validator],
        "create_parents": [boolean_validator],
    }


def make_page_schema() -> Schema:
    return _make_pagination_schema()


def make_backlog_list_schema() -> Schema:
    return {
        "organization": _make_optional_text_validators(),
        "tag": _make_optional_text_validators(),
        **_make_pagination_schema(20),
    }


def _parse_tags_by_dataset(value: Any) -> dict[str, list[str]]:
    if not isinstance(value, dict):
        raise tk.Invalid(tk._("Must be an object of dataset ids to lists of tags"))
    if len(value) > MAX_LIMIT:
        raise tk.Invalid(tk._("Must have {limit} datasets at most").format(limit=MAX_LIMIT))
    validate_name = _make_text_validator()
    return {validate_name(key): [*dict.fromkeys(_parse_tags(tags))] for key, tags in value.items()}


@validator_args
def make_backlog_apply_schema(ignore_missing: Validator, boolean_validator: Validator) -> Schema:
    return {
        **make_backlog_list_schema(),
        "datasets": [ignore_missing, _parse_tags_by_dataset],
        "all": [boolean_validator],
        "dry_run": [boolean_validator],
    }


@validator_args
def make_batch_schema(not_empty: Validator) -> Schema:
    return {"id": [not_empty, _make_text_validator()], **_make_pagination_schema()}


@validator_args
def make_term_list_schema(default: Validator, one_of: Validator) -> Schema:
    states = ["proposed", "approved", "rejected"]
    return {
        "state": [default("proposed"), _make_text_validator(), one_of(states)],
        "q": _make_optional_text_validators(),
        **_make_pagination_schema(),
    }


@validator_args
def make_term_update_schema(
    not_empty: Validator, one_of: Validator, ignore_missing: Validator, boolean_validator: Validator
) -> Schema:
    return {
        "state": [not_empty, _make_text_validator(), one_of(["approved", "rejected"])],
        "names": [ignore_missing, _parse_tags],
        "all": [boolean_validator],
        "q": _make_optional_text_validators(),
    }


def _parse_names(value: Any) -> list[str]:
    """Accept a list of names, or one name, which may contain commas."""
    return _parse_tags([value] if isinstance(value, str) else value)


@validator_args
def make_edit_schema(
    not_empty: Validator, one_of: Validator, default: Validator, boolean_validator: Validator
) -> Schema:
    return {
        "operation": [not_empty, _make_text_validator(), one_of(list(OPERATIONS))],
        "concepts": [default(""), _parse_names],
        "target": _make_optional_text_validators(),
        "include_related": [boolean_validator],
    }


@validator_args
def make_tree_list_schema(boolean_validator: Validator) -> Schema:
    return {
        "parent": _make_optional_text_validators(),
        "q": _make_optional_text_validators(),
        "unplaced": [boolean_validator],
        **_make_pagination_schema(),
    }
