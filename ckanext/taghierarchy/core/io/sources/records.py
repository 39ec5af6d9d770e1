"""Datasets from JSON records: CKAN packages, DCAT-US, DCAT-AP and Frictionless data packages."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import regex

from ...corpus.dataset import NON_DATA_TYPES, TRANSLATED_FIELDS, Dataset, join_translations
from ...errors import InputError
from .documents import Document

_KEYWORD_FIELDS = ("tags", "keyword", "keywords")
_DATASET_FIELDS = {"name", "title", "notes", "description", *_KEYWORD_FIELDS}
#: The keys under which an object has its name, in order of preference.
_NAME_KEYS = ("name", "prefLabel", "@value", "@id")
_JSON_LD_PREFIXES = ("dcat:", "dct:", "dcterms:", "dc:", "foaf:", "skos:")
_LANGUAGE_CODE = regex.compile(r"[a-z]{2,3}(?:[-_]\w+)*")


class Record(NamedTuple):
    #: The file or URL and the position in it, for error messages.
    location: str
    fields: dict[str, Any]


def get_search_count(document: Document) -> int:
    """Return the total that a package_search reply states, or 0 for any other `document`."""
    match _unwrap_api_reply(document):
        case {"count": int(count), "results": list()}:
            return count
    return 0


def extract_records(document: Document) -> Iterator[Record]:
    """Yield the records in `document`: an API reply, a catalogue, an array or a single record."""
    value = _remove_key_prefixes(_unwrap_api_reply(document))
    match value:
        case {"results": list(items)} | {"dataset": list(items)} | list(items):
            pass
        case {"@graph": list(nodes)}:
            items = [node for node in nodes if _is_dataset_node(node)]
        case {"dataset": dict(item)} if not _is_dataset_node(value) and "@type" in value:
            items = [item]
        case _:
            yield _make_record(document.location, value)
            return
    for number, item in enumerate(items, 1):
        yield _make_record(f"{document.location}, dataset {number}", _remove_key_prefixes(item))


def is_public_dataset(record: Record) -> bool:
    """Return whether `record` is public, active, and of a package type that describes data."""
    return (
        str(record.fields.get("private")).lower() != "true"
        and (record.fields.get("state") or "active") == "active"
        and record.fields.get("type") not in NON_DATA_TYPES
    )


def parse_dataset(record: Record) -> Dataset:
    """Convert `record`, or raise an `InputError` that names its location."""
    fields = record.fields
    try:
        texts = {
            "notes": fields.get("description"),
            **_parse_extras(fields.get("extras")),
            **fields,
        }
        title, notes = (_parse_text(texts, *names) for names in TRANSLATED_FIELDS.items())
        publishers = _parse_names(fields.get("organization") or fields.get("publisher"))
        keyword_values = filter(None, map(fields.get, _KEYWORD_FIELDS))
        return Dataset(
            key=str(fields.get("name") or fields.get("id") or fields.get("identifier") or ""),
            title=title,
            notes=notes,
            tags=tuple([tag for value in keyword_values for tag in _parse_keywords(value)]),
            organization=publishers[0] if publishers else "",
            groups=_parse_groups(fields.get("groups") or fields.get("theme")),
        )
    except (TypeError, RecursionError) as error:
        raise InputError(f"{record.location}: a field has an unexpected shape ({error})") from error


def _unwrap_api_reply(document: Document) -> Any:
    match document.value:
        case {"success": False}:
            cause = document.value.get("error")
            raise InputError(f"{document.location}: an API error, not datasets: {cause}")
        case {"result": result}:
            return result
    return document.value


def _make_record(location: str, value: Any) -> Record:
    if not isinstance(value, dict) or _DATASET_FIELDS.isdisjoint(value):
        raise InputError(f"{location}: not a dataset (expected an object with a title or tags)")
    if "is_organization" in value:
        raise InputError(
            f"{location}: an organization or group, not a dataset. Export its datasets with"
            " package_search or `ckanapi dump datasets`."
        )
    return Record(location, value)


def _is_dataset_node(node: Any) -> bool:
    """Return whether the JSON-LD `node` has the type dcat:Dataset, with or without a prefix."""
    types = node.get("@type") if isinstance(node, dict) else None
    names = types if isinstance(types, list) else [types]
    return any(str(name).endswith("Dataset") for name in names)


def _remove_key_prefixes(value: Any) -> Any:
    """Rename the JSON-LD keys of an object, such as `dct:title` to `title`."""
    if not isinstance(value, dict) or ":" not in "".join(value):
        return value
    return {
        key.partition(":")[2] if key.startswith(_JSON_LD_PREFIXES) else key: item
        for key, item in value.items()
    }


def _parse_extras(extras: Any) -> dict[str, Any]:
    """Convert `extras`, a list of keys and values or, in early CKAN versions, an object."""
    if not extras or isinstance(extras, dict):
        return extras or {}
    if not all(isinstance(extra, dict) and "key" in extra for extra in extras):
        raise TypeError(f"expected keys and values in extras, found {extras!r:.60}")
    return {extra["key"]: extra.get("value") for extra in extras}


def _parse_text(fields: dict[str, Any], name: str, translated_name: str) -> str:
    match fields.get(name):
        case list() | {"@value": _} as literals:
            return "\n".join(_parse_names(literals))
        case dict(translations):
            return join_translations("", translations)
        case text:
            return join_translations("" if text is None else str(text), fields.get(translated_name))


def _parse_groups(value: Any) -> tuple[str, ...]:
    """Return the title of each group in `value`, or else its name. Topics are named after them."""
    groups = value if isinstance(value, list) else [value]
    titled = [
        group | {"name": group["title"]}
        if isinstance(group, dict) and isinstance(group.get("title"), str) and group["title"]
        else group
        for group in groups
    ]
    return tuple(_parse_names(titled))


def _parse_keywords(value: Any) -> list[str]:
    """Return the tags in `value`. A bare string is split at commas; a list's items never are."""
    if isinstance(value, str):
        return list(filter(None, map(str.strip, value.split(","))))
    if _is_language_map(value):
        return [tag for keywords in value.values() for tag in _parse_keywords(keywords)]
    return _parse_names(value)


def _parse_names(value: Any) -> list[str]:
    """Return the names in `value`: a string, an object, a language map, or a list of these."""
    match value:
        # The usual shape comes first, since a large dump has millions of them.
        case {"name": str(name)} if len(value) == 1:
            return [name]
        case None | {"vocabulary_id": str()} | {"state": "deleted"}:
            return []
        case str() | int() | float():
            return [str(value)]
        case {"name": name}:
            return _parse_names(name)
        case list():
            return [name for item in value for name in _parse_names(item)]
    fields = _remove_key_prefixes(value)
    if key := next((key for key in _NAME_KEYS if key in fields), None):
        return _parse_names(fields[key])
    if _is_language_map(value):
        return _parse_names(list(value.values()))
    raise TypeError(f"expected a name, found {value!r:.60}")


def _is_language_map(value: Any) -> bool:
    return isinstance(value, dict) and all(map(_LANGUAGE_CODE.fullmatch, value))
