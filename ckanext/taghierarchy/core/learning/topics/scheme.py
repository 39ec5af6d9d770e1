"""Topic schemes: the standard one, and the groups of a site."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...arrays.dense import get_top_k_indices
from ...arrays.sparse import make_incidence_matrix
from ...corpus.corpus import Corpus
from ...hierarchy.topic import MAX_TOPIC_COUNT, Topic, TopicDefinition, make_topic_ids
from ...text.lexicon import GRAMMARS
from ...text.normalizer import strip_accents
from ...text.tokenizer import tokenize_text

#: The names are in English unless this share of a catalogue's tokens identifies another language.
MIN_LANGUAGE_SHARE = 0.01
#: A group's keywords are this many of its tags, of which it has `MIN_GROUP_KEYWORD_SHARE`.
GROUP_KEYWORD_COUNT = 40
MIN_GROUP_KEYWORD_SHARE = 0.6

_TEXT_FIELDS = ("descriptions", "synonyms", "keywords")
_UMLAUT_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class StandardScheme(NamedTuple):
    definitions: list[TopicDefinition]
    #: Words that catalogues use in any topic, such as "report".
    generic_keywords: tuple[str, ...]


def load_standard_scheme(corpus: Corpus) -> StandardScheme:
    """Read the standard scheme, with each `Topic.name` in the main language of `corpus`."""
    document = json.loads(files(__package__).joinpath("standard_scheme.json").read_bytes())
    entries, generic_keywords = document["topics"], document["generic_keywords"]
    samples = {
        language: " ".join([text, *(e[f][language] for e in entries for f in _TEXT_FIELDS)])
        for language, text in generic_keywords.items()
    }
    language = _detect_language(corpus, samples)
    definitions = [
        TopicDefinition(
            Topic(e["id"], e["names"][language], e["names"], e["descriptions"], e["eu_theme"]),
            _split_terms(e["synonyms"]),
            _split_terms(e["keywords"]),
        )
        for e in entries
    ]
    return StandardScheme(definitions, _split_terms(generic_keywords))


def _split_terms(terms_by_language: Mapping[str, str]) -> tuple[str, ...]:
    """Return the distinct terms, with the spellings without accents that slugs have."""
    text = ", ".join(terms_by_language.values()).lower()
    spellings = ", ".join([text, strip_accents(text), text.translate(_UMLAUT_DIGRAPHS)])
    return tuple(dict.fromkeys(spellings.split(", ")))


def _detect_language(corpus: Corpus, samples: Mapping[str, str]) -> str:
    """Return the language whose sample text has the most tokens of `corpus` to itself."""
    forms = {language: {w.form for w in tokenize_text(text)} for language, text in samples.items()}
    for language in forms.keys() & GRAMMARS:
        forms[language] |= GRAMMARS[language].function_words
    language_counts = Counter(form for found in forms.values() for form in found)
    language_by_form = {f: lang for lang in forms for f in forms[lang] if language_counts[f] == 1}
    texts = corpus.texts
    # Only titles and tags count, since one publisher's long descriptions could outweigh the rest.
    tokens = texts.token_rows.take(np.r_[corpus.title_indices, : len(corpus.tags)]).items
    token_counts = Counter({"en": MIN_LANGUAGE_SHARE * len(tokens)})
    for word, count in zip(texts.words, np.bincount(tokens).tolist(), strict=False):
        if word.form in language_by_form:
            token_counts[language_by_form[word.form]] += count
    return token_counts.most_common(1)[0][0]


def define_group_topics(corpus: Corpus) -> tuple[list[TopicDefinition], sparse.csr_array]:
    """Return a topic for each of the largest groups, and a (datasets, topics) membership matrix."""
    sizes = Counter(group for d in corpus.datasets for group in d.groups if group.strip())
    names = sorted(sorted(sizes, key=lambda name: (-sizes[name], name))[:MAX_TOPIC_COUNT])
    memberships = _make_membership_matrix(corpus, names)
    counts = (memberships.T @ corpus.tag_matrix).toarray()
    grouped_counts = corpus.tag_matrix[np.diff(memberships.indptr) > 0].sum(axis=0)
    counts[counts < MIN_GROUP_KEYWORD_SHARE * (grouped_counts + 1)] = 0
    definitions = [
        TopicDefinition(
            Topic(topic_id, name),
            keywords=tuple(corpus.tags[i] for i in get_top_k_indices(row, GROUP_KEYWORD_COUNT)),
        )
        for topic_id, name, row in zip(make_topic_ids(names), names, counts, strict=True)
    ]
    return definitions, memberships


def _make_membership_matrix(corpus: Corpus, names: Sequence[str]) -> sparse.csr_array:
    index = {name: i for i, name in enumerate(names)}
    pairs = [
        (row, index[g]) for row, d in enumerate(corpus.datasets) for g in d.groups if g in index
    ]
    rows, columns = np.array(pairs, np.intp).reshape(-1, 2).T
    return make_incidence_matrix(rows, columns, (len(corpus.datasets), len(names)))
