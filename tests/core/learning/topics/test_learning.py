import random
from dataclasses import replace

import pytest

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import Build
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.io.sources import read_source
from devtools import ROOT
from tests.core.learning.topics.catalogues import (
    GENERIC_TAGS,
    build_catalogue,
    get_topic_ids,
    learn_hierarchy,
    make_city_datasets,
)


@pytest.fixture(scope="module")
def city_build():
    return build_catalogue(make_city_datasets())


@pytest.fixture(scope="module")
def city(city_build):
    return assemble_hierarchy(Build.from_bytes(city_build.to_bytes()))


def test_only_topics_with_datasets_appear(city):
    assert [c.name for c in city.topics] == ["Transport", "Education", "Environment", "Health"]


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("subway", "transport"),
        ("bicycle", "transport"),
        ("fhv", "transport"),
        ("graduation report", "education"),
        ("influenza", "health"),
        ("recycling", "environment"),
    ],
)
def test_tag_is_placed_under_its_topic_only(city, tag, expected):
    assert get_topic_ids(city, tag) == {expected}


@pytest.mark.parametrize("tag", GENERIC_TAGS)
def test_non_subject_is_not_placed_even_if_its_datasets_agree(tag):
    datasets = [
        replace(d, tags=(*d.tags[:-1], *[tag] * (d.organization == "streets")))
        for d in make_city_datasets()
    ]
    assert get_topic_ids(learn_hierarchy(datasets), tag) == set()


def test_synonym_becomes_tag_of_topic(city):
    assert city.find_concept("topic:transport").tags == ("transportation",)


def test_opaque_tag_is_nested_under_subject_that_contains_it(city):
    assert [c.name for c in city.get_parents(city.find_concept("fhv"))] == ["taxi"]


def test_initials_are_shown_by_full_name(city):
    assert city.find_concept("doe").name == "department of education"


def test_placement_has_confidence_and_reason(city):
    [(topic, link)] = city.get_parents(city.find_concept("subway")).items()
    assert 0.8 < link.confidence <= 1
    assert link.reason.format_message(topic.name, "subway") == (
        "The meaning of subway belongs to Transport, as do about 6 of its 6 datasets"
    )


def test_uncertain_placement_awaits_review():
    datasets = make_city_datasets()
    datasets += [Dataset(f"x{n}", "Ferry passengers", tags=("zqv", f"n{n}")) for n in range(2)]
    hierarchy = learn_hierarchy(datasets)
    assert get_topic_ids(hierarchy, "zqv") == set()
    assert ("TOPIC:transport", "zqv") in [link[:2] for link in hierarchy.pending_links]


def test_rule_overrides_placement_and_moves_nested_tags(city_build):
    rules = [Rule("block", "topic:transport", "taxi"), Rule("link", "topic:health", "taxi")]
    assert get_topic_ids(assemble_hierarchy(city_build, rules), "fhv") == {"health"}


def test_relations_do_not_depend_on_dataset_order(city_build):
    datasets = make_city_datasets()
    random.Random(1).shuffle(datasets)
    relations = build_catalogue(datasets).relations
    assert relations.links == city_build.relations.links
    assert relations.merges == city_build.relations.merges


@pytest.mark.parametrize(
    "subjects",
    [
        ["protein folding", "sequence alignment", "gene expression", "phylogenetics", "genomics"],
        ["rivers", "rainfall", "groundwater", "air quality", "wildlife"],
    ],
    ids=["outside the scheme", "within one topic"],
)
def test_specialist_catalogue_gets_no_topics(subjects):
    datasets = [Dataset(title=f"{s} {n}", tags=(s,)) for s in subjects for n in range(10)]
    assert build_catalogue(datasets).relations == build_catalogue(datasets, "none").relations


def test_japanese_catalogue_gets_japanese_names():
    hierarchy = learn_hierarchy(read_source(str(ROOT / "devtools/sample.jsonl")))
    assert hierarchy.find_concept("topic:transport").name == "交通"
    assert get_topic_ids(hierarchy, "避難所") == {"disaster"}
    assert get_topic_ids(hierarchy, "待機児童") == {"welfare"}


def test_list_of_names_sorts_tags_and_leaves_out_other_subjects(tmp_path):
    path = tmp_path / "topics.txt"
    path.write_text("Roads & Transit\nSchools and Learning\nMedical Care\n")
    hierarchy = learn_hierarchy(make_city_datasets(), path)
    assert get_topic_ids(hierarchy, "bicycle") == {"roads-transit"}
    assert get_topic_ids(hierarchy, "teachers") == {"schools-and-learning"}
    assert get_topic_ids(hierarchy, "vaccination") == {"medical-care"}
    assert get_topic_ids(hierarchy, "recycling") == set()


def test_groups_are_learned_from_members_and_not_from_names():
    group_by_organization = {"streets": "G1", "nature": "G1", "schools": "G2", "clinics": "G3"}
    datasets = [
        replace(d, groups=(group_by_organization[d.organization],) * (index % 2))
        for index, d in enumerate(make_city_datasets())
    ]
    hierarchy = learn_hierarchy(datasets, "groups")
    placements = [get_topic_ids(hierarchy, t) for t in ("taxi", "recycling", "doe", "hospitals")]
    assert placements == [{"g1"}, {"g1"}, {"g2"}, {"g3"}]


def test_site_without_groups_gets_no_group_topics():
    assert build_catalogue(make_city_datasets(), "groups").relations.topics == []


@pytest.mark.parametrize("topics", ["standard", "groups"])
@pytest.mark.parametrize("tag", ["???", "2020", "bus", "\ud800", "あ" * 5000])
def test_single_dataset_keeps_its_tag(topics, tag):
    hierarchy = learn_hierarchy([Dataset(tags=(tag,), groups=("!", tag))], topics)
    assert hierarchy.find_concept(tag).dataset_count == 1
