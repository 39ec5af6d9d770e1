"""Labels for concepts, and themes for the roots of a hierarchy without topics."""

from ..corpus.corpus import Corpus
from ..hierarchy.concepts import Concept, Hierarchy
from .branches import BranchLabeler
from .themes import find_themes

#: A branch with fewer datasets gets no label.
MIN_BRANCH_SIZE = 3


def label_hierarchy(
    corpus: Corpus, hierarchy: Hierarchy
) -> tuple[dict[str, list[str]], list[list[str]]]:
    """Return the labels of each branch against its siblings, and the themes, by concept key."""

    def get_key(concept: Concept) -> str:
        return concept.topic.key if concept.topic else hierarchy.build.get_key(concept.tags[0])

    sizes, labeler = hierarchy.branch_sizes, BranchLabeler(corpus, hierarchy)
    labels = {
        get_key(concept): found
        for concept in hierarchy.concepts
        if (concept.tags or concept.topic) and sizes[concept] >= MIN_BRANCH_SIZE
        if (found := labeler.label_branch(concept))
    }
    roots = [] if hierarchy.topics else hierarchy.roots
    themes = find_themes(labeler, {c: sizes[c] for c in roots if c.tags and not c.is_boilerplate})
    return labels, [[*map(get_key, members)] for members in themes]
