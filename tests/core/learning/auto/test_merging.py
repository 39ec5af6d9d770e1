"""The merging of tags into concepts."""

import pytest

from tests.core.learning.auto.catalogues import get_link_names, learn_hierarchy


@pytest.mark.parametrize(
    "spellings",
    [
        ("flora", "Flora"),
        ("AED", "ＡＥＤ"),
        ("ゴミ", "ｺﾞﾐ", "ごみ"),
        (" geodata", "geodata\n"),
        ("school", "schools"),
        ("city", "cities"),
        ("bus", "buses"),
        ("子供", "子ども"),
        ("コンピュータ", "コンピューター"),
        ("land use", "land-use", "land_use", "landuse"),
        ("réseau", "reseaux"),
        ("occupation-du-sol", "occupation des sols"),
        ("health & safety", "health and safety"),
        ("대기 오염", "대기오염"),
        ("global positioning system", "global positioning system (GPS)"),
        ("plan-local-urbanisme", "plu-plan-local-urbanisme"),
    ],
)
def test_spelling_variants_form_one_concept(spellings):
    (concept,) = learn_hierarchy([tag] for tag in spellings).concepts
    assert set(concept.tags) == set(spellings)


@pytest.mark.parametrize(
    "tags",
    [
        ("new", "news"),
        ("aid", "AIDS"),
        ("plu", "plus"),
        ("water quality index", "water quality index (EPA)"),
        ("dca", "dcas"),
        ("côte", "côté"),
        ("march", "marche"),
        ("橋", "箸"),
        ("科学", "化学"),
        ("C", "C++", "C#"),
        ("1.5", "15", "1 5"),
        ("-5", "5"),
        ("vitamine", "vitamine d"),
        ("exports to china", "exports from china"),
        ('a"b', "a\\b", "*x", "{!x}"),
    ],
)
def test_similar_tags_with_different_meanings_are_not_merged(tags):
    assert len(learn_hierarchy([tag] for tag in tags).concepts) == len(tags)


def test_translation_on_same_datasets_is_merged():
    subjects = "地震", "洪水", "火山"
    hierarchy = learn_hierarchy([["災害", "disaster", subject] for subject in subjects] * 3)
    assert set(hierarchy.find_concept("disaster").tags) == {"災害", "disaster"}
    assert get_link_names(hierarchy) == {("災害", subject) for subject in subjects}


def test_ambiguous_translations_are_not_merged():
    assert len(learn_hierarchy([["災害", "disaster", "地図", "maps"]] * 9).concepts) == 4


def test_acronym_translation_with_one_tag_set_is_pending():
    hierarchy = learn_hierarchy([["GIS", "海洋"]] * 9)
    assert len(hierarchy.concepts) == 2
    assert [merge.reason.kind for merge in hierarchy.pending_merges] == ["translation"]


def test_initials_are_merged_only_if_they_cooccur():
    together = learn_hierarchy([["AED", "automated external defibrillator"]] * 2)
    separate = learn_hierarchy([["AED"], ["automated external defibrillator"]] * 2)
    assert (len(together.concepts), len(separate.concepts)) == (1, 2)


def test_initials_with_two_expansions_are_pending():
    expansions = "american community survey", "annual crime statistics"
    one = learn_hierarchy([["ACS", expansions[0]]] + [["ACS"]] * 5)
    two = learn_hierarchy([["ACS", expansion] for expansion in expansions] + [["ACS"]] * 5)
    assert len(one.concepts) == 1
    assert len(two.concepts) == 3
    assert {merge.second for merge in two.pending_merges} == set(expansions)


def test_slug_elision_is_restored_from_text():
    tags = "qualite-de-leau", "qualite-eau", "prix-du-lait", "prix-ait"
    hierarchy = learn_hierarchy([[tag] for tag in tags], "Le prix du lait et la qualité de l'eau")
    merged = [set(concept.tags) for concept in hierarchy.concepts if len(concept.tags) > 1]
    assert merged == [{"qualite-de-leau", "qualite-eau"}]
