"""Tags of the form "A > B > C"."""

import pytest

from ckanext.taghierarchy.core import pipeline
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from tests.core.learning.auto.catalogues import get_link_names


def learn_links(tags):
    build_settings = pipeline.BuildSettings(embedding_model="none")
    datasets = [Dataset(tags=(tag,)) for tag in tags for _ in range(3)]
    corpus = pipeline.make_corpus(datasets, build_settings)
    return get_link_names(assemble_hierarchy(pipeline.learn_build(corpus, build_settings)))


def test_keyword_is_linked_under_its_stated_path():
    assert learn_links(["Land > Soil > Erosion", "Land > Soil > Salinity", "Land>Forests"]) == {
        ("Land", "Soil"),
        ("Land", "Land>Forests"),
        ("Soil", "Land > Soil > Erosion"),
        ("Soil", "Land > Soil > Salinity"),
    }


def test_prefix_that_is_a_tag_is_the_parent():
    links = learn_links(["Land > Soil", "LAND > SOIL > Erosion"])
    assert {link[1] for link in links if link[0] == "Land > Soil"} == {"LAND > SOIL > Erosion"}
    assert len(links) == 2


def test_equal_segments_under_different_parents_stay_separate():
    assert learn_links(["Sea > Ice > Extent", "Land > Ice > Glaciers"]) == {
        ("Sea", "Sea > Ice"),
        ("Sea > Ice", "Sea > Ice > Extent"),
        ("Land", "Land > Ice"),
        ("Land > Ice", "Land > Ice > Glaciers"),
    }


@pytest.mark.parametrize(
    "tag", ["age > 65", "a >= b", "> 5 km", "<b>bold</b> text", "a > " * 9 + "a"]
)
def test_comparison_or_markup_is_not_a_path(tag):
    assert not learn_links([tag])
