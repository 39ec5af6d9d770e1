"""The exception for invalid input."""

from collections.abc import Callable


class InputError(ValueError):
    """Invalid input. The message names the cause.

    `message` is a `str.format` template for `fields`, so that it can be translated before the
    values are substituted.
    """

    def __init__(self, message: str, **fields: object) -> None:
        super().__init__(message)
        self.message, self.fields = message, fields

    def format_message(self, translate: Callable[[str], str] = str) -> str:
        """Translate the template, then substitute the fields."""
        template = translate(self.message)
        return template.format(**self.fields) if self.fields else template

    def __str__(self) -> str:
        return self.format_message()
