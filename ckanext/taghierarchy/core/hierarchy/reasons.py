"""The reason for a link or a merge, as a translatable message."""

from collections.abc import Callable
from typing import NamedTuple

from ..messages import N_

#: By kind. `first` is a link's broader concept and `second` its narrower one. A template names no
#: third tag and no word of a dataset, since those may have stopped being public.
REASON_TEMPLATES = {
    "rule": N_("Set by an administrator"),
    "through": N_("{second} is under {first} through a concept that is not shown"),
    "redacted": N_("Learned from the site's datasets"),
    "cosine": N_("{first} and {second} share a dataset, and their vectors' cosine is {0}"),
    "shared": N_("{0} of {1} datasets tagged {second} are also tagged {first}"),
    "head": N_("Going by its wording, {second} is a kind of {first}"),
    "wording": N_("The wording of {second} includes {first}"),
    "item": N_("{second} is one of the things that {first} lists"),
    "other_name": N_("Going by a translation or a name in full, {second} belongs under {first}"),
    "full_name": N_("{second} is the full name of {first}"),
    "meaning": N_("{second} is close in meaning to {first}: their vectors' cosine is {0}"),
    "keyword_path": N_("A tag states a path in which {second} is under {first}"),
    "topic_datasets": N_("About {0} of the {1} datasets tagged {second} are on {first}"),
    "topic_name": N_(
        "The meaning of {second} belongs to {first}, as do about {0} of its {1} datasets"
    ),
    "topic_retained": N_("Kept from an earlier build, as the embedding model is unavailable"),
    "topic_label": N_("{second} is a name for the topic {first}"),
    "subtopic_datasets": N_(
        "{first} is a main subject of the same topic, and has {0} of the {1} datasets of {second}"
    ),
    "subtopic_name": N_(
        "{first} is a main subject of the same topic, close in meaning to {second}"
    ),
    "other_topic": N_("{second} resembles {first}, but its datasets are on another topic"),
    "synonym": N_("{first} and {second} may be synonyms: their vectors' cosine is {0}"),
    "spelling": N_("{first} and {second} are spellings of the same words"),
    "translation": N_(
        "{first} and {second} are in different scripts, and {0} of the {1} datasets with either"
        " have both"
    ),
    "initials": N_("{first} is the initials of {second}; datasets tagged with both: {0}"),
}


class Reason(NamedTuple):
    #: A key of `REASON_TEMPLATES`. Stored builds hold it, so a kind is never removed or renamed.
    kind: str
    #: The template's positional fields.
    numbers: tuple[float, ...] = ()

    def format_message(self, first: str, second: str, translate: Callable[[str], str] = str) -> str:
        template = translate(REASON_TEMPLATES[self.kind])
        return template.format(*self.numbers, first=first, second=second)
