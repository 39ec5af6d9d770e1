import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import Build, LearnedRelations, Link
from ckanext.taghierarchy.core.hierarchy.lookup import MATCH_KINDS, Match, TagLookup
from ckanext.taghierarchy.core.hierarchy.reasons import Reason
from ckanext.taghierarchy.core.hierarchy.topic import Topic
from ckanext.taghierarchy.core.hierarchy.word_index import WordIndex, WordTable
from ckanext.taghierarchy.core.pipeline import make_build

TAGS = [
    *(
        "分散型エネルギー資源",
        "省エネルギー",
        "エネルギー",
        "風力発電",
        "太陽光発電",
        "ｺﾞﾐ",
        "ＡＥＤ",
    ),
    *("water quality", "water", "wastewater", "schools", "qualite-de-l-air", "city", "police"),
]


def make_table(tags_by_word):
    pairs = [(i, TAGS.index(tag)) for i, tags in enumerate(tags_by_word.values()) for tag in tags]
    return WordTable.from_pairs(list(tags_by_word), *np.array(pairs).T, np.ones(len(pairs)))


WORD_INDEX = WordIndex(
    make_table({"cop": ["police"], "waiter": [], "water": ["wastewater", "city"]}),
    make_table({"precinct": ["police"]}),
)
LOOKUP = TagLookup(TAGS, TAGS, WORD_INDEX)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "えねるぎー",
            {"エネルギー": "exact", "分散型エネルギー資源": "partial", "省エネルギー": "partial"},
        ),
        ("ごみ", {"ｺﾞﾐ": "exact"}),
        ("aed", {"ＡＥＤ": "exact"}),
        ("Water", {"water": "exact", "water quality": "partial", "wastewater": "partial"}),
        ("qualité de l'air", {"qualite-de-l-air": "exact"}),
        ("cities", {"city": "inflection"}),
        ("city budget", {"city": "partial"}),
        ("polic", {"police": "partial"}),
        ("scohols", {"schools": "typo"}),
        ("cops", {"police": "meaning"}),
        ("precincts", {"police": "dataset_word"}),
        (" ", {}),
        ("-", {}),
    ],
)
def test_iter_matches_orders_names_by_kind(text, expected):
    assert [(m.name, m.kind) for m in LOOKUP.iter_matches(text)] == list(expected.items())


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("発電", [("風力発電", "partial", ""), ("太陽光発電", "partial", "")]),
        ("北海道の風力発電の実績", [("風力発電", "exact", "北海道 実績")]),
        ("2020 Water Quality in lakes", [("water quality", "exact", "2020 in lakes")]),
        ("water", [("water", "exact", ""), ("water quality", "partial", "")]),
        ("school", [("schools", "inflection", "")]),
        ("water qualtiy 2020", [("water quality", "typo", "2020")]),
        ("cops cities", [("city", "inflection", "cops"), ("police", "meaning", "cities")]),
        ('-water "schools"', []),
        ("of", []),
    ],
)
def test_match_query_matches_phrases(query, expected):
    assert [(m.name, m.kind, m.rest) for m in LOOKUP.match_query(query)] == expected


@pytest.mark.parametrize("word", ["waiter", "cuty", "水力発電所"])
def test_known_short_and_ideographic_words_are_not_corrected(word):
    assert "typo" not in [match.kind for match in LOOKUP.match_query(word)]


def test_dataset_word_match_reports_the_word():
    assert LOOKUP.match_query("2020 Precincts") == [
        Match("police", "dataset_word", "precincts", "2020")
    ]


def test_from_build_finds_topics_and_keeps_word_index_through_storage():
    topic = Topic("safety", "Safety", {"ja": "安全"})
    relations = LearnedRelations([Link(topic.key, "police", 0.9, Reason("cosine"))], topics=[topic])
    build = make_build(Corpus([Dataset(tags=("police",))]), "auto", relations)
    table = WordTable.from_pairs(["cop"], np.array([0]), np.array([0]), np.array([0.7]))
    build.word_index = WordIndex(table, WordTable.from_words([]))
    lookup = TagLookup.from_build(Build.from_bytes(build.to_bytes()))
    assert lookup.match_query("cop") == [Match("police", "meaning", "cop")]
    assert assemble_hierarchy(build).find_concept(lookup.match_query("安全")[0].name).topic is topic


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=6) | st.sampled_from([*TAGS, "cops", "scohols"])).map(" ".join))
def test_matches_are_distinct_and_ordered_for_any_text(text):
    for matches in LOOKUP.match_query(text), list(LOOKUP.iter_matches(text)):
        ranks = [MATCH_KINDS.index(match.kind) for match in matches]
        assert ranks == sorted(ranks)
        assert len({match.name for match in matches}) == len(matches)
