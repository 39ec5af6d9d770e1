import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.topic import MAX_TOPIC_COUNT
from ckanext.taghierarchy.core.learning.topics.scheme import (
    define_group_topics,
    load_standard_scheme,
)
from ckanext.taghierarchy.core.text.normalizer import fold_text

LANGUAGES = {"en", "ja", "fr", "de", "es", "pt", "it", "ko", "zh"}
EU_THEMES = "AGRI ECON EDUC ENER ENVI GOVE HEAL INTR JUST REGI SOCI TECH TRAN"


def test_standard_topics_have_all_languages_and_cover_eu_themes():
    topics = [definition.topic for definition in load_standard_scheme(Corpus([])).definitions]
    assert len({topic.id for topic in topics}) == len(topics) <= 20
    assert all(set(topic.names) == set(topic.descriptions) == LANGUAGES for topic in topics)
    assert {topic.eu_theme for topic in topics} == set(EU_THEMES.split())


def test_no_label_names_two_standard_topics():
    definitions = load_standard_scheme(Corpus([])).definitions
    labels = [label for d in definitions for label in {*map(fold_text, d.get_labels())}]
    assert len(labels) == len(set(labels))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Number of hospitals in the city", "Health"),
        ("市内の病院の一覧", "健康・医療"),
        ("Liste des hôpitaux et des écoles", "Santé"),
        ("Anzahl der Schulen und Ärzte", "Gesundheit"),
        ("병원 현황", "보건·의료"),
        ("Helsingin sairaalat", "Health"),
    ],
)
def test_topic_name_follows_catalogue_language_or_is_english(title, expected):
    definitions = load_standard_scheme(Corpus([Dataset(title=title)])).definitions
    assert {d.topic.id: d.topic.name for d in definitions}["health"] == expected


def test_long_descriptions_of_minority_do_not_decide_language():
    datasets = [Dataset(str(n), f"Schulen der Stadt {n}") for n in range(3)]
    datasets.append(Dataset(title="Écoles", notes="Liste des écoles et des élèves. " * 50))
    assert load_standard_scheme(Corpus(datasets)).definitions[-2].topic.name == "Verkehr"


def test_group_topics_are_limited_to_largest_groups():
    datasets = [Dataset(groups=(f"group {n}", "zoo")) for n in range(2 * MAX_TOPIC_COUNT)]
    definitions, memberships = define_group_topics(Corpus(datasets))
    assert len(definitions) == MAX_TOPIC_COUNT
    assert definitions[-1].topic.name == "zoo"
    assert memberships.sum(axis=0)[-1] == len(datasets)
