"""The scan: find the datasets that need tags, and store proposals for them."""

import time
from collections.abc import Callable
from functools import cache

from .. import snapshot
from ..adapters import editable_datasets
from ..adapters.database import begin_transaction
from ..adapters.dataset_updates import make_tag_validator
from ..adapters.editable_datasets import DatasetRecord
from ..core.autotag.coverage import Coverage
from ..core.autotag.proposals import Proposal, TagProposer
from ..core.errors import InputError
from ..core.messages import N_
from ..model import backlog, tasks
from ..model.tasks import Checkpoint, Task
from ..snapshot.vocabulary import get_vocabulary
from .tasks import enqueue_task_if_due, finish_task, run_task

#: A job starts no further chunk after this many seconds, so that other jobs can run.
TIME_SLICE = 15
#: Datasets read, and entries stored, at a time.
CHUNK_SIZE = 1000


def scan_datasets() -> None:
    """Continue the scan for one time slice, and enqueue a job for the rest."""
    if scan_time_slice():
        enqueue_task_if_due(Task.SCAN)


def scan_time_slice() -> bool:
    """Start or continue a scan that is due. Return whether it is unfinished."""
    with run_task(Task.SCAN) as version:
        if version is None:
            return False
        scanner = _Scanner(snapshot.get_snapshot())
        checkpoint: Checkpoint | None = _read_checkpoint(version)
        deadline = time.monotonic() + TIME_SLICE
        while checkpoint:
            checkpoint = scanner.scan_chunk(checkpoint)
            if time.monotonic() >= deadline:
                break
        return checkpoint is not None


def _read_checkpoint(version: str) -> Checkpoint:
    with begin_transaction(lock_timeout=0) as db:
        if checkpoint := tasks.read_task(db, Task.SCAN).checkpoint:
            return checkpoint
        total = sum(editable_datasets.count_by_organization(db).values())
    return Checkpoint(version=version, last_id="", done=0, total=total)


class _Scanner:
    def __init__(self, current: snapshot.Snapshot) -> None:
        if not (current.version and (suggester := current.stored.suggester)):
            raise InputError(N_("The current build has no suggestion model. Rebuild it."))
        self._revision = current.version.revision
        self._coverage = Coverage(current.hierarchy)
        self._proposer = TagProposer(current.hierarchy, suggester, get_vocabulary(current).matcher)
        self._get_validator: Callable[[str], Callable[[str], bool]] = cache(make_tag_validator)

    def scan_chunk(self, checkpoint: Checkpoint) -> Checkpoint | None:
        """Update the next entries. Return the new checkpoint, or None at the end."""
        with begin_transaction(lock_timeout=0) as db:
            records = editable_datasets.read_records(db, checkpoint["last_id"], CHUNK_SIZE)
            uncovered = {
                r.dataset.key: r for r in records if not self._coverage.is_covered(r.dataset.tags)
            }
            stored = backlog.read_current_versions(db, self._revision, list(uncovered))
        entries = [
            (record, self._propose_tags(record))
            for key, record in uncovered.items()
            if stored.get(key) != record.version
        ]
        last_id = records[-1].dataset.key if records else None
        with begin_transaction(lock_timeout=0) as db:
            backlog.store_entries(db, self._revision, entries)
            backlog.delete_other_entries(db, checkpoint["last_id"], last_id, list(uncovered))
            if last_id is None:
                finish_task(db, Task.SCAN, checkpoint["version"])
                return None
            checkpoint = {
                **checkpoint,
                "last_id": last_id,
                "done": checkpoint["done"] + len(records),
            }
            tasks.update_task(db, Task.SCAN, checkpoint=checkpoint, error=None)
        return checkpoint

    def _propose_tags(self, record: DatasetRecord) -> list[Proposal]:
        if record.is_harvested:
            return []
        return self._proposer.propose_tags(record.dataset, self._get_validator(record.type))
