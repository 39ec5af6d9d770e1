"""Actions that list the datasets that need tags, and add tags to them."""

from itertools import islice

from ckan import model
from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ... import snapshot
from ...adapters import editable_datasets
from ...adapters.database import begin_transaction
from ...adapters.editable_datasets import Organization
from ...core.autotag.proposals import Proposal
from ...core.errors import InputError
from ...core.messages import N_
from ...model import backlog, batches, tasks
from ...model.backlog import Entry, Scope
from ...model.tasks import Task
from ...query.backlog import BacklogView
from ...query.reasons import describe_reason
from .. import schema
from ..task_status import refresh_task
from ..types.backlog import (
    ApplyResult,
    BacklogList,
    CoverageList,
    CoverageRow,
    EntryDict,
    OrganizationDict,
    ProposalDict,
)
from .base import define_action, paginate_items
from .batches import can_access_dataset, get_user, start_batch

#: The datasets in the `sample` of a reply.
SAMPLE_SIZE = 200


@tk.side_effect_free
@define_action(schema.make_backlog_list_schema)
def taghierarchy_backlog_list(context: Context, data: DataDict) -> BacklogList:
    """List the datasets that have no tags or reach no topic, with proposed tags.

    If the proposals are outdated, this queues a job that updates them.

    :param organization: an id or name; only sysadmins may omit it
    :param tag: only the datasets for which this tag is proposed
    :param limit: 20 by default, 200 at most
    :param offset: the number of datasets to skip
    :returns: ``datasets``, each with ``proposals``; ``count``, ``preselected``, ``harvested`` and
        ``next_offset``; the largest ``tags`` and ``organizations``; and the ``scan``'s status
    """
    scope, scan = _make_scope(data), refresh_task(Task.SCAN)
    view = BacklogView(snapshot.get_snapshot(), scope)
    counts, end = view.count_entries(), data["offset"] + data["limit"]
    entries = view.list_entries(data["limit"], data["offset"])
    if not get_user(context).sysadmin:
        entries = [e for e in entries if can_access_dataset(context, "package_update", e.id)]
    with begin_transaction() as db:
        row = tasks.read_task(db, Task.SCAN)
    tag_counts, organization_counts = view.get_facet_counts(counts, f"{row.finished_at}")
    with begin_transaction() as db:
        ids = {*organization_counts, *(entry.organization_id for entry in entries)}
        organizations = editable_datasets.read_organizations(db, ids)
    return {
        "scan": scan,
        "count": counts.listed,
        "preselected": counts.preselected,
        "harvested": counts.harvested,
        "datasets": [_describe_entry(e, organizations.get(e.organization_id)) for e in entries],
        "next_offset": end if end < counts.listed else None,
        "tags": [{"name": t, "display_name": t, "count": n} for t, n in tag_counts.items()],
        "organizations": [
            {"name": organization.name, "display_name": organization.title, "count": count}
            for key, count in organization_counts.items()
            if (organization := organizations.get(key))
        ],
    }


@tk.side_effect_free
@define_action(schema.make_page_schema)
def taghierarchy_backlog_coverage(context: Context, data: DataDict) -> CoverageList:
    """Report the fraction of datasets that reach a topic, by organization.

    :param limit: 50 by default, 200 at most
    :param offset: the number of organizations to skip; the largest backlog comes first
    :returns: ``site`` and ``organizations``, with ``datasets``, ``need_tags``, ``harvested`` and
        ``coverage`` each; ``count``, ``next_offset`` and the ``scan``'s status
    """
    scan = refresh_task(Task.SCAN)
    with begin_transaction() as db:
        totals = editable_datasets.count_by_organization(db)
        listed = backlog.count_by_organization(db, Scope(), None)
        harvested = backlog.count_harvested_by_organization(db)
        ordered = sorted(totals, key=lambda key: (-listed.get(key, 0), -totals[key], key))
        ids, next_offset = paginate_items(ordered, data)
        organizations = editable_datasets.read_organizations(db, ids)
    columns = totals, listed, harvested
    return {
        "scan": scan,
        "site": _make_coverage_row(None, *(sum(column.values()) for column in columns)),
        "count": len(totals),
        "organizations": [
            _make_coverage_row(organizations.get(key), *(c.get(key, 0) for c in columns))
            for key in ids
        ],
        "next_offset": next_offset,
    }


