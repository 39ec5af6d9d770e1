"""The effective rules, with their names resolved to the keys of one build."""

from collections.abc import Iterator, Sequence
from itertools import product

from ..errors import InputError
from ..text.normalizer import fold_text
from .build import Build
from .concepts import SkippedRule
from .patterns import filter_tags_by_pattern
from .rules import Rule, get_effective_rules

KeyPair = tuple[str, str]


class RuleResolver:
    def __init__(self, build: Build, rules: Sequence[Rule]) -> None:
        self._build = build
        #: The latest first.
        self._rules = get_effective_rules(rules)
        self._topic_keys = {
            alias: topic.key
            for topic in reversed(build.relations.topics)
            for alias in topic.get_aliases()
            if alias not in build.spellings or alias == fold_text(topic.reference)
        }

    def get_rules(self, *kinds: str) -> list[Rule]:
        """Return the effective rules of these `kinds`, the latest first."""
        return [rule for rule in self._rules if rule.kind in kinds]

    def get_keys(self, name: str) -> Sequence[str]:
        """Return the keys that `name` refers to: several only if the build preserves spellings."""
        folded = fold_text(name)
        if self._build.preserves_spellings:
            return self._build.spellings.get(folded, (folded,))
        return (self._topic_keys.get(folded, folded),)

    def iter_pairs(self, *kinds: str) -> Iterator[tuple[str, KeyPair]]:
        """Yield the kind and the (subject, object) keys of rules of `kinds`, the latest first."""
        for rule in self.get_rules(*kinds):
            for pair in product(self.get_keys(rule.subject), self.get_keys(rule.object)):
                yield rule.kind, pair

    def find_excluded_tags(self) -> tuple[set[str], list[SkippedRule]]:
        """Return the tags that rules exclude, and the patterns that could not be applied."""
        excluded: set[str] = set()
        skipped = []
        for rule in self.get_rules("exclude"):
            excluded.update(self._build.spellings.get(fold_text(rule.subject), ()))
        for rule in self.get_rules("exclude_pattern"):
            try:
                excluded |= filter_tags_by_pattern(rule.subject, self._build.tags)
            except InputError as error:
                # A copy, since the traceback would keep this frame and the build alive.
                skipped.append(SkippedRule(rule, InputError(error.message, **error.fields)))
        return excluded, skipped
