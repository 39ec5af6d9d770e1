"""Batches of tag additions, with one item for each dataset."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.engine import Connection
from sqlalchemy.orm import Session

from .backlog_tables import batch_item_table, batch_table
from .state import ErrorRecord

Operation = Literal["apply", "undo"]
BatchState = Literal["running", "finished", "cancelled"]
ItemState = Literal["pending", "applied", "unchanged", "failed", "undone", "undo_failed"]

#: The state of the items that each operation has yet to process.
UNPROCESSED_STATES: dict[Operation, ItemState] = {"apply": "pending", "undo": "applied"}

_batch, _item = batch_table.c, batch_item_table.c


class Batch(NamedTuple):
    id: str
    #: The user who created the batch, and the one as whom `operation` runs.
    author_id: str
    actor_id: str
    operation: Operation
    state: BatchState
    created: datetime
    #: When the worker last chose it. Running batches take turns in this order.
    scheduled_at: datetime


class Item(NamedTuple):
    batch_id: str
    package_id: str
    state: ItemState
    #: The tags to add. From the state "applied" on, those that were added.
    tags: list[str]
    error: ErrorRecord | None


def create_batch(db: Connection, user_id: str, tags_by_id: Mapping[str, Sequence[str]]) -> str:
    """Insert a running batch that adds `tags_by_id`, which is not empty, and return its id."""
    batch_id = str(uuid.uuid4())
    row = {"id": batch_id, "author_id": user_id, "actor_id": user_id}
    db.execute(batch_table.insert(), row | {"operation": "apply", "state": "running"})
    items = [Item(batch_id, key, "pending", list(tags), None) for key, tags in tags_by_id.items()]
    db.execute(batch_item_table.insert(), [item._asdict() for item in items])
    return batch_id


def read_batch(db: Connection, batch_id: str) -> Batch | None:
    row = db.execute(sa.select(batch_table).where(_batch.id == batch_id)).first()
    return Batch(*row) if row else None


def list_batches(db: Connection, author_id: str | None, limit: int, offset: int) -> list[Batch]:
    """Return the batches of `author_id`, or of all users, the newest first."""
    query = sa.select(batch_table).order_by(_batch.created.desc()).limit(limit).offset(offset)
    if author_id:
        query = query.where(_batch.author_id == author_id)
    return [Batch(*row) for row in db.execute(query)]


def has_running_batch(db: Connection) -> bool:
    return db.execute(sa.select(sa.exists().where(_batch.state == "running"))).scalar_one()


def schedule_next_batch(db: Connection) -> Batch | None:
    """Return the running batch that has waited longest, and move it to the end of the order."""
    query = sa.select(batch_table).where(_batch.state == "running").order_by(_batch.scheduled_at)
    if row := db.execute(query.limit(1)).first():
        _update_batch(db, _batch.id == row.id, scheduled_at=sa.func.now())
    return Batch(*row) if row else None


def cancel_batch(db: Connection, batch_id: str) -> None:
    _update_batch(db, _batch.id == batch_id, _batch.state == "running", state="cancelled")


def start_undo(db: Connection, batch_id: str, user_id: str) -> None:
    """Switch the batch to undoing as `user_id`, and retry the items that an undo failed on."""
    _update_batch(db, _batch.id == batch_id, operation="undo", state="running", actor_id=user_id)
    failed = batch_item_table.update().where(_item.batch_id == batch_id)
    db.execute(failed.where(_item.state == "undo_failed").values(state="applied", error=None))


def finish_batch(db: Connection, batch: Batch) -> None:
    """Mark `batch` as finished, if its operation is still running and has no items left."""
    is_unprocessed = _item.batch_id == batch.id, _item.state == UNPROCESSED_STATES[batch.operation]
    has_items = sa.exists().where(*is_unprocessed)
    _update_batch(db, *_make_running_conditions(batch), ~has_items, state="finished")


def lock_next_item(db: Session, batch: Batch) -> Item | None:
    """Lock and return an unprocessed item, unless `batch` is cancelled or has changed operation.

    The batch's row is locked too, so that a cancellation or an undo waits for the item.
    """
    running = sa.select(_batch.id).where(*_make_running_conditions(batch))
    if not db.execute(running.with_for_update(read=True)).first():
        return None
    query = sa.select(batch_item_table).where(_item.batch_id == batch.id)
    query = query.where(_item.state == UNPROCESSED_STATES[batch.operation])
    row = db.execute(query.order_by(_item.package_id).limit(1).with_for_update()).first()
    return Item(*row) if row else None


def update_item(db: Session, item: Item, **values: Any) -> Item:
    """Return `item` with `values`, and store them unless its stored state has changed."""
    key = _item.batch_id == item.batch_id, _item.package_id == item.package_id
    db.execute(batch_item_table.update().where(*key, _item.state == item.state).values(values))
    return item._replace(**values)


def count_items(db: Connection, batch_id: str) -> dict[ItemState, int]:
    query = sa.select(_item.state, sa.func.count()).where(_item.batch_id == batch_id)
    return dict(map(tuple, db.execute(query.group_by(_item.state))))


def list_items(db: Connection, batch_id: str, limit: int, offset: int) -> list[Item]:
    """Return a page of items: the failed ones first, and the pending ones last."""
    order = _item.error.is_(None), _item.state == "pending", _item.package_id
    query = sa.select(batch_item_table).where(_item.batch_id == batch_id).order_by(*order)
    return [Item(*row) for row in db.execute(query.limit(limit).offset(offset))]


def _make_running_conditions(batch: Batch) -> tuple[Any, ...]:
    return _batch.id == batch.id, _batch.state == "running", _batch.operation == batch.operation


def _update_batch(db: Connection, *conditions: Any, **values: Any) -> None:
    db.execute(batch_table.update().where(*conditions).values(values))
