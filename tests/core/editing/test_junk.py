import pytest

from ckanext.taghierarchy.core.editing.junk import get_junk_message


@pytest.mark.parametrize("tag", ["Enter keywords", "000", "roads; bridges", "タグを入力", "--"])
def test_junk_tag_is_flagged(tag):
    assert get_junk_message(tag)


@pytest.mark.parametrize("tag", ["311", "2020", "price tags", "arts, culture", "水", "C++"])
def test_ordinary_tag_is_not_flagged(tag):
    assert not get_junk_message(tag)
