"""`ckan taghierarchy backlog`, which does its work in the command's process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..adapters.database import begin_transaction
from ..core.errors import InputError
from ..jobs.batches import process_time_slice
from ..jobs.scan import scan_time_slice
from ..jobs.tasks import lock_task, read_input_version
from ..logic.schema import MAX_LIMIT
from ..logic.types.backlog import BatchDict
from ..model import batches
from ..model.tasks import Task
from .base import call_action

_organization_option = click.option("--organization", default="", help="An id or name.")
_tag_option = click.option("--tag", default="", help="Only datasets for which this is proposed.")
_user_option = click.option("--user", help="The user to act as, instead of the site user.")


@click.group()
def backlog() -> None:
    """Tag the datasets that have no tags or reach no topic."""


@backlog.command("list")
@_organization_option
@_tag_option
def list_datasets(**filters: str) -> None:
    """Print each dataset's name, preselected tags and other proposed tags, tab-separated."""
    _run_scan()
    for dataset in _iter_pages("backlog_list", "datasets", **filters):
        columns = (
            ", ".join(p["tag"] for p in dataset["proposals"] if p["preselected"] == is_preselected)
            for is_preselected in (True, False)
        )
        click.echo("\t".join([dataset["name"], *columns]))


@backlog.command("coverage")
def show_coverage() -> None:
    """Print each organization's name, datasets, datasets that need tags, and coverage."""
    _run_scan()
    for row in _iter_pages("backlog_coverage", "organizations"):
        name = row["organization"]["name"] if row["organization"] else "-"
        click.echo(f"{name}\t{row['datasets']}\t{row['need_tags']}\t{row['coverage']:.0%}")


@backlog.command("apply")
@_organization_option
@_tag_option
@_user_option
@click.option("--dry-run", is_flag=True, help="Only print what would be added.")
def apply_tags(user: str | None, dry_run: bool, **filters: str) -> None:
    """Add the preselected tags, in a batch that can be undone."""
    _run_scan()
    result = call_action("taghierarchy_backlog_apply", user, all=True, dry_run=dry_run, **filters)
    if result["batch"]:
        _run_batch(result["batch"]["id"])
        return
    for dataset in _iter_pages("backlog_list", "datasets", user, **filters) if dry_run else ():
        if tags := [
            proposal["tag"] for proposal in dataset["proposals"] if proposal["preselected"]
        ]:
            click.echo(f"{dataset['name']}\t{', '.join(tags)}")
    click.echo(f"{'Would tag' if dry_run else 'Tagged'} {result['count']:,} datasets", err=True)


@backlog.command("batches")
def list_batches() -> None:
    """Print the batches, the newest first."""
    for batch in _iter_pages("batch_list", "batches"):
        click.echo(_format_batch(batch))


@backlog.command("cancel")
@click.argument("batch_id")
def cancel_batch(batch_id: str) -> None:
    """Stop a running batch."""
    click.echo(_format_batch(call_action("taghierarchy_batch_cancel", id=batch_id)))


@backlog.command("undo")
@click.argument("batch_id")
@_user_option
def undo_batch(batch_id: str, user: str | None) -> None:
    """Remove the tags that a batch added."""
    call_action("taghierarchy_batch_undo", user, id=batch_id)
    _run_batch(batch_id)


@backlog.command("terms")
@click.option(
    "--state", type=click.Choice(["proposed", "approved", "rejected"]), default="proposed"
)
def list_terms(state: str) -> None:
    """Print each term of the vocabulary, its number of datasets and its source."""
    if state == "proposed":
        _update_proposed_terms()
    for term in _iter_pages("term_list", "terms", state=state):
        click.echo(f"{term['name']}\t{term['datasets']}\t{term['source']}")


@backlog.command("approve")
@click.argument("names", nargs=-1)
@click.option("--all", "is_all", is_flag=True, help="Approve all the proposed terms.")
def approve_terms(names: tuple[str, ...], is_all: bool) -> None:
    """Approve terms, so that they are proposed as tags."""
    if is_all:
        _update_proposed_terms()
    selection = {"all": is_all, **({"names": list(names)} if names else {})}
    result = call_action("taghierarchy_term_update", state="approved", **selection)
    click.echo(f"Approved {result['count']:,} terms")


@backlog.command("reject")
@click.argument("names", nargs=-1, required=True)
def reject_terms(names: tuple[str, ...]) -> None:
    """Reject terms, so that they are not proposed again."""
    result = call_action("taghierarchy_term_update", state="rejected", names=list(names))
    click.echo(f"Rejected {result['count']:,} terms")


@contextmanager
def _require_build(task: Task) -> Iterator[None]:
    """Refuse to run `task` before the first build, and report its `InputError`."""
    try:
        with begin_transaction() as db:
            if read_input_version(db, task) is None:
                raise InputError("There is no build. Run “ckan taghierarchy rebuild --now”.")
        yield
    except InputError as error:
        raise click.ClickException(str(error)) from error


def _run_scan() -> None:
    with _require_build(Task.SCAN):
        while scan_time_slice():
            click.echo("Proposing tags…", err=True)


def _update_proposed_terms() -> None:
    # Web processes import this module, and must not import the learning code.
    from ..jobs.vocabulary import update_proposed_terms

    with _require_build(Task.VOCABULARY):
        update_proposed_terms()


def _run_batch(batch_id: str) -> None:
    """Process the batch to its end, taking turns with any worker. Exit with 1 on a failure."""
    while True:
        with begin_transaction() as db:
            batch = batches.read_batch(db, batch_id)
        summary = call_action("taghierarchy_batch_show", id=batch_id, limit=0)
        click.echo(_format_batch(summary))
        if not batch or batch.state != "running":
            break
        with lock_task(Task.BATCHES):
            process_time_slice(batch)
    for item in _iter_pages("batch_show", "items", id=batch_id):
        if not item["error"]:
            break
        click.echo(
            f"{item['dataset']['name'] if item['dataset'] else '-'}\t{item['error']}", err=True
        )
    if ("undo_failed" if summary["operation"] == "undo" else "failed") in summary["counts"]:
        raise SystemExit(1)


def _iter_pages(action: str, key: str, user: str | None = None, /, **data: Any) -> Iterator[Any]:
    """Yield the items under `key` of every page of `action`."""
    offset = 0
    while offset is not None:
        page = call_action(f"taghierarchy_{action}", user, limit=MAX_LIMIT, offset=offset, **data)
        yield from page[key]
        offset = page["next_offset"]


def _format_batch(batch: BatchDict) -> str:
    counts = ", ".join(f"{count:,} {state}" for state, count in sorted(batch["counts"].items()))
    return "{id}\t{created}\t{author}\t{operation} {state}\t".format(**batch) + counts
