"""Closed word classes and word order by language. Latin words are listed without accents."""

from functools import cache
from typing import NamedTuple

import regex


class Grammar(NamedTuple):
    #: Whether a compound starts with its head (qualité de l'air) or ends with it (air quality).
    head_first: bool
    articles: str
    conjunctions: str
    prepositions: str

    @property
    def function_words(self) -> set[str]:
        return {*self.articles.split(), *self.conjunctions.split(), *self.prepositions.split()}


GRAMMARS = {
    "en": Grammar(False, "the an", "and or", "of in on for by to with at from per under into"),
    "de": Grammar(False, "die das", "und oder", "der von im mit nach fur zur zum bei aus"),
    "nl": Grammar(False, "het een", "en", "van voor naar bij"),
    "fr": Grammar(True, "le la les l un une", "et ou", "de du des d a au aux en par pour sur dans"),
    "es": Grammar(True, "el la los las", "y", "de del en por para con"),
    "it": Grammar(True, "il lo la gli le", "e ed", "di del della dei delle degli per nel con"),
    "pt": Grammar(True, "os", "e ou", "de da do das dos em por para"),
}


def _parse_word_list(text: str) -> frozenset[str]:
    return frozenset(entry.strip() for entry in text.split(","))


#: Words that negate a phrase's head: "non-fiction" is not a kind of fiction.
NEGATIONS = _parse_word_list(
    "non, not, no, anti, except, excluding, without, than, sans, hors, sauf, sin, senza, sem,"
    "nicht, ohne, 非, 不, 無, 未, 脱, 反, 以外, 除く"
)

#: Terms that do not describe a subject: placeholders, "open data" and file formats.
CATALOGUE_TERMS = _parse_word_list(
    "none, null, n/a, unknown, undefined, unspecified, not specified, not applicable, other, misc,"
    "miscellaneous, general, tag, keyword, autre, divers, aucun, otro, altro, outro, sonstiges,"
    "overig, なし, その他, 기타, 없음,"
    "open data, données ouvertes, datos abiertos, dados abertos, dati aperti, offene daten,"
    "オープンデータ, 공공데이터, 开放数据,"
    "data, dataset, metadata, information, données, jeu de données, datos, dados, dati, daten,"
    "データ, データセット, 情報, 데이터, 정보,"
    "api, csv, json, xml, xls, xlsx, excel, pdf, html, rdf, shp, shapefile, geojson, kml, wms, wfs"
)

FUNCTION_WORDS = frozenset().union(*(grammar.function_words for grammar in GRAMMARS.values()))

#: Words that are optional between two nouns of a tag.
LINKING_WORDS = _parse_word_list(
    "and, of, the, et, de, du, des, d, l, la, le, les, del, di, und, の, と"
)

#: French and Italian words that lose their vowel before another: l'eau, dell'aria.
ELIDED_WORDS = _parse_word_list("d, l, dell, all")

#: Adjectives that precede their noun in head-initial languages: grand public, San José.
LEADING_ADJECTIVES = _parse_word_list(
    "grand, grande, petit, petite, haut, haute, bas, basse, bon, bonne, nouveau, nouvelle, vieux,"
    "premier, premiere, ancien, ancienne, saint, sainte, gran, san, santa, santo, sao, alto, alta"
)

DATE_UNITS = _parse_word_list(
    "year, fy, cy, q, quarter, annee, ano, anno, jahr, 년, 년도, 월,"
    "年, 年度, 元, 元年, 月, 日, 版, 明治, 大正, 昭和, 平成, 令和"
)

#: Bound morphemes that start neoclassical compounds: neuro-, micro-, meta-.
COMBINING_FORM = regex.compile(r"\w{3,}o|bio|geo|eco|meta|epi|multi|tele|sub")

#: Common suffixes of stemmed adjectives in English and the Romance languages.
ADJECTIVE_ENDING = regex.compile(
    r"(?<=...)(?:[ae]l|ale|elle|ic|ique|ive|if|ary|aire|[ai]ble|ly|ed)$"
)


@cache
def get_country_names(language: str) -> frozenset[str]:
    """Return the names of the countries in `language`, from Unicode's CLDR."""
    from babel import Locale

    names = Locale(language).territories
    return frozenset(name for code, name in names.items() if code.isalpha())


@cache
def get_month_names(language: str) -> frozenset[str]:
    """Return the case-folded names of the months in `language`, from Unicode's CLDR."""
    from babel import Locale

    return frozenset(name.casefold() for name in Locale(language).months["format"]["wide"].values())
