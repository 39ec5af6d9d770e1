"""The default method: merge tags into concepts, score candidate links, and select a graph."""

from itertools import compress

import numpy as np

from ...corpus.corpus import Corpus
from ...hierarchy.build import LearnedRelations
from .keyword_paths import link_keyword_paths
from .model import LinkModel, load_default_model
from .scoring import ModelInputs, compute_model_inputs, score_candidates
from .selection import select_links
from .statistics import compute_concept_statistics
from .synonyms import propose_synonyms


def learn_relations(corpus: Corpus, tag_vectors: np.ndarray | None = None) -> LearnedRelations:
    """Learn the concepts and links of `corpus`.

    `tag_vectors`, of shape (tags, dimension), are unit or zero embeddings. They add candidates,
    features and proposals of synonyms.
    """
    if not corpus.tags:
        return LearnedRelations()
    inputs = compute_model_inputs(compute_concept_statistics(corpus, tag_vectors))
    return predict_relations(corpus, inputs, load_default_model(tag_vectors is not None))


def predict_relations(corpus: Corpus, inputs: ModelInputs, model: LinkModel) -> LearnedRelations:
    """Score the candidates in `inputs` with `model`, and select links that form a hierarchy."""
    statistics, stated = inputs.pairs.statistics, link_keyword_paths(corpus.tags)
    merges = [*statistics.merges, *propose_synonyms(statistics)]
    links = [*stated, *select_links(*score_candidates(inputs, model), [*merges, *stated])]
    parents = {link.broader for link in stated}
    boilerplate = compress(statistics.concepts.keys, statistics.roles.is_boilerplate)
    return LearnedRelations(links, merges, [key for key in boilerplate if key not in parents])
