"""Build the example index from a corpus."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..arrays.dense import find_in_sorted, find_run_starts
from ..arrays.phrase_matcher import SEPARATOR_TOKEN, PhraseMatcher
from ..arrays.ragged import RaggedArray
from ..corpus.corpus import Corpus
from ..text.normalizer import fold_text
from .hashing import MAX_TOKENS, TokenizedDocuments, hash_word
from .index import FIELDS, IN_TITLE, NOT_MENTIONED, DigestMap, ExampleIndex, LabelOccurrences
from .misspellings import find_misspelled_labels
from .retrieval import TermVectors, TfidfIndex, build_coverage_index

#: Examples processed at a time, which bounds temporary memory.
BATCH_SIZE = 500
#: The number of an example's labels that are indexed with its text.
MAX_INDEXED_LABELS = 20
#: Above this many, the most often mentioned labels, such as stop words, keep only their counts.
MAX_UNASSIGNED_MENTIONS = 1_000_000

_DIGITS = re.compile(r"\d+")


class Examples:
    """The tagged datasets of a corpus, deduplicated into examples."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        folded_tags = [*map(fold_text, corpus.tags)]
        self.label_names = sorted(set(folded_tags))
        self.label_by_name = {name: label for label, name in enumerate(self.label_names)}
        tag_labels = [self.label_by_name[name] for name in folded_tags]
        #: For each label, the index of one of its tags in `corpus.texts`.
        self.label_text_indices = np.unique(tag_labels, return_index=True)[1]

        groups = _group_editions(corpus, dict(zip(corpus.tags, tag_labels, strict=True)))
        #: For each example, the row of its last dataset.
        self.rows = np.array([rows[-1] for rows in groups.values()], np.intp)
        self.singleton_by_key = {
            key: example
            for example, rows in enumerate(groups.values())
            if len(rows) == 1 and (key := corpus.datasets[rows[0]].key)
        }
        #: For each example, a code that is equal for titles that differ only in digits.
        self.series_codes, _ = _factorize(series for series, _, _ in groups)
        self.organization_codes, self.code_by_organization = _factorize(o for _, o, _ in groups)
        self.code_by_organization.pop("", None)
        self.labels = RaggedArray.from_lists([labels for _, _, labels in groups])

    def __len__(self) -> int:
        return len(self.rows)

    def tokenize_examples(self, examples: np.ndarray) -> TokenizedDocuments:
        rows, corpus = self.rows[examples], self.corpus
        texts = np.column_stack([corpus.title_indices[rows], corpus.notes_indices[rows]]).ravel()
        tokens = self.tokenize_texts(texts)
        in_title = np.tile([True, False], len(rows)).repeat(tokens.get_sizes())
        return TokenizedDocuments(RaggedArray(tokens.offsets[::2], tokens.items), in_title)

    def tokenize_texts(self, text_indices: np.ndarray) -> RaggedArray:
        """Return the tokens of some of `corpus.texts`, each text followed by a separator."""
        words = self.corpus.texts.token_rows.take(text_indices, MAX_TOKENS)
        tokens = words.expand_items(self._tokens_by_word)
        tokens = tokens.take(np.arange(len(text_indices)), MAX_TOKENS)
        items = np.insert(tokens.items, tokens.offsets[1:], SEPARATOR_TOKEN)
        return RaggedArray.from_sizes(tokens.get_sizes() + 1, items)

    @cached_property
    def _tokens_by_word(self) -> RaggedArray:
        return RaggedArray.from_lists([*map(hash_word, self.corpus.texts.words)], np.uint32)


def _group_editions(
    corpus: Corpus, label_by_tag: dict[str, int]
) -> dict[tuple[str, str, tuple[int, ...]], list[int]]:
    """Group the rows of tagged datasets by (title without digits, organization, labels)."""
    groups: dict[tuple[str, str, tuple[int, ...]], list[int]] = {}
    for row, dataset in enumerate(corpus.datasets):
        if dataset.tags:
            labels = tuple(sorted({label_by_tag[tag] for tag in dataset.tags}))
            series = _DIGITS.sub("", dataset.title)
            groups.setdefault((series, dataset.organization, labels), []).append(row)
    return groups


def _factorize(values: Iterable[str]) -> tuple[np.ndarray, dict[str, int]]:
    """Return an integer code for each of `values`, and the code of each distinct value."""
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values], np.int32), codes


