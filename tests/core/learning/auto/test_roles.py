"""The detection of boilerplate."""

import random
from itertools import combinations

import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.learning import auto
from tests.core.learning.auto.catalogues import (
    THESAURUS,
    generate_words,
    get_link_names,
    learn_hierarchy,
    make_hierarchy,
)


@pytest.mark.parametrize(
    "tag", ["__", "none", "オープンデータ", "donnees-ouvertes", "1234567890123", "harvested"]
)
def test_boilerplate_has_no_children_and_sorts_last(tag):
    subjects, rng = generate_words(12), random.Random(2)
    hierarchy = learn_hierarchy(rng.sample(subjects, 3) + [tag] * (i % 3 > 0) for i in range(400))
    concept = hierarchy.find_concept(tag)
    assert not hierarchy.get_children(concept)
    assert [c for c in hierarchy.roots if c.is_boilerplate] == [concept] == hierarchy.roots[-1:]


def test_frequent_subject_is_not_boilerplate():
    words, rng = generate_words(24), random.Random(3)
    about_water = [["water", *rng.sample(words[:12], 2)] for _ in range(200)]
    hierarchy = learn_hierarchy(about_water + [rng.sample(words[12:], 2) for _ in range(100)])
    assert hierarchy.roots[0].name == "water"


@pytest.mark.parametrize("marker", ["xkcq", "regional portal"])
@pytest.mark.parametrize("seed", range(3))
def test_marker_on_small_site_has_no_children(marker, seed):
    rng = random.Random(seed)
    subjects = rng.choices(list(THESAURUS)[:5], k=90)
    tag_lists = [[subject, *rng.sample(THESAURUS[subject][:4], 2)] for subject in subjects]
    hierarchy = learn_hierarchy(tags + [marker] * (rng.random() < 0.6) for tags in tag_lists)
    assert hierarchy.find_concept(marker).is_boilerplate
    assert not hierarchy.get_children(hierarchy.find_concept(marker))
    assert ("crime", "fraud") in get_link_names(hierarchy)


@pytest.mark.parametrize(("notes", "is_marker"), [("", True), ("On northshire.", False)])
def test_tag_on_most_subjects_is_marker_unless_text_mentions_it(notes, is_marker):
    subjects = list(THESAURUS)[:5]
    corpus = Corpus(
        Dataset("", " and ".join(pair), notes, (subject, *pair, *["northshire"] * (index < 3)))
        for index, subject in enumerate(subjects)
        for pair in combinations(THESAURUS[subject], 2)
    )
    hierarchy = make_hierarchy(corpus, auto.learn_relations(corpus))
    assert bool(hierarchy.get_children(hierarchy.find_concept("northshire"))) != is_marker
    assert ("crime", "fraud") in get_link_names(hierarchy)
