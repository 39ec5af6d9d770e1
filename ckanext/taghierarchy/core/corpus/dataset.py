"""The fields of a dataset that the plugin learns from."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

#: Package types that CKAN stores as datasets but that describe no data.
NON_DATA_TYPES = ("harvest", "showcase")
#: For each text field, the field in which multilingual sites keep its translations.
TRANSLATED_FIELDS = {"title": "title_translated", "notes": "notes_translated"}


@dataclass(frozen=True, slots=True)
class Dataset:
    #: The id on a site, or the name in a dump.
    key: str = ""
    title: str = ""
    notes: str = ""
    tags: tuple[str, ...] = ()
    organization: str = ""
    groups: tuple[str, ...] = ()


def join_translations(text: str | None, translations: Any) -> str:
    """Join `text` and its `translations`, a mapping or its JSON, with one line for each."""
    if isinstance(translations, str):
        try:
            translations = json.loads(translations)
        except (ValueError, RecursionError):
            translations = None
    if not isinstance(translations, Mapping):
        return text or ""
    others = {other for other in translations.values() if isinstance(other, str)} - {text}
    return "\n".join(filter(None, [text, *sorted(others)]))


def canonicalize_datasets(datasets: Iterable[Dataset]) -> list[Dataset]:
    """Sort datasets, tags and groups by content, so that no result depends on the input order."""
    normalized = (
        Dataset(
            dataset.key,
            dataset.title,
            dataset.notes,
            tuple(sorted({tag for tag in dataset.tags if tag.strip()})),
            dataset.organization,
            tuple(sorted(set(dataset.groups))),
        )
        for dataset in datasets
    )
    return sorted(normalized, key=_get_sort_key)


def compute_fingerprint(datasets: Iterable[Dataset]) -> str:
    """Return a digest of all the fields that a build reads."""
    digest = hashlib.sha256()
    for dataset in canonicalize_datasets(datasets):
        digest.update(ascii(_get_sort_key(dataset)).encode())
    return digest.hexdigest()


def _get_sort_key(d: Dataset) -> tuple[Any, ...]:
    return d.title, d.notes, d.tags, d.organization, d.groups, d.key
