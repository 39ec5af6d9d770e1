"""Exclusion patterns: regular expressions with bounded time and memory."""

import time
from collections.abc import Collection

import regex

from ..errors import InputError
from ..messages import N_
from ..text.normalizer import fold_text

#: CPU seconds that a pattern may take on one tag, and on all tags together.
TAG_TIMEOUT = 0.25
TOTAL_TIMEOUT = 2.0
#: The compiler unrolls the minimum count of a repeat. This limits the unrolled size, in elements.
MAX_UNROLLED_SIZE = 100_000

_SYNTAX_ELEMENT = regex.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(?P<minimum>\d+)(?:,\d*)?\}|.", regex.DOTALL
)
_VERBOSE_FLAG = regex.compile(r"\(\?[a-zA-Z01]*x")
_COMMENT = regex.compile(r"\(\?#[^)]*\)")
_VERBOSE_SPACING = regex.compile(r"(?<!\\)(?:\s|#.*)")


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Compile `pattern`, or raise `InputError` if it is invalid or too large."""
    if _estimate_unrolled_size(pattern) > MAX_UNROLLED_SIZE:
        message = N_("The repeat counts in the pattern “{pattern}” are too large")
        raise InputError(message, pattern=pattern)
    try:
        return regex.compile(pattern)
    # Besides `regex.error`, its parser raises these on some malformed flags and deep nesting.
    except (regex.error, KeyError, OverflowError, RecursionError, ValueError) as error:
        message = N_("“{pattern}” is not a regular expression: {cause}")
        raise InputError(message, pattern=pattern, cause=str(error)) from error


def filter_tags_by_pattern(pattern: str, tags: Collection[str]) -> set[str]:
    """Return the `tags` in which `pattern` is found, as stored or folded.

    Raise `InputError` if the pattern is invalid or exceeds a timeout.
    """
    search, deadline = compile_pattern(pattern).search, time.thread_time() + TOTAL_TIMEOUT
    matches = set()
    for tag in tags:
        try:
            if time.thread_time() > deadline:
                raise TimeoutError
            # Releasing the GIL for each short search would queue this thread behind the others.
            forms = {tag, fold_text(tag)}
            if any(search(form, timeout=TAG_TIMEOUT, concurrent=False) for form in forms):
                matches.add(tag)
        except (TimeoutError, MemoryError) as error:
            message = N_("The pattern “{pattern}” is too slow on the tag “{tag}”")
            raise InputError(message, pattern=pattern, tag=tag) from error
    return matches


def _estimate_unrolled_size(pattern: str) -> int:
    """Count the elements of `pattern`, each multiplied by the repeats that enclose it."""
    pattern = _COMMENT.sub("", pattern)
    if _VERBOSE_FLAG.search(pattern):
        pattern = _VERBOSE_SPACING.sub("", pattern)
    group_sizes, operand_size = [0], 0
    for element in _SYNTAX_ELEMENT.finditer(pattern):
        if element[0] == "(":
            group_sizes.append(0)
        elif element[0] == "+" or element["minimum"]:
            copies = operand_size * int((element["minimum"] or "1").lstrip("0")[:10] or "0")
            group_sizes[-1] += copies
            operand_size += copies
        else:
            operand_size = group_sizes.pop() if element[0] == ")" and group_sizes[1:] else 1
            group_sizes[-1] += operand_size
    return sum(group_sizes)
