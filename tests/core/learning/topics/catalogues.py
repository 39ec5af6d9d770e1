"""Invented catalogues, and builds of them with the real embedding model."""

import random
from functools import cache

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.embeddings import CorpusEmbeddings, load_embedding_model
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.pipeline import BuildSettings, EmbeddingLoader, learn_build

#: For each organization: the title and the tags of each series of datasets.
SERIES = {
    "streets": [
        ("Taxi trip records", ["taxi", "fhv", "transportation"]),
        ("Licensed taxi drivers", ["taxi", "drivers"]),
        ("Subway ridership by station", ["subway"]),
        ("Bicycle counts on bridges", ["bicycle"]),
    ],
    "schools": [
        ("Pupil attendance in schools", ["schools", "doe", "department of education"]),
        ("Teachers in each school", ["teachers", "doe"]),
        ("Graduation of high school students", ["graduation", "graduation report", "education"]),
    ],
    "clinics": [
        ("Hospital beds and patients", ["hospitals"]),
        ("Vaccination against influenza", ["vaccination", "influenza"]),
    ],
    "nature": [
        ("Recycling of household waste", ["recycling"]),
        ("Air pollution measurements", ["air quality"]),
    ],
}
GENERIC_TAGS = ["report", "2021", "fy2020", "march", "open data", "annual statistics", "france"]

load_model = cache(load_embedding_model)


def make_city_datasets(seed=0):
    rng = random.Random(seed)
    return [
        Dataset(
            f"{title} {number}",
            f"{title}, part {number}",
            tags=(*tags, rng.choice(GENERIC_TAGS)),
            organization=organization,
        )
        for organization, series in SERIES.items()
        for title, tags in series
        for number in range(6)
    ]


def build_catalogue(datasets, topics="standard"):
    corpus, settings = Corpus(datasets), BuildSettings(topics=str(topics))
    loader = EmbeddingLoader(corpus, settings)
    loader.embeddings = CorpusEmbeddings(corpus, load_model())
    return learn_build(corpus, settings, loader=loader)


def learn_hierarchy(datasets, topics="standard"):
    return assemble_hierarchy(build_catalogue(datasets, topics))


def get_topic_ids(hierarchy, tag):
    concept = hierarchy.find_concept(tag)
    return {c.topic.id for c in (concept, *hierarchy.get_ancestors(concept)) if c.topic}
