"""Processing batches. An item's outcome commits in the same transaction as its dataset."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from functools import cache
from itertools import filterfalse

from ckan import model

from ..adapters import dataset_updates
from ..adapters.database import begin_transaction
from ..adapters.dataset_updates import LockedDataset
from ..core.errors import InputError
from ..core.messages import N_
from ..core.text.normalizer import fold_text
from ..model import backlog, batches, state
from ..model.batches import Batch, Item
from ..model.tasks import Task
from . import schedule
from .tasks import enqueue_task_if_due, lock_task

log = logging.getLogger(__name__)

#: A job starts no further item after this many seconds, so that other jobs can run.
TIME_SLICE = 10
#: Each job postpones builds by this long, so that a batch causes one build, at its end.
BUILD_POSTPONEMENT = timedelta(minutes=1)


def process_batches() -> None:
    """Process one running batch for one time slice.

    The next job is enqueued first, so that it resumes the batch if this worker is killed.
    """
    with lock_task(Task.BATCHES):
        with begin_transaction(lock_timeout=0) as db:
            batch = batches.schedule_next_batch(db)
        if batch:
            enqueue_task_if_due(Task.BATCHES, even_if_running=True)
            process_time_slice(batch)


def process_time_slice(batch: Batch) -> None:
    """Process `batch` for `TIME_SLICE` seconds, in a process that serves no requests."""
    _postpone_builds()
    with dataset_updates.defer_solr_commits():
        process_items(batch, TIME_SLICE)
    _resume_builds()


def process_items(batch: Batch, seconds: float) -> None:
    """Process items of `batch` until none is left or `seconds` have passed, and at least one."""
    deadline, processor = time.monotonic() + seconds, _ItemProcessor(batch)
    while processor.process_next_item() and time.monotonic() < deadline:
        pass
    with begin_transaction(lock_timeout=0) as db:
        batches.finish_batch(db, batch)


class _ItemProcessor:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._is_undo = batch, batch.operation == "undo"
        self._get_validator: Callable[[str], Callable[[str], bool]] = cache(
            dataset_updates.make_tag_validator
        )

    def process_next_item(self) -> bool:
        """Return False if there is no item to process."""
        if item := batches.lock_next_item(model.Session(), self._batch):
            try:
                self._process_item(item)
            except Exception as error:
                model.Session.rollback()
                self._record_failure(item, error)
        model.Session.commit()
        return item is not None

    def _process_item(self, item: Item) -> None:
        dataset, db = LockedDataset(item.package_id, self._batch.actor_id), model.Session()
        if self._is_undo:
            item = batches.update_item(db, item, state="undone")
            tags = [tag for tag in dataset.tags if tag not in item.tags]
        else:
            present = set(map(fold_text, dataset.tags))
            added = [tag for tag in item.tags if fold_text(tag) not in present]
            item = batches.update_item(
                db, item, state="applied" if added else "unchanged", tags=added
            )
            tags = [*dataset.tags, *added]
            backlog.delete_entry(db, item.package_id)
        if tags != dataset.tags:
            self._check_tags(dataset.type, tags)
            dataset.update_tags(tags)
            self._verify_outcome(item, dataset.tags)

    def _check_tags(self, dataset_type: str, tags: list[str]) -> None:
        for tag in filterfalse(self._get_validator(dataset_type), tags):
            message = N_("The site's validators would refuse or rewrite the tag “{tag}”.")
            raise InputError(message, tag=tag)

    def _verify_outcome(self, item: Item, previous_tags: list[str]) -> None:
        """Correct the committed `item` if the update did not store all of its tags."""
        changed = set(dataset_updates.read_free_tags(item.package_id)) ^ set(previous_tags)
        if changed.isdisjoint(item.tags):
            message = N_("The dataset's schema or another plugin discarded the change.")
            self._record_failure(item, InputError(message))
        elif not self._is_undo and not changed.issuperset(item.tags):
            batches.update_item(model.Session(), item, tags=[t for t in item.tags if t in changed])

    def _record_failure(self, item: Item, error: Exception) -> None:
        cause = dataset_updates.describe_update_error(error)
        if not isinstance(cause, InputError):
            log.exception("Batch %s failed on dataset %s", item.batch_id, item.package_id)
            cause = InputError(N_("Unexpected {name}. See the log."), name=type(error).__name__)
        record = state.make_error_record(cause, datetime.now(timezone.utc), 1)
        item_state = "undo_failed" if self._is_undo else "failed"
        batches.update_item(model.Session(), item, state=item_state, error=record)


def _postpone_builds() -> None:
    with begin_transaction(lock_timeout=0) as db:
        current = state.read_state(db, for_update=True)
        not_before = max(current.not_before or current.now, current.now + BUILD_POSTPONEMENT)
        state.update_state(db, not_before=not_before)


def _resume_builds() -> None:
    """End the postponement once no batch is running. A retry delay is kept."""
    with begin_transaction(lock_timeout=0) as db:
        current = state.read_state(db, for_update=True)
        if batches.has_running_batch(db) or current.error:
            return
        state.update_state(db, not_before=current.now)
    schedule.try_enqueue_build()
