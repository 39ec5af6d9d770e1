"""Morphological analysis of Japanese, with MeCab and UniDic."""

import csv
import re
import threading
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

import fugashi
import unidic_lite

from .tokens import PartOfSpeech

# UniDic tags 業 in 製造業 as a suffix, 省 in 省エネルギー as a prefix, 可能 as an adjectival noun.
_PARTS_OF_SPEECH = {
    **dict.fromkeys(("名詞", "接頭辞", "接尾辞", "形状詞"), PartOfSpeech.NOUN),
    "動詞": PartOfSpeech.VERB,
    "形容詞": PartOfSpeech.ADJECTIVE,
}
_PARTICLE_TAGS = {"助詞", "助動詞", "補助記号"}
# MeCab takes a NUL-terminated UTF-8 string. The length limit bounds the size of its lattice.
_TAGGABLE_SEGMENT = re.compile(r"[^\0\ud800-\udfff]{1,2000}")
_thread_state = threading.local()


class Morpheme(NamedTuple):
    surface: str
    #: UniDic's fields. They are None for digits and unknown words.
    feature: Any

    @property
    def dictionary_form(self) -> str:
        """The uninflected form, in the orthography of the text."""
        return self.feature.orthBase or self.surface

    @property
    def lemma(self) -> str:
        """The form shared by orthographic variants, such as 子供 and 子ども.

        A proper noun keeps its surface, since its UniDic lemma is its reading.
        """
        return (
            self.surface if self.feature.pos2 == "固有名詞" else self.feature.lemma or self.surface
        )

    @property
    def part_of_speech(self) -> PartOfSpeech:
        if self.feature.pos2 == "数詞":
            return PartOfSpeech.NUMERAL
        return _PARTS_OF_SPEECH.get(self.feature.pos1, PartOfSpeech.FUNCTION)

    @property
    def is_particle(self) -> bool:
        """Whether this is a particle, an auxiliary verb or punctuation."""
        return self.feature.pos1 in _PARTICLE_TAGS

    @property
    def is_place_name(self) -> bool:
        return self.feature.pos3 == "地名"


def analyze_japanese(text: str) -> list[Morpheme]:
    """Split `text` into morphemes. Whitespace, NUL and lone surrogates are skipped."""
    tagger = get_tagger()
    return [
        _parse_morpheme(node.surface, node.feature_raw)
        for segment in _TAGGABLE_SEGMENT.findall(text)
        for node in tagger(segment)
    ]


# Parsing the features costs more than tagging, and a few thousand morphemes cover most text.
@lru_cache(maxsize=4096)
def _parse_morpheme(surface: str, features_csv: str) -> Morpheme:
    fields = zip_longest(fugashi.UnidicFeatures26._fields, next(csv.reader([features_csv])))
    return Morpheme(surface, fugashi.UnidicFeatures26._make(value for _, value in fields))


def get_tagger() -> Any:
    """Return this thread's tagger. Each call to a tagger invalidates its previous nodes."""
    if not hasattr(_thread_state, "tagger"):
        directory = unidic_lite.DICDIR
        _thread_state.tagger = fugashi.Tagger(f'-d "{directory}" -r "{directory}/mecabrc"')
    return _thread_state.tagger
