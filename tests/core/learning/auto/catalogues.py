"""Invented catalogues, and the hierarchies that `auto` learns from them."""

import random
from functools import cache

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.embeddings import CorpusEmbeddings, load_embedding_model
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.core.pipeline import make_build

DISASTER_TAG_LISTS = [["災害", "地震"]] * 6 + [["災害", "洪水"]] * 4 + [["災害"]] * 2
#: Invented: the narrower tags of each subject.
THESAURUS = {
    "public transit": ["subway", "buses", "ferries", "trams", "rail transit", "transit fares"],
    "energy": ["solar energy", "wind energy", "electricity", "coal", "natural gas", "fuel"],
    "health": [
        "mental health",
        "hospitals",
        "vaccination",
        "diabetes",
        "nurses",
        "health insurance",
    ],
    "education": ["schools", "teachers", "students", "adult education", "universities", "exams"],
    "crime": ["burglary", "fraud", "violent crime", "arrests", "theft", "homicide"],
    "water": ["drinking water", "water quality", "rivers", "reservoirs", "sewers", "groundwater"],
    "housing": ["rent", "social housing", "evictions", "apartments", "tenants", "mortgages"],
    "agriculture": ["crops", "livestock", "wheat", "organic agriculture", "farms", "dairy"],
}

get_embedding_model = cache(load_embedding_model)


def make_corpus(tag_lists, notes=""):
    return Corpus(Dataset(str(i), "", notes, tuple(tags)) for i, tags in enumerate(tag_lists))


def make_hierarchy(corpus, relations):
    return assemble_hierarchy(make_build(corpus, "auto", relations))


def learn_hierarchy(tag_lists, notes=""):
    corpus = make_corpus(tag_lists, notes)
    return make_hierarchy(corpus, auto.learn_relations(corpus))


def get_link_names(hierarchy):
    return {(broader.name, narrower.name) for broader, narrower in hierarchy.get_links()}


def get_only_parent(hierarchy, name):
    """Return the parent of the concept `name`, and the link to it."""
    (entry,) = hierarchy.get_parents(hierarchy.find_concept(name)).items()
    return entry


def generate_words(count):
    rng = random.Random(0)
    return ["".join(rng.choices("bcdfgklmnprtv", k=8)) for _ in range(count)]


def learn_with_embeddings(corpus):
    tag_vectors = CorpusEmbeddings(corpus, get_embedding_model()).tag_vectors
    return make_hierarchy(corpus, auto.learn_relations(corpus, tag_vectors))


def generate_datasets(count=600):
    """Tag freely: each dataset has two tags of one subject, and only some have the subject too."""
    rng, rare_tags = random.Random(0), iter(generate_words(count))
    for index in range(count):
        subject = rng.choice(list(THESAURUS))
        tags = rng.sample(THESAURUS[subject], 2)
        title = f"Counts of {tags[0]} by district"
        notes = f"The records on {tags[1]} from the department of {subject}."
        tags += [subject] * (rng.random() < 0.6) + [next(rare_tags)] * (rng.random() < 0.4)
        yield Dataset(str(index), title, notes, tuple(tags), f"{subject} {index % 2}")
