"""The job that proposes a vocabulary. It loads the model, so no web process imports it."""

from .. import snapshot
from ..adapters import editable_datasets, public_datasets
from ..adapters.database import begin_transaction
from ..adapters.dataset_updates import make_tag_validator
from ..core import pipeline
from ..core.autotag.extraction import ProposedTerm, propose_vocabulary
from ..model import terms
from ..model.tasks import Task
from .build import get_settings
from .tasks import finish_task, run_task

#: The datasets stored with a term. It is shown while one of them is public.
SAMPLE_SIZE = 3


def update_proposed_terms() -> None:
    """Replace the proposed terms, if the build, the rules or the decisions have changed."""
    with run_task(Task.VOCABULARY) as version:
        if version is None:
            return
        proposed = list(map(_make_term, _propose_terms()))
        with begin_transaction(lock_timeout=0) as db:
            terms.replace_proposed_terms(db, proposed)
            finish_task(db, Task.VOCABULARY, version)


def _propose_terms() -> list[ProposedTerm]:
    datasets, settings = public_datasets.read_datasets(), get_settings()
    with begin_transaction(lock_timeout=0) as db:
        corpus = pipeline.make_corpus(editable_datasets.replace_group_ids(db, datasets), settings)
        rejected = {term.name for term in terms.list_terms(db, "rejected")}
    current, is_stored = snapshot.get_snapshot(), make_tag_validator()
    refused = rejected | current.hierarchy.excluded_tags
    embeddings = pipeline.EmbeddingLoader(corpus, settings).embeddings
    return propose_vocabulary(
        corpus,
        embeddings.model if embeddings else None,
        current.rules,
        lambda name: name not in refused and is_stored(name),
    )


def _make_term(term: ProposedTerm) -> terms.Term:
    keys = term.dataset_keys
    sample_ids = keys[:: max(1, len(keys) // SAMPLE_SIZE)][:SAMPLE_SIZE]
    return terms.Term(term.name, "proposed", term.source, len(keys), sample_ids)