def build_index(examples: Examples) -> ExampleIndex:
    label_tokens = examples.tokenize_texts(examples.label_text_indices)
    label_documents = TokenizedDocuments(label_tokens, np.zeros(len(label_tokens.items), bool))
    matcher = PhraseMatcher.from_phrases(
        label_tokens.compress(label_tokens.items != SEPARATOR_TOKEN)
    )
    all_examples = np.arange(len(examples), dtype=np.int32)
    vectors, mentions = [], []
    for batch in np.array_split(all_examples, len(examples) // BATCH_SIZE + 1):
        documents = examples.tokenize_examples(batch)
        # Document expansion: tags describe a dataset in words that its text may lack.
        tag_tokens = examples.labels.take(batch, MAX_INDEXED_LABELS).expand_items(label_tokens)
        vectors.append(TermVectors.from_documents(documents.append_title_tokens(tag_tokens)))
        mentions.append(_find_mentions(matcher, documents))
    assigned, unassigned = _split_mentions(examples, mentions)
    return ExampleIndex(
        example_texts=TfidfIndex.from_batches(vectors),
        label_texts=build_coverage_index(TermVectors.from_documents(label_documents)),
        label_phrases=matcher,
        assigned=assigned,
        mentioned_unassigned=_prune_frequent_labels(unassigned),
        examples_by_label=RaggedArray.from_row_indices(
            examples.labels.items, examples.labels.get_row_indices(), len(examples.label_names)
        ),
        examples_by_organization=RaggedArray.from_row_indices(
            examples.organization_codes, all_examples, len(examples.code_by_organization) + 1
        ),
        organizations=DigestMap.from_dict(examples.code_by_organization),
        singleton_examples=DigestMap.from_dict(examples.singleton_by_key),
        misspelled_labels=find_misspelled_labels(
            examples.corpus, examples.label_names, assigned.counts.sum(axis=0)
        ),
    )


def _find_mentions(
    matcher: PhraseMatcher, documents: TokenizedDocuments
) -> tuple[RaggedArray, np.ndarray]:
    """Return the sorted labels that each document mentions, and the field of each mention."""
    positions, labels = matcher.find_matches(documents.tokens.items)
    rows = documents.tokens.get_row_indices()[positions].astype(np.int64)
    keys = np.sort(rows << 32 | labels << 1 | ~documents.in_title[positions])
    keys = keys[find_run_starts(keys >> 1)]
    sizes = np.bincount(keys >> 32, minlength=documents.tokens.row_count)
    fields = (IN_TITLE - (keys & 1)).astype(np.uint8)
    return RaggedArray.from_sizes(sizes, keys.astype(np.int32) >> 1), fields


def _split_mentions(
    examples: Examples, batches: list[tuple[RaggedArray, np.ndarray]]
) -> tuple[LabelOccurrences, LabelOccurrences]:
    """Return the assigned labels, and the mentioned labels that are not assigned."""
    mentioned = RaggedArray.concatenate([labels for labels, _ in batches])
    fields = np.concatenate([fields for _, fields in batches])
    is_assigned, positions = find_in_sorted(_pack_pairs(examples.labels), _pack_pairs(mentioned))
    assigned_fields = np.full(len(examples.labels.items), NOT_MENTIONED, np.uint8)
    assigned_fields[positions] = fields[is_assigned]
    label_count = len(examples.label_names)
    return (
        _count_occurrences(examples.labels, assigned_fields, label_count),
        _count_occurrences(mentioned.compress(~is_assigned), fields[~is_assigned], label_count),
    )


def _pack_pairs(array: RaggedArray) -> np.ndarray:
    """Return each (row, item) pair as one integer."""
    return array.get_row_indices().astype(np.int64) << 32 | array.items


def _count_occurrences(
    labels: RaggedArray, fields: np.ndarray, label_count: int
) -> LabelOccurrences:
    counts = [np.bincount(labels.items[fields == field], minlength=label_count) for field in FIELDS]
    compact = RaggedArray(labels.offsets, labels.items.astype(np.min_scalar_type(label_count)))
    return LabelOccurrences(compact, fields, np.array(counts, np.int32))


def _prune_frequent_labels(occurrences: LabelOccurrences) -> LabelOccurrences:
    labels, fields, counts = occurrences
    totals = counts.sum(axis=0)
    rarest_first = totals.argsort(kind="stable")
    is_label_kept = np.empty(len(totals), bool)
    is_label_kept[rarest_first] = totals[rarest_first].cumsum() <= MAX_UNASSIGNED_MENTIONS
    is_kept = is_label_kept[labels.items]
    return LabelOccurrences(labels.compress(is_kept), fields[is_kept], counts)
