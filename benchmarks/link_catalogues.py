"""Catalogues with model inputs and labels, for fit_links.py and hierarchy_accuracy.py.

DATA holds the catalogues that docs/figures.md lists, as NAME.jsonl.gz in any subdirectory. Beside
one, NAME.gold.tsv is its published hierarchy, NAME.model-labelled.tsv is a reference that is only
scored, and NAME.same.model-labelled.tsv lists equivalent tags. judgements.model-labelled.json has
labels of links on real portals, each by a digest, so that no catalogue's tags are copied.
"""

import hashlib
import json
import pickle
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import click
import numpy as np

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.embeddings import CorpusEmbeddings, load_embedding_model
from ckanext.taghierarchy.core.evaluation.links import Reference
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.core.learning.auto.pairs import ConceptPairs
from ckanext.taghierarchy.core.learning.auto.scoring import ModelInputs, compute_model_inputs
from ckanext.taghierarchy.core.learning.auto.statistics import compute_concept_statistics
from ckanext.taghierarchy.core.learning.auto.tagging_style import (
    VocabularyFeatures,
    compute_vocabulary_features,
)
from ckanext.taghierarchy.core.learning.auto.vocabulary import merge_tags

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
CACHE_OPTION = click.option(
    "--cache", type=DIRECTORY, help="Keep the features here. Empty it after changing any."
)
#: The label of a pair that has none.
UNLABELLED = -1
#: A vocabulary is also described at these numbers of datasets, to fit sites of any size.
SAMPLE_SIZES = 300, 1000, 3000
#: A catalogue with fewer tags is skipped.
MIN_TAG_COUNT = 100


@dataclass
class Catalogue:
    name: str
    path: Path
    corpus: Corpus
    inputs: ModelInputs
    reference: Reference | None
    #: Of each sample, and of the whole catalogue.
    vocabulary_samples: list[VocabularyFeatures]

    def __post_init__(self) -> None:
        judgements = read_judgements(self.name)
        #: 1, 0 or `UNLABELLED` for each of ``inputs.pairs``: is the link sensible to a searcher?
        self.judged_labels = label_pairs(
            self.inputs.pairs, lambda pair: judgements.get(compute_digest(*pair), UNLABELLED)
        )
        #: The same: is it an ancestor link in the published hierarchy?
        self.gold_labels = self._label_by_gold(self.inputs.pairs, "ancestry")
        #: For each of ``inputs.path_pairs``: is it a direct link there?
        self.path_labels = self._label_by_gold(self.inputs.path_pairs, "direct")

    @property
    def fold(self) -> str:
        """The two EDAM collections describe the same tools, so they are left out together."""
        return "edam" if "edam" in self.name else self.name

    @cached_property
    def has_gold(self) -> bool:
        return bool(read_pairs(self.path, "gold"))

    @property
    def has_paths(self) -> bool:
        return self.inputs.path_tagging_probability > 0

    def _label_by_gold(self, pairs: ConceptPairs, attribute: str) -> np.ndarray:
        if not self.has_gold:
            return np.full(len(pairs), UNLABELLED)
        judged, links = self.reference.judged, getattr(self.reference, attribute)
        return label_pairs(pairs, lambda p: p in links if judged.issuperset(p) else UNLABELLED)


def load_catalogues(data_directory: Path, cache_directory: Path | None) -> list[Catalogue]:
    paths = sorted(data_directory.rglob("*.jsonl.gz"))
    if not paths:
        raise click.ClickException(f"{data_directory} has no NAME.jsonl.gz")
    catalogues = [_load_cached(path, cache_directory) for path in paths]
    return [catalogue for catalogue in catalogues if catalogue]


def _load_cached(path: Path, cache_directory: Path | None) -> Catalogue | None:
    if not cache_directory:
        return _load_catalogue(path)
    cache_path = cache_directory / f"{path.name}.pickle"
    if not cache_path.exists():
        cache_path.write_bytes(pickle.dumps(_load_catalogue(path)))
    return pickle.loads(cache_path.read_bytes())


def _load_catalogue(path: Path) -> Catalogue | None:
    click.echo(f"Reading {path.name}", err=True)
    corpus = Corpus(read_source(str(path)))
    if len(corpus.tags) < MIN_TAG_COUNT:
        return None
    inputs = compute_inputs(corpus)
    links = read_pairs(path, "gold") or read_pairs(path, "model-labelled")
    tagged = [replace(dataset, title="", notes="") for dataset in corpus.datasets if dataset.tags]
    samples = [Corpus(random.Random(0).sample(tagged, n)) for n in SAMPLE_SIZES if n < len(tagged)]
    features = [compute_vocabulary_features(merge_tags(s).concepts, len(s.tags)) for s in samples]
    features.append(inputs.pairs.statistics.vocabulary_features)
    reference = Reference(links, corpus) if links else None
    return Catalogue(path.name.split(".")[0], path, corpus, inputs, reference, features)


def compute_inputs(corpus: Corpus) -> ModelInputs:
    """Compute the model inputs of `corpus`, with the default embedding model."""
    tag_vectors = CorpusEmbeddings(corpus, load_embedding_model()).tag_vectors
    return compute_model_inputs(compute_concept_statistics(corpus, tag_vectors))


def read_pairs(catalogue_path: Path, suffix: str) -> list[tuple[str, str]]:
    """Return the first two columns of NAME.`suffix`.tsv, or nothing if there is no such file."""
    path = catalogue_path.with_name(f"{catalogue_path.name.split('.')[0]}.{suffix}.tsv")
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return [tuple(line.split("\t")[:2]) for line in lines]


def read_judgements(name: str) -> dict[str, bool]:
    """Return whether each judged link of the catalogue `name` is correct, by its digest."""
    path = Path(__file__).with_name("judgements.model-labelled.json")
    lines_by_label = json.loads(path.read_text("utf-8")).get(name, {})
    return {
        digest: label == "correct"
        for label, lines in lines_by_label.items()
        for digest in " ".join(lines).split()
    }


def compute_digest(broader: str, narrower: str) -> str:
    return hashlib.sha256(f"{broader}\t{narrower}".encode()).hexdigest()[:10]


def label_pairs(pairs: ConceptPairs, get_label: Callable[[tuple[str, str]], int]) -> np.ndarray:
    keys = np.array(pairs.statistics.concepts.keys, dtype=object)
    key_pairs = zip(keys[pairs.broader], keys[pairs.narrower], strict=True)
    return np.array([*map(get_label, key_pairs)], dtype=np.int8)
