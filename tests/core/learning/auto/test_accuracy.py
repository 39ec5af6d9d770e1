"""Accuracy floors on an invented catalogue, and the effect of each stage of scoring."""

import random

import numpy as np
import pytest

from ckanext.taghierarchy.core import pipeline
from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.embeddings import CorpusEmbeddings
from ckanext.taghierarchy.core.evaluation.links import Reference
from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.core.learning.auto import scoring
from ckanext.taghierarchy.core.learning.auto.candidates import CandidateKind
from ckanext.taghierarchy.core.learning.auto.model import LinkModel, load_default_model
from ckanext.taghierarchy.core.learning.auto.statistics import compute_concept_statistics
from tests.core.learning.auto.catalogues import (
    THESAURUS,
    generate_datasets,
    generate_words,
    get_embedding_model,
    learn_with_embeddings,
    make_corpus,
    make_hierarchy,
)

LINKS = [(subject, tag) for subject, tags in THESAURUS.items() for tag in tags]


@pytest.fixture(scope="module")
def corpus():
    return Corpus(generate_datasets())


@pytest.fixture(scope="module")
def inputs(corpus):
    return scoring.compute_model_inputs(compute_concept_statistics(corpus))


def test_accuracy_without_embeddings_exceeds_floor(corpus):
    score = Reference(LINKS, corpus).score(make_hierarchy(corpus, auto.learn_relations(corpus)))
    assert score.precision >= 0.9
    assert score.recall >= 0.2


def test_accuracy_with_embeddings_exceeds_floor(corpus):
    hierarchy = learn_with_embeddings(corpus)
    score = Reference(LINKS, corpus).score(hierarchy)
    assert score.precision >= 0.75
    assert score.recall >= 0.65


def test_embeddings_add_candidate_parent_that_never_cooccurs(corpus):
    corpus = Corpus([*corpus.datasets, Dataset(tags=("clinics",))])
    tag_vectors = CorpusEmbeddings(corpus, get_embedding_model()).tag_vectors
    statistics = compute_concept_statistics(corpus, tag_vectors)
    inputs, keys = scoring.compute_model_inputs(statistics), statistics.concepts.keys
    is_selected = inputs.pairs.narrower == keys.index("clinics")
    assert set(inputs.kinds[is_selected]) == {CandidateKind.SEMANTIC}
    assert {"health", "hospitals"} <= {keys[index] for index in inputs.pairs.broader[is_selected]}


def test_competition_lowers_all_but_best_parent(inputs):
    model = load_default_model(False)
    independent = LinkModel(model.weights | {"competition": {"log_rank": 0}}, False)
    pairs, scores = scoring.score_candidates(inputs, model)
    _, independent_scores = scoring.score_candidates(inputs, independent)
    indices = np.flatnonzero(pairs.narrower == np.bincount(pairs.narrower).argmax())
    ratios = (scores / independent_scores)[indices[np.argsort(-scores[indices])]]
    assert ratios[0] == pytest.approx(1, abs=0.01)
    assert ratios[1:].max() < 0.9


def test_vocabulary_without_rare_tags_or_variants_is_classified_as_controlled(inputs):
    rng, words = random.Random(0), generate_words(100)
    statistics = compute_concept_statistics(make_corpus(rng.sample(words, 3) for _ in range(600)))
    model = load_default_model(False)
    assert scoring.estimate_controlled_vocabulary_probability(statistics, model) > 0.9
    assert scoring.estimate_controlled_vocabulary_probability(inputs.pairs.statistics, model) < 0.2


def test_configured_vectors_file_replaces_embedding_model(tmp_path):
    (tmp_path / "vectors.txt").write_text("3 2\nlorry 1 0\ntruck 9 1\nbread 0 1\n")
    build_settings = pipeline.BuildSettings(
        vectors=tmp_path / "vectors.txt", embedding_model="none"
    )
    build = pipeline.learn_build(make_corpus([["lorry"], ["truck"], ["bread"]]), build_settings)
    assert [merge[:2] for merge in build.relations.merges] == [("lorry", "truck")]
