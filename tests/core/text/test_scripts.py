import pytest

from ckanext.taghierarchy.core.text.scripts import detect_script, get_locale_script, is_unspaced


@pytest.mark.parametrize(
    ("text", "locale", "script"),
    [("été", "sr_Latn", "Latin"), ("LPガス", "ja", "Japanese"), ("вода", "uk_UA", "Cyrillic")],
)
def test_text_and_locale_have_same_script_name(text, locale, script):
    assert detect_script(text) == get_locale_script(locale) == script


def test_is_unspaced_depends_on_script():
    assert [*map(is_unspaced, ["発電", "น้ำ", "вода", ""])] == [True, True, False, False]
