"""Detection of equivalent tags: spelling variants, translations and initials."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse.csgraph import connected_components

from ...arrays.dense import max_by_group
from ...arrays.sparse import (
    compute_row_products,
    get_entries,
    get_row_indices,
    make_incidence_matrix,
)
from ...hierarchy.build import DEFAULT_MIN_CONFIDENCE
from ...hierarchy.reasons import Reason
from ...text.normalizer import strip_accents
from ...text.stemmer import stem_word
from .phrases import Phrase
from .usage import TagUsage

#: The confidence of a match. One with `LOW_CONFIDENCE` awaits review.
HIGH_CONFIDENCE, MEDIUM_CONFIDENCE, LOW_CONFIDENCE = 0.95, 0.8, 0.4

#: In words up to this length an accent often changes the meaning: côte, côté.
MAX_SHORT_WORD_LENGTH = 4
#: A Latin tag up to this length may be an acronym.
MAX_ACRONYM_LENGTH = 3
#: The cosine of PPMI vectors from which an ambiguous spelling variant is merged.
MIN_CONTEXT_SIMILARITY = 0.05

#: The Jaccard index of the datasets of a tag and its translation.
MIN_TRANSLATION_OVERLAP = 0.8
#: Overlaps that differ by less are tied.
OVERLAP_TOLERANCE = 1e-6
#: A site is bilingual if this fraction of one script's repeated tags have a translation.
MIN_BILINGUAL_FRACTION = 0.3
#: The tag sets that a translation needs on a bilingual site if one of its tags may be an acronym.
MIN_ACRONYM_TRANSLATION_SUPPORT = 4
#: The tag sets that a translation needs on a site that is not bilingual.
MIN_MONOLINGUAL_TRANSLATION_SUPPORT = 20

#: The fraction of a phrase's datasets that must have its initials too.
MIN_INITIALS_OVERLAP = 0.5

_PRONOUNCEABLE_TRIGRAM = regex.compile("[^aeiou][aeiou].")


class Match(NamedTuple):
    """Two equivalent tags, by index."""

    first: int
    second: int
    confidence: float
    reason: Reason


#: Takes the folded tags, their phrases and their usage.
MatchFinder = Callable[[Sequence[str], Sequence[Phrase], TagUsage], Iterator[Match]]


def find_spelling_variants(
    keys: Sequence[str], phrases: Sequence[Phrase], usage: TagUsage
) -> Iterator[Match]:
    """Match each tag with the most used one that has the same `Phrase.spelling_key`."""
    most_used: dict[str, int] = {}
    pairs = [
        (first, second)
        for second in np.argsort(-usage.dataset_counts, kind="stable").tolist()
        if (first := most_used.setdefault(phrases[second].spelling_key, second)) != second
    ]
    firsts, seconds = np.array(pairs, dtype=int).reshape(-1, 2).T
    similarities = compute_row_products(usage.ppmi_vectors, firsts, usage.ppmi_vectors, seconds)
    for (first, second), similarity in zip(pairs, similarities, strict=True):
        if phrases[first].script == "Latin" and _is_ambiguous_variant(keys[first], keys[second]):
            is_supported = similarity >= MIN_CONTEXT_SIMILARITY
            confidence = MEDIUM_CONFIDENCE if is_supported else LOW_CONFIDENCE
        else:
            confidence = HIGH_CONFIDENCE
        yield Match(first, second, confidence, Reason("spelling"))


def _is_ambiguous_variant(first: str, second: str) -> bool:
    """Return whether two tags with the same stems may be different words."""
    letters = ["".join(filter(str.isalnum, tag)) for tag in (first, second)]
    shorter, longer = sorted(map(strip_accents, letters), key=len)
    if shorter == longer:
        # côte and côté, but not école and ecole.
        is_distinctive = len(shorter) <= MAX_SHORT_WORD_LENGTH or not any(map(str.isascii, letters))
        return letters[0] != letters[1] and is_distinctive
    if len(shorter) <= MAX_ACRONYM_LENGTH:
        # DCA and DCAS, but not car and cars.
        return not _PRONOUNCEABLE_TRIGRAM.fullmatch(shorter) and not longer.endswith("x")
    # March and marche: the difference is not a plural ending.
    return longer.endswith("e") != shorter.endswith("e") and not longer.endswith(("s", "x"))


def find_translations(
    keys: Sequence[str], phrases: Sequence[Phrase], usage: TagUsage
) -> Iterator[Match]:
    """Match tags in different scripts that are on nearly the same datasets."""
    scripts = np.unique([phrase.script for phrase in phrases], return_inverse=True)[1]
    pairs = _find_mutual_best_overlaps(phrases, scripts, usage)
    repeated_tag_counts = np.bincount(scripts, usage.dataset_counts > 1)
    for first, second, shared_count, union_count in pairs:
        minority_count = repeated_tag_counts[scripts[[first, second]]].min()
        is_bilingual = len(pairs) >= MIN_BILINGUAL_FRACTION * minority_count
        support = usage.tag_set_counts[[first, second]].min()
        # Latin acronyms are ordinary tags in any language, and rarely translations.
        if any(len(keys[i]) <= MAX_ACRONYM_LENGTH and keys[i].isascii() for i in (first, second)):
            is_supported = is_bilingual and support >= MIN_ACRONYM_TRANSLATION_SUPPORT
        else:
            is_supported = is_bilingual and (support > 1 or shared_count > 2)
            is_supported |= support >= MIN_MONOLINGUAL_TRANSLATION_SUPPORT
        confidence = MEDIUM_CONFIDENCE if is_supported else LOW_CONFIDENCE
        yield Match(first, second, confidence, Reason("translation", (shared_count, union_count)))


def _find_mutual_best_overlaps(
    phrases: Sequence[Phrase], scripts: np.ndarray, usage: TagUsage
) -> list[list[int]]:
    """Find the tags in different `scripts` that are each other's only best match by Jaccard index.

    Return the two tags, and the sizes of the intersection and the union of their datasets.
    """
    counts = usage.shared_datasets
    first, second, shared = get_row_indices(counts), counts.indices, counts.data
    union = usage.dataset_counts[first] + usage.dataset_counts[second] - shared
    is_word = np.array([bool(p.terms) and not p.is_numbered for p in phrases], dtype=bool)
    is_candidate = (shared >= MIN_TRANSLATION_OVERLAP * union) & (scripts[first] != scripts[second])
    is_candidate &= is_word[first] & is_word[second]
    first, second, shared, union = (part[is_candidate] for part in (first, second, shared, union))
    overlap = shared / union
    is_best = overlap >= max_by_group(first, overlap, usage.tag_count)[first] - OVERLAP_TOLERANCE
    is_best &= np.bincount(first[is_best], minlength=usage.tag_count)[first] == 1
    best_match = np.full(usage.tag_count, -1)
    best_match[first[is_best]] = second[is_best]
    is_mutual = is_best & (best_match[second] == first) & (first < second) & (shared > 1)
    return np.column_stack([first, second, shared, union])[is_mutual].astype(int).tolist()


def find_initialisms(
    keys: Sequence[str], phrases: Sequence[Phrase], usage: TagUsage
) -> Iterator[Match]:
    """Match a phrase with its initials, if `MIN_INITIALS_OVERLAP` of its datasets have them."""
    index_by_key = {key: index for index, key in enumerate(keys)}
    pairs = [
        (index_by_key[initials], index)
        for index, phrase in enumerate(phrases)
        for initials in phrase.initials
        if initials in index_by_key and stem_word(initials) not in phrase.terms
    ]
    initialisms, expansions = np.array(pairs, dtype=int).reshape(-1, 2).T
    shared_counts = get_entries(usage.shared_datasets, initialisms, expansions).astype(int)
    expansion_counts = np.bincount(initialisms[shared_counts > 0], minlength=usage.tag_count)
    required_counts = MIN_INITIALS_OVERLAP * usage.dataset_counts
    for (initialism, expansion), count in zip(pairs, shared_counts.tolist(), strict=True):
        if count >= required_counts[expansion]:
            # On one site, ACS may be a survey and an agency.
            is_supported = expansion_counts[initialism] == 1 or count > required_counts[initialism]
            confidence = MEDIUM_CONFIDENCE if is_supported else LOW_CONFIDENCE
            yield Match(initialism, expansion, confidence, Reason("initials", (count,)))


def group_matches(matches: Sequence[Match], tag_count: int) -> np.ndarray:
    """Return each tag's connected component in the graph of the confident `matches`."""
    pairs = [(m.first, m.second) for m in matches if m.confidence >= DEFAULT_MIN_CONFIDENCE]
    firsts, seconds = np.array(pairs, dtype=int).reshape(-1, 2).T
    graph = make_incidence_matrix(firsts, seconds, (tag_count, tag_count))
    return connected_components(graph, directed=False)[1]
