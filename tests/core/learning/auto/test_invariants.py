"""Properties that hold for any corpus."""

import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.hierarchy.build import Build, LearnedRelations
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.core.learning.auto.scoring import MIN_CONFIDENCE
from ckanext.taghierarchy.core.learning.auto.selection import MAX_DEPTH
from ckanext.taghierarchy.core.learning.auto.statistics import compute_concept_statistics
from ckanext.taghierarchy.core.pipeline import make_build
from tests.core.learning.auto.catalogues import (
    DISASTER_TAG_LISTS,
    generate_words,
    get_link_names,
    learn_hierarchy,
    make_corpus,
)

SAMPLE = Path(__file__).parents[4] / "devtools" / "sample.jsonl"


@pytest.mark.parametrize("tag_lists", [[], [[]], [["water"]]])
def test_trivial_corpus_has_no_relations(tag_lists):
    assert auto.learn_relations(make_corpus(tag_lists)) == LearnedRelations()


def test_oversized_tag_set_has_no_cooccurrences():
    tags = [*generate_words(998), "energy", "solar energy"]
    assert compute_concept_statistics(make_corpus([tags])).usage.shared_tag_sets.nnz == 0
    assert get_link_names(learn_hierarchy([tags])) == {("energy", "solar energy")}


def test_oversized_tag_set_keeps_other_links():
    hierarchy = learn_hierarchy([*DISASTER_TAG_LISTS, generate_words(1000)])
    assert get_link_names(hierarchy) >= {("災害", "地震"), ("災害", "洪水")}


def test_relations_do_not_depend_on_hash_seed():
    code = (
        "import json, sys; from ckanext.taghierarchy.core.learning import auto;"
        "from ckanext.taghierarchy.core.io.sources import read_source as read;"
        "print(json.dumps(vars(auto.learn_relations(auto.Corpus(read(sys.argv[1]))))))"
    )
    expected = json.dumps(vars(auto.learn_relations(Corpus(read_source(str(SAMPLE))))))
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        output = subprocess.check_output([sys.executable, "-c", code, SAMPLE], env=environment)
        assert output.decode().strip() == expected


WORDS = st.sampled_from("water waters air of and non 2020 発電 風力 오염 ( , d".split())  # noqa: SIM905
TAGS = st.lists(WORDS, min_size=1, max_size=3).map(" ".join) | st.text(max_size=6)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(TAGS, max_size=5), max_size=20), st.randoms(use_true_random=False))
def test_relations_are_valid_and_independent_of_order(tag_lists, rng):
    corpus = make_corpus(tag_lists)
    relations = auto.learn_relations(corpus)
    shuffled = [rng.sample(tags, len(tags)) for tags in tag_lists]
    rng.shuffle(shuffled)
    assert auto.learn_relations(make_corpus(shuffled)) == relations

    build = make_build(corpus, "auto", relations)
    assert Build.from_bytes(build.to_bytes()).relations == relations
    for first, second, confidence, reason in [*relations.links, *relations.merges]:
        assert first != second
        assert {first, second} <= build.spellings.keys()
        assert MIN_CONFIDENCE <= confidence <= 1
        assert second in reason.format_message(first, second)
    accepted = nx.DiGraph()
    accepted.add_edges_from(link[:2] for link in relations.links if link.confidence >= 0.5)
    assert nx.dag_longest_path_length(accepted) <= MAX_DEPTH
    assert not {link.broader for link in relations.links} & set(relations.boilerplate)
