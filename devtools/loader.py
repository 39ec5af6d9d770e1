"""Load a catalogue as `package_create` would, but far faster.

It writes to PostgreSQL and Solr directly, so no validator or plugin sees the datasets.
"""

import csv
import hashlib
import io
import json
import re
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from typing import Any

import requests
from psycopg2.extensions import cursor as Cursor

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools.storage import Storage

Row = dict[str, Any]

BATCH_SIZE = 1000
INDEXING_THREAD_COUNT = 2
# The width of CKAN's column.
MAX_TAG_LENGTH = 100
UNSTORABLE_CHARACTERS = re.compile("[\x00\ud800-\udfff]")
# In foreign key dependency order.
TABLES = ("group", "tag", "package", "package_tag", "member")
UNSET_COLUMNS = (
    *("author", "author_email", "maintainer", "maintainer_email"),
    *("license_id", "url", "version"),
)


def load_datasets(
    storage: Storage, datasets: Sequence[Dataset], creator_id: str, site_id: str
) -> list[str]:
    """Add public datasets to a site, and return their URL names."""
    names = []
    with storage.transaction() as cursor, ThreadPoolExecutor(INDEXING_THREAD_COUNT) as executor:
        writer = _RowWriter(cursor, creator_id)
        pending = []
        for start in range(0, len(datasets), BATCH_SIZE):
            packages = [
                writer.add_dataset(dataset) for dataset in datasets[start : start + BATCH_SIZE]
            ]
            names += [package["name"] for package in packages]
            documents = [_make_solr_document(package, site_id) for package in packages]
            pending.append(executor.submit(_update_index, storage, documents))
            writer.flush()
            # Waiting for Solr keeps only a few batches in memory.
            if len(pending) > INDEXING_THREAD_COUNT:
                pending.pop(0).result()
        for future in pending:
            future.result()
        cursor.execute("ANALYZE")
    _update_index(storage, {"commit": {}})
    return names


class _NameAllocator:
    """Allocates valid, unique URL names for one table."""

    RESERVED_NAMES = ("new", "edit", "search")

    def __init__(self, used_names: Iterable[str], fallback: str) -> None:
        self._used_names = {*used_names, *self.RESERVED_NAMES}
        self._fallback = fallback
        self._collision_counts: Counter[str] = Counter()

    def allocate(self, text: str) -> str:
        name = stem = _slugify(text) or self._fallback
        while name in self._used_names:
            self._collision_counts[stem] += 1
            name = f"{stem}-{self._collision_counts[stem] + 1}"
        self._used_names.add(name)
        return name


def _slugify(text: str) -> str:
    slug = re.sub(r"[^a-z0-9_-]+", "-", text.lower())[:90].strip("-")
    return slug if len(slug) > 1 else ""


