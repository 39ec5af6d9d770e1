import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.suggest import MAX_TAGS, MAX_TEXT_LENGTH, Suggester, check_draft
from ckanext.taghierarchy.core.text.normalizer import fold_text
from tests.core.suggest.sites import SMALL_CATALOGUE, Site, generate_datasets

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(
    ("draft", "tag", "why", "because"),
    [
        ({"title": "ＭＵＳＥＵＭＳ visited"}, "museum", "named", ""),
        ({"notes": "地域防災計画について"}, "防災", "named", ""),
        ({"title": "고압 가스업소는"}, "고압가스", "named", ""),
        ({"title": "Novels lent, by branch"}, "library", "similar", ""),
        ({"title": "避難場所"}, "防災", "similar", ""),
        ({"organization": "arts"}, "culture", "organization", ""),
        ({"tags": (" MUSEUM",)}, "culture", "together", " MUSEUM"),
        ({}, "bus", "popular", ""),
    ],
)
def test_rank_tags_reports_each_kind_of_evidence(small_site, draft, tag, why, because):
    suggestion = small_site.get_suggestions(limit=2, **draft)[tag]
    assert (suggestion.why, suggestion.because) == (why, because)


def test_mentioned_tag_retrieves_examples_that_have_it(small_site):
    assert small_site.get_suggestions(title="Museum", limit=2)["culture"].why == "similar"


def test_link_rule_after_training_suggests_broader_tag(small_site):
    best = small_site.get_top_suggestion(
        Rule("link", "library", "apiary"), Rule("exclude", "honey"), tags=("apiary",)
    )
    assert (best.tag, best.why, best.because) == ("library", "hierarchy", "apiary")


def test_rank_tags_returns_one_spelling_per_script(small_site):
    rules = Rule("merge", "bus", "buses"), Rule("merge", "防災", "disaster")
    suggestions = small_site.get_suggestions(*rules)
    assert suggestions.keys() & {"bus", "Bus", "buses"} == {"bus"}
    assert {"防災", "disaster"} <= suggestions.keys()


def test_entered_tag_excludes_synonyms_only_in_its_script(small_site):
    rules = Rule("merge", "bus", "buses"), Rule("merge", "防災", "disaster")
    suggestions = small_site.get_suggestions(*rules, tags=("ＢＵＳＥＳ", "防災"))
    assert not suggestions.keys() & {"bus", "Bus", "buses", "防災"}
    assert suggestions["disaster"].because == "防災"


def test_shortlist_grows_when_rules_exclude_most_candidates(trained_site):
    suggestions = trained_site.get_suggestions(
        Rule("exclude_pattern", "^(subject|field|extra[1-3])"), limit=7
    )
    assert suggestions.keys() == {f"extra{digit}" for digit in "0456789"}


def test_paper_method_suggests_unlinked_tags():
    assert Site(SMALL_CATALOGUE, "paper").get_top_suggestion(title="Museum visits").tag == "museum"


def test_edited_dataset_is_held_out(small_site):
    hives = {"title": "Hives on roofs", "notes": "An apiary", "organization": "parks"}
    assert {"apiary", "honey"} <= small_site.get_suggestions(limit=2, **hives).keys()
    assert not {"apiary", "honey"} & small_site.get_suggestions(key="h", **hives).keys()


def test_link_supported_only_by_edited_dataset_is_ignored():
    site = Site(SMALL_CATALOGUE, links=[("culture", "library")])
    draft = {"tags": ("library",)}
    assert site.get_suggestions(**draft)["culture"].why == "hierarchy"
    assert site.get_suggestions(key="d", **draft)["culture"].why == "popular"


def test_editions_form_one_example_that_is_not_held_out():
    editions = [Dataset(f"y{year}", f"Rain {year}", "", ("weather",)) for year in range(2000, 2050)]
    site = Site(SMALL_CATALOGUE + editions)
    assert site.get_top_suggestion(key="y2049", title="Rain 2049").tag == "weather"
    assert site.get_top_suggestion().tag == "bus"


