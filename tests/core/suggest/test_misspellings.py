from ckanext.taghierarchy.core.corpus.dataset import Dataset
from tests.core.suggest.sites import Site


def test_rare_typo_is_not_suggested_but_rare_dictionary_word_is():
    common = [Dataset(key, f"Lines {key}", "", ("brooklyn", "train stop")) for key in "abc"]
    site = Site([*common, Dataset("d", "Lines", "", ("brookly", "trian stop", "trail stop"))])
    assert site.get_suggestions(title="Lines").keys() == {"brooklyn", "train stop", "trail stop"}


def test_rare_plural_is_not_a_typo():
    common = [Dataset(key, f"Lines {key}", "", ("bioswale",)) for key in "abc"]
    site = Site([*common, Dataset("d", "Lines", "", ("bioswales",))])
    assert "bioswales" in site.get_suggestions(title="Lines")
