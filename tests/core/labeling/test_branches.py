import os
import random
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path

import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.labeling import label_hierarchy
from ckanext.taghierarchy.core.labeling.themes import MAX_THEMES
from ckanext.taghierarchy.core.pipeline import make_build

DISTRICTS = ["north", "south", "east", "west"]


def label_datasets(datasets, rules=(), boilerplate=()):
    corpus = Corpus(datasets)
    build = make_build(corpus, "auto", LearnedRelations(boilerplate=list(boilerplate)))
    return label_hierarchy(corpus, assemble_hierarchy(build, rules))


def make_series(tag, title, notes=""):
    return [Dataset(title=f"{title} {name}", notes=notes, tags=(tag,)) for name in DISTRICTS]


def make_subject_datasets(count):
    """Subjects with words of their own. A tag is the subject's number and two of its words."""
    for number, letters in zip(range(count), product("bdfgkl", repeat=2), strict=False):
        words = ["".join(letters) + ending for ending in ("ora", "ina", "ulo", "emi")]
        for pair in combinations(words, 2):
            yield Dataset(title=" ".join(pair), tags=(f"{number} {' '.join(pair)}",))


def test_branch_is_labelled_from_its_descendants_datasets():
    datasets = [
        *make_series("Wind", "Turbine output forecast"),
        *make_series("bus", "Route timetable"),
        Dataset(title="Overview", tags=("energy",)),
        Dataset(title="Ferry piers", tags=("ferry",)),
    ]
    labels, _ = label_datasets(datasets, [Rule("link", "energy", "wind")])
    assert labels == {
        "wind": ["turbine+output+forecast"],
        "energy": ["turbine+output+forecast"],
        "bus": ["route+timetable"],
    }


def test_word_shared_with_sibling_scores_lower():
    datasets = [
        *make_series("wind", "Capacity generator output turbine"),
        Dataset(title="Capacity generator output", tags=("solar",)),
        Dataset(title="Overview", tags=("energy",)),
    ]
    wind, solar = Rule("link", "energy", "wind"), Rule("link", "energy", "solar")
    assert label_datasets(datasets, [wind])[0]["wind"] == ["capacity+generator+output"]
    assert "capacity+generator+turbine" in label_datasets(datasets, [wind, solar])[0]["wind"]


@pytest.mark.parametrize(
    ("title", "notes", "label"),
    [
        ("Tree census, January {year} (FY{year})", "", "tree+census"),
        ("Tree census", '<a href="https://arbor.example/{year}">CSV</a>&nbsp;', "tree+census"),
        ("Tree census", "Accuracy is never guaranteed. Revised {year}.", "tree+census"),
        ("平成{year}年度 地球温暖化の対策について", "", "地球+温暖化+対策"),
    ],
)
def test_dates_urls_markup_and_boilerplate_are_not_label_words(title, notes, label):
    editions = [
        Dataset(title=title.format(year=year), notes=notes.format(year=year), tags=("tag",))
        for year in range(2010, 2020)
    ]
    assert label_datasets(editions)[0] == {"tag": [label]}


def test_editions_count_as_one_document():
    editions = [Dataset(title=f"Fee schedule {year}", tags=("bus",)) for year in range(1990, 2020)]
    labels, _ = label_datasets([*editions, *make_series("bus", "Route timetable")])
    assert labels == {"bus": ["route+timetable"]}


def test_site_wide_word_is_not_a_label_word():
    datasets = [d for tag in ("bus", "tram", "ferry") for d in make_series(tag, f"Borough {tag}")]
    assert label_datasets(datasets)[0] == {"bus": ["bus"], "tram": ["tram"], "ferry": ["ferry"]}


@pytest.mark.parametrize(
    "datasets",
    [[], [Dataset()], [Dataset(title="Trees")], [Dataset(tags=(tag,)) for tag in "aaabbb"]],
    ids=["no datasets", "an empty one", "no tags", "no text"],
)
def test_catalogue_without_text_or_tags_has_no_labels_or_themes(datasets):
    assert label_datasets(datasets) == ({}, [])


def test_roots_that_share_words_share_a_theme():
    _, themes = label_datasets(make_subject_datasets(4))
    numbers = sorted(sorted(member[0] for member in theme) for theme in themes)
    assert numbers == [[number] * 6 for number in "0123"]


def test_number_of_themes_is_limited():
    _, themes = label_datasets(make_subject_datasets(30))
    assert len(themes) == MAX_THEMES


def test_theme_has_only_roots_that_are_not_boilerplate():
    datasets = list(make_subject_datasets(4))
    parent, child, boilerplate, *others = (dataset.tags[0] for dataset in datasets)
    _, themes = label_datasets(datasets, [Rule("link", parent, child)], [boilerplate])
    assert {member for theme in themes for member in theme} == {parent, *others}


def make_mixed_catalogue():
    rng = random.Random(0)
    pool = list(make_subject_datasets(8))
    pairs = (rng.sample(pool, 2) for _ in range(150))
    return [Dataset(title=a.title, notes=b.title, tags=a.tags + b.tags) for a, b in pairs]


def test_labels_are_independent_of_hash_seed_and_dataset_order():
    code = "from test_branches import *; print(ascii(label_datasets(make_mixed_catalogue()[::-1])))"
    labels, themes = label_datasets(make_mixed_catalogue())
    assert labels and themes
    for seed in "12":
        path = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
        environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": path}
        output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        assert output.strip() == ascii((labels, themes))
