from pathlib import Path

import pytest

from ckanext.taghierarchy.core.arrays.archive import open_archive, pack_archive
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.suggest import Suggester, features, storage, suggester
from ckanext.taghierarchy.core.suggest.feature_names import FEATURE_NAMES

DRAFT = Dataset(title="w7x1 w7x2", notes="Not subject3", tags=("extra1",), organization="town")


def rank_stored(data, site):
    return Suggester.from_bytes(data).rank_tags(DRAFT, site.hierarchy)


def test_every_computed_feature_is_named(trained_site, monkeypatch):
    computed = {}

    def record_features(*arguments):
        computed.update(features.compute_features(*arguments))
        return computed

    monkeypatch.setattr(suggester, "compute_features", record_features)
    trained_site.suggester.rank_tags(DRAFT, trained_site.hierarchy)
    assert sorted(computed) == sorted(FEATURE_NAMES)


def test_reordering_features_in_code_keeps_stored_scores(trained_site, monkeypatch):
    data = trained_site.suggester.to_bytes()
    expected = rank_stored(data, trained_site)

    def compute_reversed_features(*arguments):
        return dict(reversed(features.compute_features(*arguments).items()))

    monkeypatch.setattr(suggester, "compute_features", compute_reversed_features)
    monkeypatch.setattr(storage, "FEATURE_NAMES", FEATURE_NAMES[::-1])
    assert rank_stored(data, trained_site) == expected


@pytest.mark.parametrize("names", [FEATURE_NAMES[:-1], (*FEATURE_NAMES[:-1], "renamed")])
def test_model_with_other_features_is_rejected(small_site, monkeypatch, names):
    monkeypatch.setattr(storage, "FEATURE_NAMES", names)
    with pytest.raises(InputError, match="another version"):
        Suggester.from_bytes(small_site.suggester.to_bytes())


def test_model_with_any_renamed_key_is_rejected(small_site):
    with open_archive(small_site.suggester.to_bytes()) as (document, arrays):
        assert len(arrays) > 30
    for key in arrays:
        renamed = {name + "2" * (name == key): array for name, array in arrays.items()}
        with pytest.raises(InputError, match=key):
            Suggester.from_bytes(pack_archive(document, renamed))


def test_model_of_format_1_is_rejected():
    data = (Path(__file__).parents[1] / "stored/format-1.suggester").read_bytes()
    with pytest.raises(InputError, match="another version"):
        Suggester.from_bytes(data)
