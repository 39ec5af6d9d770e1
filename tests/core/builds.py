"""Builds with given tags and relations, for tests that need no learning."""

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations, Link, Merge
from ckanext.taghierarchy.core.hierarchy.reasons import Reason
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.hierarchy.topic import Topic
from ckanext.taghierarchy.core.pipeline import make_build

REASON = Reason("cosine", (0.5,))
TRANSPORT = Topic(
    "transport",
    "Transport",
    {"en": "Transport", "ja": "交通"},
    {"en": "Roads and transit", "ja": "道路と公共交通"},
    "TRAN",
)
HEALTH = Topic("health", "Health", {"en": "Health", "ja": "健康"})


def make_test_build(tag_sets, links=(), merges=(), topics=(), method="auto"):
    """Links and merges are pairs, with a confidence of 0.9 unless a third item gives one.

    The key of each dataset is its index in `tag_sets`.
    """
    corpus = Corpus(Dataset(str(i), tags=tuple(tags)) for i, tags in enumerate(tag_sets))
    relations = LearnedRelations(
        [Link(*(*link, 0.9)[:3], REASON) for link in links],
        [Merge(*(*merge, 0.9)[:3], REASON) for merge in merges],
        topics=list(topics),
    )
    return make_build(corpus, method, relations)


def make_topic_build():
    """Transport has the tag transportation. Health has no tag."""
    return make_test_build(
        [["transportation"], ["taxi"], ["taxi"], ["bus"], ["clinic"], *[["city"]] * 9],
        [
            (TRANSPORT.key, "taxi"),
            (TRANSPORT.key, "bus"),
            (HEALTH.key, "clinic"),
            (HEALTH.key, "city", 0.4),
        ],
        [(TRANSPORT.key, "transportation")],
        [TRANSPORT, HEALTH],
    )


def assemble_with_rules(build, *rules, **options):
    return assemble_hierarchy(build, [Rule(*rule) for rule in rules], **options)


def get_link_names(hierarchy):
    return {(broader.name, narrower.name) for broader, narrower in hierarchy.get_links()}
