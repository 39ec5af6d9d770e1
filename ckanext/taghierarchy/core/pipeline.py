"""From datasets to a build."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .arrays.ragged import RaggedArray
from .corpus.corpus import Corpus
from .corpus.dataset import Dataset
from .corpus.embeddings import CorpusEmbeddings, load_embedding_model
from .corpus.embeddings_hub import DEFAULT_MODEL
from .corpus.word2vec import WordVectors, read_vectors, train_vectors
from .errors import InputError
from .hierarchy.assemble import assemble_hierarchy
from .hierarchy.build import Build, BuildWarning, LearnedRelations
from .hierarchy.patterns import filter_tags_by_pattern
from .io.readers.topic_scheme import read_topic_scheme
from .labeling import label_hierarchy
from .learning import auto, paper, topics
from .learning.auto.keyword_paths import add_path_ancestors
from .learning.words import build_word_index
from .messages import N_
from .progress import ProgressCallback, ignore_progress

METHODS = ("auto", "paper")
#: The value of `topics` or `embedding_model` that turns the feature off.
DISABLED = "none"
#: The code of the warning that a build records if the embedding model cannot be loaded.
MODEL_UNAVAILABLE = "embedding_model_unavailable"


@dataclass(frozen=True)
class BuildSettings:
    method: str = "auto"
    alpha: float = paper.DEFAULT_ALPHA
    beta: float = paper.DEFAULT_BETA
    #: A word2vec file, or the directory or id of an embedding model.
    vectors: Path | None = None
    #: Tags in which this regular expression is found are not learned from.
    exclude: str | None = None
    #: "standard", "groups", "none" or the path of a file. The paper's method has no topics.
    topics: str = "standard"
    #: A Hugging Face model id, a directory or "none".
    embedding_model: str = DEFAULT_MODEL

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(N_("The method is auto or paper, not “{method}”"), method=self.method)
        if not -1 <= self.alpha <= self.beta <= 1:
            message = N_("The bounds must satisfy -1 ≤ alpha ≤ beta ≤ 1, unlike {alpha} and {beta}")
            raise InputError(message, alpha=self.alpha, beta=self.beta)
        if self.embedding_model == DISABLED and self.topics not in ("standard", DISABLED):
            message = N_("topics = {topics} needs an embedding model, but embedding_model is none")
            raise InputError(message, topics=self.topics)


@dataclass
class EmbeddingLoader:
    """Loads the model once per build, on first use, and turns a failure into a warning."""

    corpus: Corpus
    settings: BuildSettings
    progress: ProgressCallback = ignore_progress
    warnings: list[BuildWarning] = field(default_factory=list)

    @cached_property
    def embeddings(self) -> CorpusEmbeddings | None:
        """None if the model is disabled or unavailable, or if there is no text to embed."""
        if self.settings.embedding_model == DISABLED or not self.corpus.datasets:
            return None
        try:
            model = load_embedding_model(self.settings.embedding_model, self.progress)
        except InputError as error:
            self.warnings.append(BuildWarning(MODEL_UNAVAILABLE, str(error)))
            return None
        return CorpusEmbeddings(self.corpus, model)


def make_corpus(datasets: Sequence[Dataset], settings: BuildSettings) -> Corpus:
    if settings.method == "auto":
        datasets = add_path_ancestors(datasets)
    if not settings.exclude:
        return Corpus(datasets)
    excluded = filter_tags_by_pattern(
        settings.exclude, {tag for dataset in datasets for tag in dataset.tags}
    )
    return Corpus(replace(d, tags=tuple(set(d.tags) - excluded)) for d in datasets)


def read_configured_vectors(
    corpus: Corpus, settings: BuildSettings, progress: ProgressCallback = ignore_progress
) -> WordVectors | None:
    """Return the vectors of the tags' nouns from `settings.vectors`, if that is set."""
    if (path := settings.vectors) is None:
        return None
    nouns = sorted({noun for tag_nouns in paper.get_tag_nouns(corpus) for noun in tag_nouns})
    is_model_id = len(path.parts) == 2 and not path.parent.exists()
    if not (is_model_id or path.is_dir()):
        return read_vectors(path, set(nouns))
    vectors = load_embedding_model(path.as_posix(), progress).embed_words(nouns)
    return {noun: vector for noun, vector in zip(nouns, vectors, strict=True) if vector.any()}


