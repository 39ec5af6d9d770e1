"""Candidate links, their scores and their selection."""

import random

import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.core.learning.auto.selection import MAX_DEPTH
from tests.core.learning.auto.catalogues import (
    DISASTER_TAG_LISTS,
    generate_words,
    get_link_names,
    get_only_parent,
    learn_hierarchy,
)


@pytest.mark.parametrize(
    ("broader", "narrower", "notes"),
    [
        ("発電", "風力発電", ""),
        ("pollution", "water pollution", ""),
        ("certificates", "certificate of occupancy", ""),
        ("pollution", "pollution-sonore", "Les mesures de la ville et du port"),
        ("오염", "대기오염", ""),
    ],
)
def test_compound_is_linked_to_its_head(broader, narrower, notes):
    hierarchy = learn_hierarchy([[broader], [narrower]], notes)
    _, link = get_only_parent(hierarchy, narrower)
    assert get_link_names(hierarchy) == {(broader, narrower)}
    assert link.reason.kind == "head"


def test_compound_is_linked_through_translation_of_head():
    bilingual = [["ごみ", "waste", subject] for subject in ("収集", "分別", "焼却")]
    hierarchy = learn_hierarchy([*bilingual, ["ごみ"], ["waste"], ["food waste"]] + bilingual * 3)
    broader, link = get_only_parent(hierarchy, "food waste")
    assert set(broader.tags) == {"ごみ", "waste"}
    assert link.reason.kind == "other_name"


def test_head_with_incoherent_compounds_has_lower_confidence():
    words = generate_words(60)
    subjects = [" ".join(words[i : i + 5]) for i in range(0, 50, 5)]
    tagged = [(f"{word} permit", subjects[0]) for word in words[50:55]]
    tagged += [(f"{word} system", subjects[i + 2]) for i, word in enumerate(words[55:])]
    tagged += [("permit", subjects[0]), ("system", subjects[1])]
    tagged += [(words[5 * i], subject) for i, subject in enumerate(subjects)]
    relations = auto.learn_relations(Corpus(Dataset("", "", text, (tag,)) for tag, text in tagged))

    def get_confidences(head):
        return [link.confidence for link in relations.links if link.broader == head]

    assert len(get_confidences("permit")) == 5
    assert min(get_confidences("permit")) > max(get_confidences("system"), default=0) + 0.1


@pytest.mark.parametrize(("item_count", "list_count"), [(9, 3), (2, 9)])
def test_list_does_not_link_its_items_to_each_other(item_count, list_count):
    hierarchy = learn_hierarchy(
        [["crime"]] * item_count + [["crime and justice"]] * list_count + [["justice"]]
    )
    assert hierarchy.find_concept("crime") not in hierarchy.get_ancestors(
        hierarchy.find_concept("justice")
    )
    assert get_link_names(hierarchy)


def test_repeated_term_is_not_lexical_inclusion():
    assert not get_link_names(learn_hierarchy([["bufo bufo"]] * 3 + [["spinosus bufo"]]))


def test_closed_compound_is_linked_to_its_suffix():
    hierarchy = learn_hierarchy([["biology", "neurobiology"], ["biology"], ["biology", "zoo"]])
    assert get_link_names(hierarchy) == {("biology", "neurobiology")}


@pytest.mark.parametrize(
    "tags", [("sport", "transport"), ("fiction", "non-fiction"), ("課税", "非課税")]
)
def test_negated_or_accidental_suffix_is_not_linked(tags):
    assert not get_link_names(learn_hierarchy([tag] for tag in tags))


def test_contained_tag_is_linked_on_small_site():
    hierarchy = learn_hierarchy(DISASTER_TAG_LISTS)
    assert get_link_names(hierarchy) == {("災害", "地震"), ("災害", "洪水")}
    _, link = get_only_parent(hierarchy, "地震")
    message = link.reason.format_message(link.broader, link.narrower)
    assert message == "6 of 6 datasets tagged 地震 are also tagged 災害"


def test_path_tagging_recovers_all_links():
    words, rng = iter(generate_words(200)), random.Random(1)
    roots = [next(words) for _ in range(6)]
    branches = [(root, next(words)) for root in roots for _ in range(4)]
    paths = [(*branch, next(words)) for branch in branches for _ in range(4)]
    hierarchy = learn_hierarchy([*rng.choice(paths), *rng.choice(paths)] for _ in range(900))
    assert get_link_names(hierarchy) == {*branches, *(path[1:] for path in paths)}


@pytest.mark.parametrize(
    "siblings",
    [
        ("英国", "ドイツ", "フランス"),
        ("United Kingdom", "Germany", "France"),
        ("平成20年度", "平成21年度"),
        ("補正1号", "補正2号"),
        ("coal imports", "coal exports"),
    ],
)
@pytest.mark.parametrize("single_count", [0, 6])
def test_siblings_are_neither_linked_nor_merged(siblings, single_count):
    hierarchy = learn_hierarchy([siblings] * 6 + [siblings[:1]] * single_count)
    assert len(hierarchy.concepts) == len(siblings)
    assert not get_link_names(hierarchy)


def test_tags_that_always_cooccur_are_not_linked():
    harvest = ["geology", "boreholes", "survey", "minerals"]
    hierarchy = learn_hierarchy([harvest] * 200 + [["geology"], ["parks"]])
    assert len(hierarchy.concepts) == 5
    assert not get_link_names(hierarchy)


def test_depth_is_limited():
    words = generate_words(15)
    hierarchy = learn_hierarchy([" ".join(words[start:])] for start in range(15) for _ in range(3))
    assert 0 < hierarchy.depth <= MAX_DEPTH
