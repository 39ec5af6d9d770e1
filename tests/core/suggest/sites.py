"""Invented catalogues, and a trained suggester with its build."""

import random

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations, Link
from ckanext.taghierarchy.core.hierarchy.reasons import Reason
from ckanext.taghierarchy.core.pipeline import make_build
from ckanext.taghierarchy.core.suggest.training import train_suggester

SMALL_CATALOGUE = [
    Dataset("a", "Timetables of night routes", "", ("bus", "transport"), "transit"),
    Dataset("b", "Stops and shelters", "", ("bus", "transport"), "transit"),
    Dataset("c", "Depots", "", ("Bus", "buses"), "transit"),
    Dataset("d", "Lending by branch", "Loans of novels", ("library", "culture"), "arts"),
    Dataset("e", "Opening hours", "", ("museum", "culture"), "arts"),
    Dataset("f", "避難所の一覧", "", ("防災", "disaster"), "safety"),
    Dataset("g", "대피 장소", "", ("고압가스",), "safety"),
    Dataset("h", "Hives on roofs", "Kept by volunteers", ("apiary", "honey"), "parks"),
    Dataset("i", "Fares", "", ("bus",)),
]


class Site:
    def __init__(self, datasets, method="auto", links=()):
        corpus = Corpus(datasets)
        relations = LearnedRelations([Link(a, b, 0.9, Reason("cosine")) for a, b in links])
        self.build = make_build(corpus, method, relations)
        self.hierarchy = assemble_hierarchy(self.build)
        self.suggester = train_suggester(corpus, self.hierarchy)

    def get_suggestions(self, *rules, limit=20, **draft):
        """Return the suggestions by tag, in rank order, under `rules` made after training."""
        hierarchy = assemble_hierarchy(self.build, rules) if rules else self.hierarchy
        return {s.tag: s for s in self.suggester.rank_tags(Dataset(**draft), hierarchy, limit)}

    def get_top_suggestion(self, *rules, **draft):
        return next(iter(self.get_suggestions(*rules, **draft).values()))


def generate_datasets(count, seed=0):
    """Yield datasets whose titles predict two tags, and whose notes mention an unassigned tag."""
    rng = random.Random(seed)
    for index in range(count):
        subject, distractor = rng.sample(range(25), 2)
        words = [f"w{subject}x{rng.randrange(8)}" for _ in range(3)]
        words += [f"n{rng.randrange(300)}{letter}" for letter in rng.sample("abcdefghij", 4)]
        tags = f"subject{subject}", f"field{subject % 5}", f"extra{rng.randrange(40)}"
        yield Dataset(f"d{seed}-{index}", " ".join(words), f"Not subject{distractor}", tags, "town")
