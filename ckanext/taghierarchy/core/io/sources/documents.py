"""The JSON documents of a JSON or JSON Lines file, which may be gzipped."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ...errors import InputError
from ..files import ARCHIVE_EXTENSIONS, WORKBOOK_EXTENSIONS, get_extension

#: In characters. A document is parsed in memory; a JSON Lines file may have any number of them.
MAX_DOCUMENT_LENGTH = 256_000_000
#: Longer integers stay strings, since Python refuses to convert very long ones.
MAX_INTEGER_DIGITS = 18

_CONVERSION_HINT = "Convert it to JSON Lines: one object a line, with a title and tags."
_UNSUPPORTED_TYPES = {
    **dict.fromkeys(ARCHIVE_EXTENSIONS, "is a {extension} archive. Extract it first."),
    **dict.fromkeys(
        (".csv", ".tsv", *WORKBOOK_EXTENSIONS),
        f"is a {{extension}} table, not JSON. {_CONVERSION_HINT}",
    ),
}


class Document(NamedTuple):
    #: The file or URL and the line, for error messages.
    location: str
    value: Any


def _parse_integer(digits: str) -> int | str:
    return int(digits) if len(digits) <= MAX_INTEGER_DIGITS else digits


parse_json = json.JSONDecoder(parse_int=_parse_integer).decode


def iter_file_documents(path: Path) -> Iterator[Document]:
    """Yield the documents of the file at `path`."""
    extension = get_extension(path.name)
    if extension in _UNSUPPORTED_TYPES:
        cause = _UNSUPPORTED_TYPES[extension].format(extension=extension[1:].upper())
        raise InputError(f"{path} {cause}")
    with _convert_read_errors(str(path)), path.open("rb") as stream:
        yield from iter_stream_documents(stream, str(path), is_gzipped=extension == ".gz")


def iter_stream_documents(stream: BinaryIO, name: str, is_gzipped: bool) -> Iterator[Document]:
    """Yield each line of JSON Lines, or the single document of JSON, from the file `name`."""
    with _convert_read_errors(name):
        data: Any = gzip.GzipFile(fileobj=stream) if is_gzipped else stream
        text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]))
        lines = iter(partial(text.readline, MAX_DOCUMENT_LENGTH + 1), "")
        is_first = True
        for line_number, line in enumerate(lines, 1):
            location = f"{name}, line {line_number}"
            _check_length(len(line), location)
            if line.isspace():
                continue
            try:
                document = Document(location, parse_json(line))
            except json.JSONDecodeError as error:
                if not is_first:
                    raise InputError(f"{location}: not valid JSON ({error.msg})") from error
                remainder = text.read(MAX_DOCUMENT_LENGTH + 1 - len(line))
                _check_length(len(line) + len(remainder), name)
                document = _parse_multiline_document(line + remainder, name, line_number)
            is_first = False
            yield document


def _parse_multiline_document(text: str, name: str, first_line_number: int) -> Document:
    try:
        return Document(name, parse_json(text))
    except json.JSONDecodeError as error:
        location = f"{name}, line {first_line_number + error.lineno - 1}"
        if not text.lstrip().startswith(("{", "[")):
            cause = f"not JSON. {_CONVERSION_HINT}"
        elif error.msg == "Extra data" and text[error.pos] in "{[":
            cause = (
                "a second JSON document starts here, so the file is pretty-printed or concatenated"
                " JSON. Write one document a line, for example with `jq -c .`"
            )
        else:
            cause = f"not valid JSON ({error.msg})"
        raise InputError(f"{location}: {cause}") from error


def _check_length(length: int, location: str) -> None:
    if length > MAX_DOCUMENT_LENGTH:
        raise InputError(
            f"{location}: a JSON document is longer than {MAX_DOCUMENT_LENGTH:,} characters."
            " Write one dataset a line."
        )


@contextmanager
def _convert_read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise InputError(f"{name}: the JSON is nested too deeply") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {name}: {error}") from error
