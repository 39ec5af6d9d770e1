import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.evaluation import navigation
from ckanext.taghierarchy.core.evaluation.navigation import read_categories, score_navigation
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations, Link
from ckanext.taghierarchy.core.hierarchy.reasons import Reason
from ckanext.taghierarchy.core.hierarchy.topic import Topic
from ckanext.taghierarchy.core.pipeline import make_build

TAG_COUNTS = {"bus": 20, "taxi": 10, "ferry": 10, "": 5}
DATASETS = [Dataset(f"{t}{n}", tags=(t,)) for t, count in TAG_COUNTS.items() for n in range(count)]
CATEGORIES = {"all": {d.key for d in DATASETS}, "too small": {"bus0"}}


def make_hierarchy(topics=(), placed=()):
    links = [Link(topics[0].key, tag, 1, Reason("rule")) for tag in placed]
    relations = LearnedRelations(links, topics=list(topics))
    return assemble_hierarchy(make_build(Corpus(DATASETS), "auto", relations))


def test_topics_are_scored_on_tagged_datasets(monkeypatch):
    monkeypatch.setattr(navigation, "CHILD_COUNT", 1)
    hierarchy = make_hierarchy([Topic("transport", "Transport")], ["bus", "taxi"])
    assert score_navigation(hierarchy, CATEGORIES) == pytest.approx((6 / 7, 0.75, 2 / 3, 0.75))


def test_top_concepts_are_scored_without_topics():
    assert score_navigation(make_hierarchy(), CATEGORIES) == pytest.approx((2 / 3, 1, 1, 0))


def test_categories_without_enough_datasets_are_rejected():
    with pytest.raises(InputError, match="No category has 20"):
        score_navigation(make_hierarchy(), {"unknown": {"a", "b"}})


def test_read_categories_groups_names_and_reports_malformed_line(tmp_path):
    path = tmp_path / "categories.tsv"
    path.write_text("a\tX\n\nb\tX\r\nb\tY\n")
    assert read_categories(path) == {"X": {"a", "b"}, "Y": {"b"}}
    path.write_text("a\tX\nb,X\n")
    with pytest.raises(InputError, match="line 2"):
        read_categories(path)
