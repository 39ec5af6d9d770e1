import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.dictionary import detect_languages
from ckanext.taghierarchy.core.hierarchy.build import Build
from ckanext.taghierarchy.core.hierarchy.lookup import TagLookup
from ckanext.taghierarchy.core.pipeline import BuildSettings, run_pipeline

DATASETS = [
    Dataset("a", "Arrests by precinct", "Offences that officers recorded", ("police",)),
    Dataset("b", "Patrols by precinct", "Officers on duty", ("police",)),
    Dataset("c", "Ozone and fine particles", "Emissions in the air", ("air pollution",)),
    Dataset("d", "Pupils and teachers", "Enrolment in each class", ("school",)),
    Dataset("e", "Reservoir levels", "The supply of drinking water", ("water",)),
    Dataset("f", "診療所の一覧", "医師と患者の数をまとめたものです。", ("医療",)),
    Dataset("g", "火山の観測", "噴火に備えて避難の計画を示します。", ("防災",)),
    Dataset("h", "火山の地図", "", ("防災",)),
]


def build_lookup(datasets, **settings):
    build = run_pipeline(Corpus(datasets), BuildSettings(topics="none", **settings))
    return TagLookup.from_build(Build.from_bytes(build.to_bytes()))


def get_matches(lookup, query):
    return [(match.name, match.kind) for match in lookup.match_query(query)]


@pytest.fixture(scope="module")
def lookup():
    return build_lookup(DATASETS)


@pytest.mark.parametrize(
    ("query", "tag"),
    [("cops", "police"), ("smog", "air pollution"), ("escuela", "school"), ("病院", "医療")],
)
def test_dictionary_word_matches_by_meaning(lookup, query, tag):
    assert get_matches(lookup, query)[0] == (tag, "meaning")


@pytest.mark.parametrize("query", ["banjo", "qpwoeiru", "将棋", "by", "waiter"])
def test_unrelated_word_matches_nothing(lookup, query):
    assert get_matches(lookup, query) == []


def test_dataset_words_and_typos_need_no_model():
    lookup = build_lookup(DATASETS, embedding_model="none")
    assert get_matches(lookup, "precincts") == [("police", "dataset_word")]
    assert get_matches(lookup, "火山") == [("防災", "dataset_word")]
    assert get_matches(lookup, "wtaer") == [("water", "typo")]
    assert get_matches(lookup, "waiter") == get_matches(lookup, "cops") == []


def test_word_known_only_from_datasets_is_marked_as_such():
    extra = [Dataset(key, f"Waterzzq {key}", "", ("water",)) for key in "xy"]
    assert get_matches(build_lookup(DATASETS + extra), "waterzzq") == [("water", "dataset_word")]


@pytest.mark.parametrize("datasets", [[], [Dataset("a", "Untagged")], [Dataset(tags=("-",))]])
def test_catalogue_without_words_or_tags_has_no_matches(datasets):
    assert get_matches(build_lookup(datasets, embedding_model="none"), "cops") == []


def test_detect_languages_finds_each_language_of_a_catalogue():
    french = Dataset(notes="La liste des écoles et des parcs que vous pouvez visiter dans la ville")
    assert set(detect_languages(Corpus([*DATASETS, french]))) == {"en", "fr", "ja"}