def test_scores_are_calibrated(trained_site):
    hits = expected = 0
    for dataset in generate_datasets(100, seed=1):
        suggestions = trained_site.get_suggestions(
            title=dataset.title, notes=dataset.notes, organization="town"
        )
        assert set(list(suggestions)[:2]) == set(dataset.tags[:2])
        hits += len(suggestions.keys() & dataset.tags)
        expected += sum(suggestion.score for suggestion in suggestions.values())
    assert expected == pytest.approx(hits, rel=0.15)


@pytest.mark.parametrize("count", [0, 1, 20, 150])
def test_serialization_preserves_suggestions(count):
    datasets = list(generate_datasets(count))
    site = Site([*datasets, Dataset("untagged", "Nothing")])
    loaded = Suggester.from_bytes(site.suggester.to_bytes())
    draft = Dataset(title=next(generate_datasets(1)).title)
    suggestions = loaded.rank_tags(draft, site.hierarchy)
    assert suggestions == site.suggester.rank_tags(draft, site.hierarchy)
    assert [suggestion.tag in datasets[0].tags for suggestion in suggestions[:1]] == [True][:count]


def test_rank_tags_accepts_max_tags():
    tags = tuple(f"t{number}" for number in range(MAX_TAGS))
    site = Site([*SMALL_CATALOGUE, Dataset("huge", "Everything", " ".join(tags), tags)])
    assert site.get_top_suggestion(tags=tags[1:]).tag == "t0"


texts = st.text(max_size=30) | st.sampled_from(
    ["bus", "ＢＵＳ stops", "防災", "\ud800", "-", "가스"]
)
datasets = st.builds(
    Dataset, st.sampled_from("abz"), texts, texts, st.lists(texts, max_size=4).map(tuple), texts
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(datasets, max_size=6), datasets, st.integers(0, 6))
def test_ranking_invariants_hold_for_any_input(catalogue, draft, limit):
    site = Site(catalogue)
    suggestions = site.suggester.rank_tags(draft, site.hierarchy, limit)
    scores, names = [s.score for s in suggestions], [fold_text(s.tag) for s in suggestions]
    assert len(set(names)) == len(suggestions) <= limit
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
    assert set(names).isdisjoint(map(fold_text, draft.tags))
    assert all(s.tag in site.build.tags and s.because in ("", *draft.tags) for s in suggestions)


def test_ranking_is_independent_of_input_order(trained_site):
    reversed_site = Site(replace(d, tags=d.tags[::-1]) for d in list(generate_datasets(300))[::-1])
    tags = "extra1", "field2"
    assert reversed_site.get_suggestions(title="w7x1", tags=tags) == trained_site.get_suggestions(
        title="w7x1", tags=tags[::-1]
    )


def test_rank_tags_is_thread_safe(small_site):
    def suggest_tags(dataset):
        return small_site.get_suggestions(title=dataset.title * 9, tags=dataset.tags[:1])

    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(suggest_tags, SMALL_CATALOGUE * 10))
            == list(map(suggest_tags, SMALL_CATALOGUE)) * 10
        )


def test_inference_imports_no_training_library():
    script = "import sys, ckanext.taghierarchy.core.suggest; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"scipy", "sklearn", "gensim"}.isdisjoint(modules)


@pytest.mark.parametrize(
    ("largest", "excess"),
    [
        (Dataset(tags=("a",) * MAX_TAGS), {"tags": ("a",) * (MAX_TAGS + 1)}),
        (Dataset(notes="a" * MAX_TEXT_LENGTH), {"title": "a"}),
        (Dataset(tags=("a" * MAX_TEXT_LENGTH,)), {"tags": ("a" * MAX_TEXT_LENGTH, "b")}),
    ],
)
def test_check_draft_rejects_input_over_limits(small_site, largest, excess):
    check_draft(largest)
    assert small_site.suggester.rank_tags(largest, small_site.hierarchy)
    with pytest.raises(InputError, match=r"at most \d+"):
        check_draft(replace(largest, **excess))
