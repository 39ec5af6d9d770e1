"""The vocabulary: proposed terms, and curators' decisions on them."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.engine import Connection

from . import state
from .backlog_tables import term_table

TermState = Literal["proposed", "approved", "rejected"]

_term = term_table.c


class Term(NamedTuple):
    name: str
    state: TermState
    #: "thesaurus", "group", "title", or "curator" for a term that was not proposed.
    source: str = "curator"
    #: The number of public datasets that had the term when it was proposed, and some of their ids.
    dataset_count: int = 0
    sample_ids: Sequence[str] = ()
    #: The user who approved or rejected it.
    author: str | None = None


def list_terms(db: Connection, term_state: TermState | None = None) -> list[Term]:
    """Return all terms, or those in `term_state`, the most frequent first."""
    query = sa.select(term_table).order_by(_term.dataset_count.desc(), _term.name)
    if term_state:
        query = query.where(_term.state == term_state)
    return [Term(*row) for row in db.execute(query)]


def replace_proposed_terms(db: Connection, terms: Sequence[Term]) -> None:
    """Replace the proposed terms. A term with a decision keeps it, and gets the new counts."""
    db.execute(term_table.delete().where(_term.state == "proposed"))
    _upsert_terms(db, terms, ("source", "dataset_count", "sample_ids"))


def store_decisions(
    db: Connection, names: Collection[str], term_state: TermState, author: str
) -> None:
    """Put the terms `names` in `term_state`, and invalidate the snapshots."""
    terms = [Term(name, term_state, author=author) for name in sorted(set(names))]
    _upsert_terms(db, terms, ("state", "author"))
    state.update_revision(db)


def _upsert_terms(db: Connection, terms: Sequence[Term], updated_columns: Sequence[str]) -> None:
    if not terms:
        return
    statement = insert(term_table)
    values = {column: statement.excluded[column] for column in updated_columns}
    upsert = statement.on_conflict_do_update(index_elements=["name"], set_=values)
    db.execute(upsert, [term._asdict() | {"sample_ids": [*term.sample_ids]} for term in terms])
