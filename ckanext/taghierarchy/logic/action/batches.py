"""Actions that show, cancel and undo batches."""

from ckan import model
from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ...adapters.database import begin_transaction
from ...jobs.batches import process_items
from ...model import batches, state
from ...model.batches import UNPROCESSED_STATES, Batch, Item
from ...model.tasks import Task
from .. import schema
from ..task_status import request_task
from ..types.backlog import BatchDetails, BatchDict, BatchList, DatasetDict, ItemDict
from .base import define_action

#: A batch of up to this many datasets is processed in the request, for up to this many seconds.
MAX_INLINE_COUNT, INLINE_TIME_SLICE = 20, 5
#: Seconds that a cancellation or an undo waits for the dataset that is being saved.
ITEM_LOCK_TIMEOUT = 30


@tk.side_effect_free
@define_action(schema.make_page_schema)
def taghierarchy_batch_list(context: Context, data: DataDict) -> BatchList:
    """List the caller's batches, or all for a sysadmin, the newest first.

    :param limit: 50 by default, 200 at most
    :param offset: the number of batches to skip
    :returns: ``batches`` and ``next_offset``
    """
    user, limit = get_user(context), data["limit"]
    with begin_transaction() as db:
        author_id = None if user.sysadmin else user.id
        rows = batches.list_batches(db, author_id, limit + 1, data["offset"])
    return {
        "batches": list(map(_describe_batch, rows[:limit])),
        "next_offset": data["offset"] + limit if len(rows) > limit else None,
    }


@tk.side_effect_free
@define_action(schema.make_batch_schema)
def taghierarchy_batch_show(context: Context, data: DataDict) -> BatchDetails:
    """Report a batch's progress, and its datasets, the failed ones first.

    :param id: the batch's id
    :param limit: 50 by default, 200 at most
    :param offset: the number of datasets to skip
    :returns: ``operation``, ``state``, ``done``, ``total``, ``counts`` by state, ``problems``, and
        ``items``, each with its ``dataset``, ``state``, ``tags`` and ``error``
    """
    batch = _read_batch(data["id"])
    summary, end = _describe_batch(batch), data["offset"] + data["limit"]
    with begin_transaction() as db:
        items = batches.list_items(db, batch.id, data["limit"], data["offset"])
    return {
        **summary,
        "items": [_describe_item(context, item) for item in items],
        "next_offset": end if end < sum(summary["counts"].values()) else None,
        "problems": request_task(Task.BATCHES) if batch.state == "running" else [],
    }


@define_action(schema.make_batch_schema)
def taghierarchy_batch_cancel(context: Context, data: DataDict) -> BatchDict:
    """Stop a running batch. The changes that it has made stay.

    :param id: the batch's id
    :returns: the batch
    """
    with begin_transaction(ITEM_LOCK_TIMEOUT) as db:
        batches.cancel_batch(db, data["id"])
    return _describe_batch(_read_batch(data["id"]))


@define_action(schema.make_batch_schema)
def taghierarchy_batch_undo(context: Context, data: DataDict) -> BatchDict:
    """Remove the tags that a batch added, as the caller. A running batch stops adding.

    :param id: the batch's id
    :returns: the batch
    """
    with begin_transaction(ITEM_LOCK_TIMEOUT) as db:
        batches.start_undo(db, data["id"], get_user(context).id)
    return start_batch(data["id"])


def start_batch(batch_id: str) -> BatchDict:
    """Process a small batch now, and leave the rest to the worker."""
    batch = _read_batch(batch_id)
    summary = _describe_batch(batch)
    if summary["total"] - summary["done"] <= MAX_INLINE_COUNT:
        process_items(batch, INLINE_TIME_SLICE)
        summary = _describe_batch(_read_batch(batch_id))
    if summary["state"] == "running":
        request_task(Task.BATCHES)
    return summary


def get_user(context: Context) -> model.User:
    if not (user := model.User.get(context.get("user"))):
        raise tk.NotAuthorized(tk._("This action needs a user"))
    return user


def can_access_dataset(context: Context, action: str, package_id: str) -> bool:
    try:
        # A fresh context, since CKAN's auth functions cache the dataset in it.
        return tk.check_access(action, tk.fresh_context(context), {"id": package_id})
    except (tk.NotAuthorized, tk.ObjectNotFound):
        return False


def _read_batch(batch_id: str) -> Batch:
    with begin_transaction() as db:
        batch = batches.read_batch(db, batch_id)
    if not batch:
        raise tk.ObjectNotFound(tk._("Batch not found"))
    return batch


def _describe_batch(batch: Batch) -> BatchDict:
    with begin_transaction() as db:
        counts = batches.count_items(db, batch.id)
    total = sum(counts.values())
    if batch.operation == "undo":
        total = counts.get("applied", 0) + counts.get("undone", 0) + counts.get("undo_failed", 0)
    author = model.User.get(batch.author_id)
    return {
        "id": batch.id,
        "author": author.name if author else "",
        "created": batch.created.isoformat(),
        "operation": batch.operation,
        "state": batch.state,
        "counts": counts,
        "done": total - counts.get(UNPROCESSED_STATES[batch.operation], 0),
        "total": total,
    }


def _describe_item(context: Context, item: Item) -> ItemDict:
    dataset = _describe_dataset(context, item.package_id)
    error = state.restore_error(item.error).format_message(tk._) if item.error else None
    if not dataset:
        # The tags and the cause may quote the dataset.
        error = error and tk._("The dataset has been deleted, or you may not see it.")
    tags = item.tags if dataset else []
    return {"dataset": dataset, "state": item.state, "tags": tags, "error": error}


def _describe_dataset(context: Context, package_id: str) -> DatasetDict | None:
    package = model.Package.get(package_id)
    if not package or not can_access_dataset(context, "package_show", package_id):
        return None
    title = package.title or package.name
    return {"id": package.id, "name": package.name, "title": title, "type": package.type}
