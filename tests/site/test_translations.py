import gettext
import string

from devtools import messages


def fields(text):
    return {field[1] for field in string.Formatter().parse(text)} - {None}


def test_every_string_has_a_compiled_japanese_translation_with_the_same_fields():
    japanese = gettext.translation(messages.DOMAIN, messages.I18N_DIRECTORY, ["ja"])
    for message in list(messages.extract_messages())[1:]:
        english = message.id[-1] if message.pluralizable else message.id
        translated = (
            japanese.ngettext(*message.id, 2) if message.pluralizable else japanese.gettext(english)
        )
        assert translated != english
        assert fields(translated) == fields(english)
        # Templates put translations into attributes as they are, and pass them through `%`.
        assert set(translated).isdisjoint('"<%')


def test_errors_from_the_core_reach_a_page_in_its_language(portal, admin):
    page = portal.get_page("/ja/tag-hierarchy", admin, status=400, q="x" * 1001)
    assert "1000 文字以内" in page.text
