"""Create the concept of each group of keys, and give it its name and aliases."""

from collections.abc import Sequence, Set

from ..text.normalizer import collapse_whitespace, fold_text
from .build import Build
from .concepts import Concept
from .merging import Partition
from .resolver import RuleResolver
from .rules import Rule


class ConceptTable:
    """The unlinked concepts of one assembly."""

    def __init__(
        self, build: Build, resolver: RuleResolver, partition: Partition, excluded_tags: Set[str]
    ) -> None:
        self._build, self._resolver, self._partition = build, resolver, partition
        self._excluded_tags = excluded_tags
        #: By the representative key of each group.
        self.concepts: dict[str, Concept] = {}
        #: By folded name: the addresses of concepts other than their tags.
        self.aliases: dict[str, Concept] = {}
        self._add_tagged_concepts()
        self._add_topics()
        self._add_groupings()
        self._apply_labels()
        self._apply_name_rules()
        self.concepts = dict(
            sorted(self.concepts.items(), key=lambda item: (-item[1].dataset_count, item[1].name))
        )

    def add_former_names(self, rules: Sequence[Rule]) -> None:
        """Keep each name that an overridden rule gave as an alias, so that its URLs resolve."""
        for rule in reversed(rules):
            if rule.kind == "name" and (concept := self._find_concept(rule.subject)):
                self._add_alias(rule.object, concept)

    def _find_concept(self, name: str) -> Concept | None:
        return self.concepts.get(self._partition[self._resolver.get_keys(name)[0]])

    def _add_alias(self, name: str, concept: Concept) -> None:
        if (folded := fold_text(name)) not in self._build.spellings:
            self.aliases.setdefault(folded, concept)

    def _add_tagged_concepts(self) -> None:
        build, counts = self._build, self._build.tag_counts
        tags_by_group: dict[str, list[str]] = {}
        for folded, spellings in build.spellings.items():
            for tag in spellings:
                if tag not in self._excluded_tags:
                    group = self._partition[tag if build.preserves_spellings else folded]
                    tags_by_group.setdefault(group, []).append(tag)
        boilerplate = {self._partition[key] for key in build.relations.boilerplate}
        initials = {m.first for m in build.relations.merges if m.reason.kind == "full_name"}
        for group, tags in tags_by_group.items():
            tags.sort(key=lambda tag: (-counts[tag], tag != tag.strip(), len(tag), tag))
            name = min(tags, key=lambda tag: fold_text(tag) in initials) if tags[1:] else tags[0]
            self.concepts[group] = Concept(
                name=name if build.preserves_spellings else collapse_whitespace(name),
                tags=tuple(tags),
                dataset_count=len(build.get_rows(tags)) if tags[1:] else counts[tags[0]],
                is_boilerplate=group in boilerplate,
            )

    def _add_topics(self) -> None:
        resolver = self._resolver
        excluded_keys = {resolver.get_keys(r.subject)[0] for r in resolver.get_rules("exclude")}
        for topic in self._build.relations.topics:
            if topic.key in excluded_keys:
                continue
            concept = self.concepts.setdefault(self._partition[topic.key], Concept("", (), 0))
            if not concept.topic:
                owner = self.concepts.get(self._partition[fold_text(topic.name)], concept)
                concept.name = topic.name if owner is concept else topic.reference
                concept.topic, concept.is_boilerplate = topic, False
            self.aliases[fold_text(topic.reference)] = concept
            for alias in topic.get_aliases():
                self.aliases.setdefault(alias, concept)

    def _add_groupings(self) -> None:
        excluded_later = set()
        for rule in self._resolver.get_rules("group", "exclude"):
            key, name = self._resolver.get_keys(rule.subject)[0], rule.subject.strip()
            if rule.kind == "exclude":
                excluded_later.add(key)
            elif key not in excluded_later:
                grouping = Concept(name, (), 0, is_named_by_rule=True, grouping_name=name)
                concept = self.concepts.setdefault(self._partition[key], grouping)
                self.aliases.setdefault(fold_text(name), concept)

    def _apply_labels(self) -> None:
        for key, labels in self._build.labels.items():
            if concept := self.concepts.get(self._partition[key]):
                concept.labels = tuple(labels)

    def _apply_name_rules(self) -> None:
        owners: dict[str, Concept] = {}
        renamed: set[Concept] = set()
        for rule in self._resolver.get_rules("name"):
            concept, folded = self._find_concept(rule.subject), fold_text(rule.object)
            spellings = self._build.spellings.get(folded)
            if not concept or concept in renamed:
                continue
            if spellings and all(tag in self._excluded_tags for tag in spellings):
                continue
            # A name is an address, so it may not be another concept's.
            if owners.setdefault(folded, self._find_concept(rule.object) or concept) is concept:
                concept.name = rule.object.strip()
                # An imported export names each topic as it is, which must not fix its language.
                concept.is_named_by_rule = not concept.topic or concept.name != concept.topic.name
                self.aliases[folded] = concept
                renamed.add(concept)
