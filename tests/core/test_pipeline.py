from dataclasses import replace
from pathlib import Path

import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.embeddings_hub import DEFAULT_MODEL
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.pipeline import BuildSettings, learn_build, run_pipeline
from tests.core.learning.topics.catalogues import build_catalogue, get_topic_ids, make_city_datasets
from tests.embedding_models import write_model


@pytest.fixture(scope="module")
def previous():
    return build_catalogue(make_city_datasets())


def test_unavailable_model_keeps_placements_of_remaining_tags_and_warns(previous, tmp_path):
    datasets = [d for d in make_city_datasets() if "subway" not in d.tags]
    settings = BuildSettings(embedding_model=str(tmp_path))
    build = previous
    for _ in range(2):
        build = run_pipeline(Corpus(datasets), settings, previous=build)
    hierarchy = assemble_hierarchy(build)
    assert get_topic_ids(hierarchy, "fhv") == {"transport"}
    assert hierarchy.find_concept("transportation").topic.id == "transport"
    assert all("subway" not in link[:2] for link in build.relations.links)
    [link] = hierarchy.get_parents(hierarchy.find_concept("bicycle")).values()
    assert link.reason == ("topic_retained", ())
    [warning] = build.warnings
    assert warning.code == "embedding_model_unavailable"
    assert str(tmp_path) in warning.cause


@pytest.mark.parametrize("option", ["topics", "embedding_model"])
def test_disabled_feature_drops_previous_topics_without_warning(previous, option):
    settings = replace(BuildSettings(), **{option: "none"})
    build = learn_build(Corpus(make_city_datasets()), settings, previous=previous)
    assert (build.relations.topics, build.warnings) == ([], [])


def test_own_scheme_without_model_is_rejected():
    with pytest.raises(InputError, match="topics = groups needs an embedding model"):
        BuildSettings(topics="groups", embedding_model="none")


def test_paper_method_reads_vectors_from_model_directory(tmp_path):
    write_model(tmp_path, {"▁bus": [1, 0], "▁taxi": [0.6, 0.8]})
    corpus = Corpus([Dataset(tags=("bus", "taxi", "ξ")), Dataset(tags=("bus",))])
    build = learn_build(corpus, BuildSettings("paper", vectors=tmp_path))
    assert build.relations.links == [("bus", "taxi", 1, ("cosine", (0.6,)))]


def test_paper_method_reads_vectors_from_model_id():
    corpus = Corpus([Dataset(tags=("病院", "医療")), Dataset(tags=("医療",))])
    build = learn_build(corpus, BuildSettings("paper", 0.4, 1, Path(DEFAULT_MODEL)))
    assert [link[:2] for link in build.relations.links] == [("医療", "病院")]