class _RowWriter:
    """Converts datasets to table rows, reusing the tags and groups that exist."""

    def __init__(self, cursor: Cursor, creator_id: str) -> None:
        self._cursor = cursor
        self._creator_id = creator_id
        self._rows: dict[str, list[Row]] = {table: [] for table in TABLES}

        cursor.execute("SELECT name, id FROM tag WHERE vocabulary_id IS NULL")
        self._tag_ids = dict(cursor.fetchall())
        cursor.execute("SELECT name FROM package")
        self._package_names = _NameAllocator((name for (name,) in cursor), "dataset")
        cursor.execute("""SELECT to_jsonb(g) - 'extras', created FROM "group" g""")
        groups = [group | {"created": created.isoformat()} for group, created in cursor]
        self._group_names = _NameAllocator((group["name"] for group in groups), "group")
        self._groups = {(g["type"], g[key]): g for key in ("name", "title") for g in groups}

    def add_dataset(self, dataset: Dataset) -> Row:
        """Queue a dataset's rows, and return its `package_show` dictionary."""
        organization = None
        if dataset.organization:
            organization = self._get_or_create_group(
                "organization", _remove_unstorable(dataset.organization)
            )
        groups = [
            self._get_or_create_group("group", title) for title in _deduplicate(dataset.groups)
        ]
        tags = [
            self._get_or_create_tag(name)
            for name in _deduplicate(tag[:MAX_TAG_LENGTH] for tag in dataset.tags)
        ]
        name, now = self._package_names.allocate(dataset.key or dataset.title), _get_timestamp()
        package = self._queue_row(
            "package",
            name=name,
            title=_remove_unstorable(dataset.title).strip() or name,
            notes=_remove_unstorable(dataset.notes),
            type="dataset",
            state="active",
            private=False,
            owner_org=organization and organization["id"],
            creator_user_id=self._creator_id,
            metadata_created=now,
            metadata_modified=now,
        )
        for tag in tags:
            self._queue_row(
                "package_tag", package_id=package["id"], tag_id=tag["id"], state="active"
            )
        for group in groups:
            self._add_member(group, "package", package["id"], "public")
        if organization:
            self._add_member(organization, "package", package["id"], "organization")
        return _dictize_package(package, organization, groups, tags)

    def flush(self) -> None:
        for table, rows in self._rows.items():
            if rows:
                self._copy_rows(table, rows)
                rows.clear()

    def _get_or_create_tag(self, name: str) -> Row:
        if name not in self._tag_ids:
            self._tag_ids[name] = self._queue_row("tag", name=name)["id"]
        return {"id": self._tag_ids[name], "name": name}

    def _get_or_create_group(self, group_type: str, title: str) -> Row:
        if (group_type, title) not in self._groups:
            self._groups[group_type, title] = group = self._queue_row(
                "group",
                name=self._group_names.allocate(_slugify(title) or group_type),
                title=title,
                type=group_type,
                is_organization=group_type == "organization",
                description="",
                image_url="",
                state="active",
                approval_status="approved",
                created=_get_timestamp(),
            )
            self._add_member(group, "user", self._creator_id, "admin")
        return self._groups[group_type, title]

    def _add_member(self, group: Row, table: str, member_id: str, capacity: str) -> None:
        self._queue_row(
            "member",
            group_id=group["id"],
            table_name=table,
            table_id=member_id,
            capacity=capacity,
            state="active",
        )

    def _queue_row(self, table: str, **columns: Any) -> Row:
        row = {"id": str(uuid.uuid4()), **columns}
        self._rows[table].append(row)
        return row

    def _copy_rows(self, table: str, rows: list[Row]) -> None:
        # CKAN 2.12 keeps extras in a column, which it expects to hold an object.
        self._cursor.execute(f'SELECT * FROM "{table}" LIMIT 0')
        if "extras" in (column.name for column in self._cursor.description or ()):
            rows = [row | {"extras": "{}"} for row in rows]
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(row.values() for row in rows)
        text.seek(0)
        # Python writes None like an empty string.
        options = "FORMAT csv, FORCE_NULL (owner_org)" if table == "package" else "FORMAT csv"
        columns = ", ".join(rows[0])
        self._cursor.copy_expert(f'COPY "{table}" ({columns}) FROM STDIN ({options})', text)


def _dictize_package(
    package: Row, organization: Row | None, groups: list[Row], tags: list[Row]
) -> Row:
    return {
        **package,
        **dict.fromkeys(UNSET_COLUMNS),
        "license_title": None,
        "isopen": False,
        "organization": organization,
        "groups": [
            {key: group[key] for key in ("id", "name", "title", "description")}
            | {"display_name": group["title"] or group["name"], "image_display_url": ""}
            for group in groups
        ],
        "tags": [
            tag | {"display_name": tag["name"], "state": "active", "vocabulary_id": None}
            for tag in tags
        ],
        "num_tags": len(tags),
        "num_resources": 0,
        "extras": [],
        "resources": [],
        "relationships_as_subject": [],
        "relationships_as_object": [],
    }


def _make_solr_document(package: Row, site_id: str) -> Row:
    """Return the document that CKAN's `PackageSearchIndex` sends for a public dataset."""
    stored = json.dumps(package)
    document = package | {
        "index_id": hashlib.md5(f"{package['id']}{site_id}".encode()).hexdigest(),
        "site_id": site_id,
        "entity_type": "package",
        "dataset_type": package["type"],
        "capacity": "public",
        "permission_labels": ["public"],
        "title_string": package["title"],
        "organization": package["organization"] and package["organization"]["name"],
        "groups": [group["name"] for group in package["groups"]],
        "tags": [tag["name"] for tag in package["tags"]],
        "metadata_created": package["metadata_created"] + "Z",
        "metadata_modified": package["metadata_modified"] + "Z",
        "data_dict": stored,
        "validated_data_dict": stored,
    }
    return {field: value for field, value in document.items() if value not in (None, "", [])}


def _update_index(storage: Storage, message: Row | list[Row]) -> None:
    response = requests.post(f"{storage.solr_url}/update", json=message)
    if not response.ok:
        raise RuntimeError(
            f"Solr returned HTTP {response.status_code} for an update: {response.text}"
        )


def _remove_unstorable(text: str) -> str:
    return UNSTORABLE_CHARACTERS.sub("", text)


def _deduplicate(texts: Iterable[str]) -> list[str]:
    return sorted(set(map(_remove_unstorable, texts)) - {""})


def _get_timestamp() -> str:
    return datetime.now(timezone.utc).replace(tzinfo=None).isoformat()
