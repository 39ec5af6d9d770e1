"""What a reader of tables or thesauri is given, and what it returns."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field

from ...errors import InputError
from ...hierarchy.rules import Rule
from ...messages import N_

#: Values of `ReadOptions.language` that are not language codes.
AUTO_LANGUAGE = "auto"
ALL_LANGUAGES = "all"


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    #: Which SKOS labels to use: "auto", "all", or language codes separated by commas.
    language: str = AUTO_LANGUAGE
    #: The site's folded tags. "auto" selects the language whose labels match the most of them.
    site_tags: Container[str] = frozenset()
    #: The site's locale, which breaks ties for "auto".
    site_locale: str = "en"


@dataclass
class ParsedRules:
    #: Each rule in file order, with its line number if the file is a table.
    rules: dict[Rule, int | None] = field(default_factory=dict)
    #: What was skipped or assumed. The rules are valid regardless.
    problems: list[InputError] = field(default_factory=list)
    #: For a thesaurus, the language codes of all its labels, and of those that were used.
    available_languages: list[str] = field(default_factory=list)
    selected_languages: list[str] = field(default_factory=list)


class LineError(InputError):
    """The `cause` for which one line of a table was skipped."""

    def __init__(self, line_number: int, cause: InputError) -> None:
        super().__init__(N_("Line {line} was left out. {cause}"), line=line_number)
        self.cause = cause

    def format_message(self, translate: Callable[[str], str] = str) -> str:
        cause = self.cause.format_message(translate)
        return translate(self.message).format(cause=cause, **self.fields)