@define_action(schema.make_backlog_apply_schema)
def taghierarchy_backlog_apply(context: Context, data: DataDict) -> ApplyResult:
    """Add tags to datasets as the caller, in a batch that can be undone.

    :param datasets: the tags to add, as an object of dataset id or name to a list of tags
    :param all: instead, add the preselected tags of all that ``taghierarchy_backlog_list`` lists
    :param organization: with ``all``, as in that action
    :param tag: with ``all``, as in that action
    :param dry_run: only report what would be added
    :returns: the ``count`` of datasets, a ``sample`` of the additions, and the ``batch``
    """
    if data["all"] == ("datasets" in data):
        raise InputError(N_("Give either datasets or all."))
    if data["all"]:
        tags_by_id = BacklogView(snapshot.get_snapshot(), _make_scope(data)).get_preselections()
    else:
        tags_by_id = _resolve_datasets(context, data["datasets"])
    sample_ids = islice(tags_by_id, SAMPLE_SIZE)
    is_editable = (key for key in sample_ids if can_access_dataset(context, "package_update", key))
    sample = {key: tags_by_id[key] for key in is_editable}
    if data["dry_run"] or not tags_by_id:
        return {"count": len(tags_by_id), "sample": sample, "batch": None}
    with begin_transaction() as db:
        batch_id = batches.create_batch(db, get_user(context).id, tags_by_id)
    return {"count": len(tags_by_id), "sample": sample, "batch": start_batch(batch_id)}


def _make_scope(data: DataDict) -> Scope:
    if not data["organization"]:
        return Scope("", data["tag"])
    organization = model.Group.get(data["organization"])
    if not organization or not organization.is_organization:
        raise tk.ObjectNotFound(tk._("Organization not found"))
    return Scope(organization.id, data["tag"])


def _resolve_datasets(context: Context, tags_by_name: dict[str, list[str]]) -> dict[str, list[str]]:
    """Return `tags_by_name` by dataset id. Refuse a dataset that is harvested or not editable."""
    tags_by_id = {}
    for name, tags in tags_by_name.items():
        package = model.Package.get(name)
        if not package or not can_access_dataset(context, "package_update", package.id):
            raise InputError(N_("“{name}” is not a dataset that you may edit."), name=name)
        if tags:
            tags_by_id[package.id] = tags
    with begin_transaction() as db:
        harvested_ids = editable_datasets.find_harvested_ids(db, tags_by_id)
    if harvested_ids:
        message = N_("“{name}” is harvested, so the next harvest would overwrite its tags.")
        raise InputError(message, name=min(harvested_ids))
    return tags_by_id


def _describe_entry(entry: Entry, organization: Organization | None) -> EntryDict:
    return {
        "id": entry.id,
        "name": entry.name,
        "title": entry.title or entry.name,
        "type": entry.type,
        "private": entry.private,
        "organization": _describe_organization(organization),
        "proposals": list(map(_describe_proposal, entry.proposals)),
    }


def _describe_proposal(proposal: Proposal) -> ProposalDict:
    return {
        "tag": proposal.tag,
        "score": round(proposal.score, 3),
        "why": proposal.why,
        "reason": describe_reason(proposal.why, proposal.because),
        "preselected": proposal.is_preselected,
    }


def _describe_organization(organization: Organization | None) -> OrganizationDict | None:
    if not organization:
        return None
    return {"id": organization.id, "name": organization.name, "title": organization.title}


def _make_coverage_row(
    organization: Organization | None, total: int, listed: int, harvested: int
) -> CoverageRow:
    return {
        "organization": _describe_organization(organization),
        "datasets": total,
        "need_tags": listed,
        "harvested": harvested,
        "coverage": round(max(0, total - listed - harvested) / total, 3) if total else 1,
    }
