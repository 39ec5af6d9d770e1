"""Propose a vocabulary from a catalogue's titles, its groups and an imported thesaurus."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..corpus.corpus import Corpus
from ..corpus.embeddings import EmbeddingModel
from ..hierarchy.rules import Rule, get_effective_rules
from ..learning.topics.keywords import make_standard_classifier
from ..learning.topics.scheme import load_standard_scheme
from ..text.lexicon import CATALOGUE_TERMS
from ..text.normalizer import collapse_whitespace, fold_text
from .matching import TermMatcher
from .phrases import PhraseStatistics, find_whole_phrases

MAX_TERMS = 2_000
#: Phrases are found in an evenly spaced sample of this many titles.
MAX_TITLES = 20_000
#: A phrase is proposed if this many titles have it.
MIN_TITLE_COUNT = 2
#: The minimum cosine with a topic's keyword, and the minimum margin over that with a generic
#: keyword: for a single word, and for a compound.
MIN_WORD_COSINE, MIN_WORD_MARGIN = 0.48, 0.05
MIN_COMPOUND_COSINE, MIN_COMPOUND_MARGIN = 0.35, -0.1


class ProposedTerm(NamedTuple):
    name: str
    #: "thesaurus", "group" or "title".
    source: str
    #: The keys of the datasets that are in the group, or have the term in their title.
    dataset_keys: list[str]


def propose_vocabulary(
    corpus: Corpus,
    model: EmbeddingModel | None = None,
    rules: Sequence[Rule] = (),
    is_allowed: Callable[[str], bool] = bool,
) -> list[ProposedTerm]:
    """Return up to `MAX_TERMS` terms for which `is_allowed` is true, the most frequent first.

    A term that is a spelling of an existing tag is spelled as that tag. Without `model`, phrases
    are not tested for being a subject.
    """
    groups = sorted({group for dataset in corpus.datasets for group in dataset.groups})
    names_by_source = {
        "thesaurus": _get_thesaurus_terms(rules),
        "group": [name for name in groups if fold_text(name) not in CATALOGUE_TERMS],
        "title": _extract_title_terms(corpus, model),
    }
    tags, source_by_name = TermMatcher(corpus.tags), dict[str, str]()
    for source, names in names_by_source.items():
        for name in filter(is_allowed, (tags.get_term(n) or collapse_whitespace(n) for n in names)):
            source_by_name.setdefault(name, source)
    terms = [
        ProposedTerm(name, source_by_name[name], keys)
        for name, keys in _find_datasets(corpus, TermMatcher(source_by_name)).items()
        if source_by_name[name] != "title" or len(keys) >= MIN_TITLE_COUNT
    ]
    return sorted(terms, key=lambda term: (-len(term.dataset_keys), term.name))[:MAX_TERMS]


def _get_thesaurus_terms(rules: Sequence[Rule]) -> list[str]:
    """Return the names that `rules` link or merge. An import makes such rules."""
    relations = (rule for rule in get_effective_rules(rules) if rule.kind in ("link", "merge"))
    return sorted({name for rule in relations for name in rule.tags})


def _extract_title_terms(corpus: Corpus, model: EmbeddingModel | None) -> list[str]:
    titles = [dataset.title for dataset in corpus.datasets]
    phrases = find_whole_phrases(titles[:: 1 + len(titles) // MAX_TITLES])
    phrases = [phrase for phrase in phrases if phrase.surfaces.total() >= MIN_TITLE_COUNT]
    if model and phrases:
        phrases = _select_subjects(phrases, corpus, model)
    return [phrase.name for phrase in phrases]


def _select_subjects(
    phrases: list[PhraseStatistics], corpus: Corpus, model: EmbeddingModel
) -> list[PhraseStatistics]:
    """Return the `phrases` that are near a keyword of a standard topic."""
    classifier = make_standard_classifier(load_standard_scheme(corpus), model)
    similarities = classifier.compute_similarities(model.embed_texts([p.name for p in phrases]))
    cosines, generic_cosines = similarities[:, :-1].max(axis=1), similarities[:, -1]
    return [
        phrase
        for phrase, cosine, margin in zip(phrases, cosines, cosines - generic_cosines, strict=True)
        if (
            cosine >= MIN_COMPOUND_COSINE and margin >= MIN_COMPOUND_MARGIN
            if phrase.is_compound
            else cosine >= MIN_WORD_COSINE and margin >= MIN_WORD_MARGIN
        )
    ]


def _find_datasets(corpus: Corpus, matcher: TermMatcher) -> dict[str, list[str]]:
    """Return the keys of the datasets that each term of `matcher` would be preselected for."""
    keys_by_term = defaultdict(list)
    for dataset in corpus.datasets:
        for term in {*matcher.find_terms(dataset.title), *map(matcher.get_term, dataset.groups)}:
            if term:
                keys_by_term[term].append(dataset.key)
    return keys_by_term
