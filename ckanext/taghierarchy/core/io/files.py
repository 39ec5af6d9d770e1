"""Limits, encodings and file types, shared by all readers."""

from pathlib import Path, PurePath

from ..errors import InputError
from ..hierarchy.rules import MAX_RULES
from ..messages import N_

MAX_MEGABYTES = 64
MAX_BYTES = MAX_MEGABYTES * 10**6
#: The codec of each encoding. What Windows calls Shift_JIS is cp932, which adds ① and 髙.
ENCODINGS = {
    "utf-8": "utf-8-sig",
    "shift_jis": "cp932",
    "euc-jp": "euc_jp",
    "windows-1252": "cp1252",
    "utf-16": "utf-16",
}
ARCHIVE_EXTENSIONS = (".zip", ".7z", ".bz2", ".rar", ".tar", ".tgz", ".xz")
WORKBOOK_EXTENSIONS = (".xlsx", ".xls", ".ods")


def get_extension(filename: str) -> str:
    """Return the last suffix of `filename` in lower case, with its dot."""
    return PurePath(filename).suffix.lower()


def read_file(path: Path) -> bytes:
    """Read `path`, stopping as soon as it exceeds `MAX_BYTES`, which `decode_text` refuses."""
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        message = N_("Cannot read {path}: {cause}")
        raise InputError(message, path=path, cause=error.strerror) from error


def decode_text(data: bytes, encoding: str = "utf-8") -> str:
    """Decode `data` with `encoding`, a key of `ENCODINGS` in any case."""
    if len(data) > MAX_BYTES:
        raise InputError(N_("The file is larger than {limit} MB"), limit=MAX_MEGABYTES)
    choices = ", ".join(ENCODINGS)
    if encoding.lower() not in ENCODINGS:
        message = N_("The encoding is one of {choices}, not “{encoding}”")
        raise InputError(message, choices=choices, encoding=encoding)
    try:
        return data.decode(ENCODINGS[encoding.lower()])
    except UnicodeDecodeError as error:
        message = N_(
            "Line {line} is not {encoding} text. Choose the encoding in which the file was saved:"
            " {choices}. Japanese Excel saves CSV as Shift_JIS."
        )
        line_number = data.count(b"\n", 0, error.start) + 1
        raise InputError(message, line=line_number, encoding=encoding, choices=choices) from error


def check_rule_count(rule_count: int) -> None:
    """Raise an `InputError` if `rule_count` exceeds `MAX_RULES`."""
    if rule_count > MAX_RULES:
        raise InputError(N_("The file holds more than {limit} rules"), limit=MAX_RULES)
