"""The merging of a corpus's tags into concepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from ...arrays.sparse import make_incidence_matrix
from ...corpus.corpus import Corpus
from ...hierarchy.build import Merge
from ...text.lexicon import GRAMMARS
from ...text.normalizer import fold_text
from . import merging
from .languages import detect_tag_languages, find_elisions
from .phrases import Phrase, parse_phrase
from .usage import TagUsage

# A tag does not start with an article, so its first word has lost no elision.
_NON_INITIAL_WORD = regex.compile(r"(?<=[ _-])[a-z]+")


@dataclass(frozen=True)
class Vocabulary:
    """Groups of tags, indexed as the columns of `usage`. The most used tag represents a group."""

    tags: Sequence[str]
    #: The folded `tags`.
    keys: Sequence[str]
    languages: Sequence[str]
    phrases: Sequence[Phrase]
    usage: TagUsage

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def is_numbered(self) -> np.ndarray:
        return np.array([phrase.is_numbered for phrase in self.phrases], dtype=bool)

    @cached_property
    def is_list(self) -> np.ndarray:
        return np.array([bool(phrase.items) for phrase in self.phrases], dtype=bool)

    def merge_entries(self, group_indices: np.ndarray) -> "Vocabulary":
        """Return the vocabulary in which entry i belongs to entry ``group_indices[i]``."""
        # A tie goes to the non-Latin tag, which shares terms with the site's other tags.
        is_latin = [phrase.script == "Latin" for phrase in self.phrases]
        lengths = [len(key) for key in self.keys]
        order = np.lexsort(np.array([lengths, is_latin, -self.usage.dataset_counts]))
        representatives = order[np.unique(group_indices[order], return_index=True)[1]].tolist()
        return Vocabulary(
            [self.tags[index] for index in representatives],
            [self.keys[index] for index in representatives],
            [self.languages[index] for index in representatives],
            [self.phrases[index] for index in representatives],
            self.usage.merge_columns(group_indices),
        )


class MergedTags(NamedTuple):
    concepts: Vocabulary
    merges: list[Merge]
    #: The names of the concepts, such as 災害 and "disaster", with only spelling variants merged.
    names: Vocabulary
    #: Shape (names,): the concept of each name.
    concept_indices: np.ndarray


def merge_tags(corpus: Corpus) -> MergedTags:
    """Merge spelling variants, then translations and initials, which are counted over them."""
    names, variants, _ = _apply_matches(_parse_tags(corpus), merging.find_spelling_variants)
    concepts, equivalents, concept_indices = _apply_matches(
        names, merging.find_translations, merging.find_initialisms
    )
    return MergedTags(concepts, variants + equivalents, names, concept_indices)


def _apply_matches(
    vocabulary: Vocabulary, *finders: merging.MatchFinder
) -> tuple[Vocabulary, list[Merge], np.ndarray]:
    """Return the merged vocabulary, all merges, and the new index of each entry."""
    keys, phrases, usage = vocabulary.keys, vocabulary.phrases, vocabulary.usage
    matches = [match for find_matches in finders for match in find_matches(keys, phrases, usage)]
    merges = [Merge(keys[m.first], keys[m.second], m.confidence, m.reason) for m in matches]
    group_indices = merging.group_matches(matches, len(keys))
    return vocabulary.merge_entries(group_indices) if matches else vocabulary, merges, group_indices


def _parse_tags(corpus: Corpus) -> Vocabulary:
    """Return a vocabulary with an entry for each distinct folded tag."""
    folded_tags = [fold_text(tag) for tag in corpus.tags]
    tag_by_key = dict(zip(folded_tags, corpus.tags, strict=True))
    keys = sorted(tag_by_key)
    index_by_key = {key: index for index, key in enumerate(keys)}
    columns = [index_by_key[key] for key in folded_tags]
    membership = make_incidence_matrix(range(len(columns)), columns, (len(columns), len(keys)))
    usage = TagUsage(corpus.tag_matrix @ membership)
    languages = detect_tag_languages(corpus, usage)
    has_romance_tags = any(GRAMMARS[language].head_first for language in set(languages))
    elisions = find_elisions(corpus) if has_romance_tags else {}
    restored = (_NON_INITIAL_WORD.sub(lambda m: elisions.get(m[0], m[0]), key) for key in keys)
    phrases = list(map(parse_phrase, restored, languages))
    return Vocabulary([tag_by_key[key] for key in keys], keys, languages, phrases, usage)