def get_paper_vectors(
    corpus: Corpus, settings: BuildSettings, progress: ProgressCallback = ignore_progress
) -> WordVectors:
    vectors = read_configured_vectors(corpus, settings, progress)
    return train_vectors(corpus, progress) if vectors is None else vectors


def make_build(corpus: Corpus, method: str, relations: LearnedRelations) -> Build:
    by_tag = corpus.tag_matrix.tocsc()
    return Build(
        method,
        len(corpus.datasets),
        corpus.tags,
        RaggedArray(by_tag.indptr, by_tag.indices),
        relations,
        dataset_keys_json=json.dumps([dataset.key for dataset in corpus.datasets]),
    )


def learn_build(
    corpus: Corpus,
    settings: BuildSettings,
    progress: ProgressCallback = ignore_progress,
    previous: Build | None = None,
    loader: EmbeddingLoader | None = None,
) -> Build:
    """Learn the concepts, links and topics.

    If the embedding model is unavailable, the topics of `previous` are kept. A caller that needs
    the embeddings afterwards passes its own `loader`.
    """
    progress(N_("Learning the hierarchy"))
    if settings.method == "paper":
        vectors = get_paper_vectors(corpus, settings, progress)
        relations = paper.learn_relations(corpus, vectors, settings.alpha, settings.beta)
        return make_build(corpus, settings.method, relations)
    loader = loader or EmbeddingLoader(corpus, settings, progress)
    relations = auto.learn_relations(corpus, _get_tag_vectors(loader))
    build = make_build(corpus, settings.method, relations)
    if settings.topics != DISABLED and corpus.tags:
        progress(N_("Assigning topics"))
        build.relations = _add_topics(build, loader, previous)
    build.warnings = loader.warnings
    return build


def _get_tag_vectors(loader: EmbeddingLoader) -> np.ndarray | None:
    """Return the tags' embeddings from `vectors` if that is set, or else from the model."""
    if vectors := read_configured_vectors(loader.corpus, loader.settings, loader.progress):
        return paper.compute_tag_vectors(loader.corpus, vectors).astype(np.float32)
    return loader.embeddings.tag_vectors if loader.embeddings else None


def _add_topics(build: Build, loader: EmbeddingLoader, previous: Build | None) -> LearnedRelations:
    """Return the relations of `build`, with those of the configured topics."""
    scheme = loader.settings.topics
    definitions = None if scheme in ("standard", "groups") else read_topic_scheme(Path(scheme))
    if (embeddings := loader.embeddings) is None:
        if previous and loader.warnings:
            return topics.retain_topics(build, previous)
        return build.relations
    if definitions:
        return topics.learn_custom_topics(build, embeddings, definitions)
    learn_topics = topics.learn_group_topics if scheme == "groups" else topics.learn_standard_topics
    return learn_topics(build, embeddings)


def run_pipeline(
    corpus: Corpus,
    settings: BuildSettings,
    progress: ProgressCallback = ignore_progress,
    previous: Build | None = None,
    loader: EmbeddingLoader | None = None,
    index_words: bool = True,
) -> Build:
    """Run `learn_build`, then add the labels, the themes and the word index, which exports lack."""
    loader = loader or EmbeddingLoader(corpus, settings, progress)
    build = learn_build(corpus, settings, progress, previous, loader)
    progress(N_("Writing labels"))
    hierarchy = assemble_hierarchy(build)
    build.labels, build.themes = label_hierarchy(corpus, hierarchy)
    if index_words:
        progress(N_("Indexing words"))
        embeddings = None if settings.method == "paper" else loader.embeddings
        build.word_index = build_word_index(corpus, hierarchy, embeddings)
    return build
