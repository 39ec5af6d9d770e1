"""The proposed vocabulary, on invented titles."""

import random

import pytest

from ckanext.taghierarchy.core.autotag.extraction import propose_vocabulary
from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.embeddings import load_embedding_model
from ckanext.taghierarchy.core.hierarchy.rules import Rule


def make_corpus(titles, **fields):
    return Corpus(Dataset(str(i), title, **fields) for i, title in enumerate(titles))


def propose_names(titles, **options):
    return {term.name for term in propose_vocabulary(make_corpus(titles), **options)}


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["避難所一覧", "港区の避難所（令和3年度）"], {"避難所"}),
        (["ハザードマップ_洪水", "ﾊｻﾞｰﾄﾞﾏｯﾌﾟについて", "ハザードマップ"], {"ハザードマップ"}),
        (["平成27年国勢調査", "令和2年国勢調査結果"], {"国勢調査"}),
        (["平成20年度公立大学", "平成21年度公立大学"], {"公立大学"}),
        (["学校別給食費", "地区別給食費の推移"], {"給食費"}),
        (["新宿区立図書館", "横浜市立図書館一覧"], {"図書館"}),
        (["下水道の概要", "下水道年報"], {"下水道"}),
        (["住民基本台帳 1月", "住民基本台帳 2月"], {"住民基本台帳"}),
        (["基礎調査の結果", "基礎調査報告書"], set()),
        (
            ["Motor Vehicle Collisions 2020", "List of motor vehicle collisions"],
            {"motor vehicle collisions"},
        ),
        (["Annual report: AED locations", "AED (historical)"], {"AED"}),
        (["Archived and automated", "Automated data"], set()),
    ],
)
def test_propose_vocabulary_returns_whole_terms(titles, expected):
    assert propose_names(titles) == expected


def test_propose_vocabulary_ignores_phrase_of_one_title():
    assert propose_names(["Bus stops", "Tram lines"]) == set()


def test_propose_vocabulary_with_model_drops_words_that_are_no_subject():
    titles = ["Hospitals", "Things", "病院", "様子"] * 2
    assert propose_names(titles, model=load_embedding_model()) == {"hospitals", "病院"}


def test_propose_vocabulary_takes_groups_and_mentioned_thesaurus_terms():
    corpus = make_corpus(["Rules for health and safety"], groups=("Work", "Other"))
    rules = [Rule("link", "labour", "Health and safety"), Rule("block", "rules", "x")]
    terms = propose_vocabulary(corpus, rules=rules)
    assert terms == [("Health and safety", "thesaurus", ["0"]), ("Work", "group", ["0"])]


def test_propose_vocabulary_spells_term_as_existing_tag():
    corpus = make_corpus(["Bus stops", "bus stops 2020"], tags=("Bus Stop",))
    assert [term.name for term in propose_vocabulary(corpus)] == ["Bus Stop"]


def test_propose_vocabulary_omits_terms_that_are_not_allowed():
    assert propose_names(["避難所", "公園"] * 2, is_allowed=lambda n: n != "公園") == {"避難所"}


@pytest.mark.parametrize("seed", range(5))
def test_propose_vocabulary_is_independent_of_dataset_order(seed):
    rng = random.Random(seed)
    words = ["公園", "所", "小", "Bus", "bus", "stops", " ", " of ", "2020", "・", "一覧", "\ud800"]
    datasets = [Dataset(str(i), "".join(rng.choices(words, k=5))) for i in range(80)]
    expected = propose_vocabulary(Corpus(datasets))
    assert expected
    assert propose_vocabulary(Corpus(rng.sample(datasets, len(datasets)))) == expected
