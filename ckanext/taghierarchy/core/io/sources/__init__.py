"""Datasets from a dump file, from a catalogue's URL, or from a CKAN portal's API."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...corpus.dataset import Dataset
from ...errors import InputError
from ...progress import ProgressCallback, ignore_progress
from .documents import Document, iter_file_documents
from .records import Record, extract_records, get_search_count, is_public_dataset, parse_dataset


def read_source(source: str, progress: ProgressCallback = ignore_progress) -> list[Dataset]:
    """Return the public, active datasets of `source`, a file's path or a URL."""
    records = iter_records(source, progress)
    return [parse_dataset(record) for record in records if is_public_dataset(record)]


def iter_records(source: str, progress: ProgressCallback = ignore_progress) -> Iterator[Record]:
    """Yield each distinct record of `source`, whatever its state."""
    if source.lower().startswith(("http://", "https://")):
        # Imported here, since importing requests would slow every command's start.
        from .portal import iter_url_documents

        documents = iter_url_documents(source, progress)
    else:
        documents = iter_file_documents(Path(source))
    return _iter_distinct_records(documents, source)


def read_drafts(path: Path) -> list[Dataset]:
    """Return every record of the file at `path` in order, whatever its state."""
    documents = iter_file_documents(path)
    return [parse_dataset(record) for document in documents for record in extract_records(document)]


def _iter_distinct_records(documents: Iterable[Document], source: str) -> Iterator[Record]:
    """Skip the records that overlapping pages repeat, and refuse an empty or partial `source`."""
    seen_keys: set[tuple[str, str]] = set()
    record_count = expected_count = 0
    for document in documents:
        expected_count = get_search_count(document) or expected_count
        for record in extract_records(document):
            if record_id := record.fields.get("id"):
                if (key := (str(record_id), str(record.fields.get("name")))) in seen_keys:
                    continue
                seen_keys.add(key)
            record_count += 1
            yield record
    if record_count < expected_count:
        raise InputError(
            f"{source} is a package_search reply with only {record_count:,} of its"
            f" {expected_count:,} datasets. Append the other pages, one reply a line, or give the"
            " portal's URL instead."
        )
    if not record_count:
        raise InputError(f"{source} is empty: it has no dataset. Check the export that made it.")
