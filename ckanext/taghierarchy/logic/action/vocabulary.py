"""Actions that list the proposed vocabulary, and approve or reject terms."""

from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ...adapters.database import begin_transaction
from ...adapters.dataset_updates import make_tag_validator
from ...adapters.editable_datasets import fetch_public_titles
from ...core.errors import InputError
from ...core.messages import N_
from ...core.text.normalizer import collapse_whitespace, make_search_key
from ...model import terms
from ...model.tasks import Task
from ...model.terms import TermState
from .. import schema
from ..task_status import refresh_task
from ..types.backlog import TermDict, TermList, TermUpdate
from .base import define_action, paginate_items


@tk.side_effect_free
@define_action(schema.make_term_list_schema)
def taghierarchy_term_list(context: Context, data: DataDict) -> TermList:
    """List the terms of the vocabulary, the most frequent first.

    If the proposed terms are outdated, this queues a job that updates them.

    :param state: ``proposed`` (the default), ``approved`` or ``rejected``
    :param q: only the terms that contain this text
    :param limit: 50 by default, 200 at most
    :param offset: the number of terms to skip
    :returns: ``terms``, each with its ``name``, ``source``, ``datasets`` and ``examples``;
        ``count``, ``next_offset``, and the status of the ``update``
    """
    update, matches = refresh_task(Task.VOCABULARY), _list_visible_terms(data["state"], data["q"])
    page, next_offset = paginate_items(matches, data)
    return {"update": update, "count": len(matches), "terms": [*page], "next_offset": next_offset}


@define_action(schema.make_term_update_schema)
def taghierarchy_term_update(context: Context, data: DataDict) -> TermUpdate:
    """Approve or reject terms. This changes no dataset.

    :param state: ``approved`` or ``rejected``
    :param names: a list of terms, which need not have been proposed
    :param all: instead, all the proposed terms
    :param q: with ``all``, only the terms that contain this text
    :returns: the ``count`` of terms
    """
    if data["all"] == ("names" in data):
        raise InputError(N_("Give either names or all."))
    if data["all"]:
        names = {term["name"] for term in _list_visible_terms("proposed", data["q"])}
    else:
        names = set(map(collapse_whitespace, data["names"]))
    is_stored = make_tag_validator()
    if data["state"] == "approved" and (refused := {n for n in names if not is_stored(n)}):
        message = N_("The site's validators would refuse or rewrite the tag “{tag}”.")
        raise InputError(message, tag=min(refused))
    with begin_transaction() as db:
        terms.store_decisions(db, names, data["state"], context["user"])
    return {"count": len(names)}


def _list_visible_terms(state: TermState, query: str) -> list[TermDict]:
    """Omit a proposed term if none of the datasets that it is derived from is still public."""
    with begin_transaction() as db:
        key = make_search_key(query)
        rows = [term for term in terms.list_terms(db, state) if key in make_search_key(term.name)]
    titles = fetch_public_titles({package_id for term in rows for package_id in term.sample_ids})
    described: list[TermDict] = [
        {
            "name": term.name,
            "state": term.state,
            "source": term.source,
            "datasets": term.dataset_count,
            "examples": [*dict.fromkeys(titles[key] for key in term.sample_ids if key in titles)],
        }
        for term in rows
    ]
    return [term for term in described if term["examples"] or state != "proposed"]
