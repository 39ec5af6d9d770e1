"""Select the spelling of a concept that the dataset form offers."""

from collections.abc import Iterable

from ..core.hierarchy.concepts import Concept, Hierarchy
from ..core.text.normalizer import fold_text
from ..core.text.scripts import detect_script
from .tag_validation import TagValidator
from .visibility import MAX_SPELLINGS, HierarchyView


def get_tag_concept(hierarchy: Hierarchy, tag: str) -> Concept:
    """Return the concept of `tag`, or a new one if the paper's method left it unlinked."""
    return hierarchy.concept_by_tag.get(tag) or Concept(tag, (tag,), 0)


class SpellingSelector:
    """Selects among the tags that are public and that the form accepts, for one request."""

    def __init__(self, view: HierarchyView, is_valid_tag: TagValidator) -> None:
        self.view, self.is_valid_tag = view, is_valid_tag

    def prefetch_counts(self, concepts: Iterable[Concept]) -> None:
        """Count the tags of `concepts` in one Solr request."""
        self.view.get_tag_counts(tag for c in concepts for tag in c.tags[:MAX_SPELLINGS])

    def get_valid_tags(self, concept: Concept) -> list[str]:
        """Return the tags of `concept` that the form accepts, public or not."""
        return [tag for tag in concept.tags[:MAX_SPELLINGS] if self.is_valid_tag(tag)]

    def select_spelling(
        self, concept: Concept, example: str, prefer_example: bool = True
    ) -> tuple[str, int] | None:
        """Return the most used tag, in the script of `example` if possible, and its count.

        With `prefer_example`, a tag that folds to the same text as `example` comes first. For a
        topic, a tag that starts with one of its names comes before a mere synonym.
        """
        counts = self.view.get_tag_counts(self.get_valid_tags(concept))
        if len(counts) <= 1:
            return next(iter(counts.items()), None)
        folded, script = fold_text(example), detect_script(example)
        topic_names = tuple(concept.topic.get_aliases()) if concept.topic else ()

        def get_sort_key(tag: str) -> tuple[bool, bool, bool]:
            is_example = prefer_example and fold_text(tag) == folded
            is_topic_name = fold_text(tag).startswith(topic_names)
            return not is_example, detect_script(tag) != script, not is_topic_name

        tag = min(counts, key=get_sort_key)
        return tag, counts[tag]
