"""The values that tokenization returns."""

from enum import IntEnum
from typing import NamedTuple


class PartOfSpeech(IntEnum):
    """Only Japanese is tagged. Words of other languages are nouns or numerals."""

    NOUN = 0
    NUMERAL = 1
    VERB = 2
    ADJECTIVE = 3
    FUNCTION = 4
    BREAK = 5


class Word(NamedTuple):
    """A folded word of running text, in dictionary form if it is Japanese."""

    form: str
    part_of_speech: PartOfSpeech


#: The end of a sentence or a line.
SENTENCE_BREAK = Word("\n", PartOfSpeech.BREAK)
