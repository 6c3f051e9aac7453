"""Lyrics as typed, cut into words and syllables."""

import re
import unicodedata
from typing import NamedTuple

from assets.alignment.sounds import VOWELS, is_devanagari, sounds_of
from warehouse.errors import KhayalError

MAX_SYLLABLES = 300

_DEVANAGARI_CONSONANT = "[\u0915-\u0939]\u093c?"
_AKSHARA = re.compile(f"(?:{_DEVANAGARI_CONSONANT}\u094d)*[\u0904-\u0939][^\u0904-\u0939]*")
# On a word written as V for a vowel letter and C for any other, with h kept.
_ONSET = re.compile(r"(?:Chh?|C|h)?V")
_LONG_VOWEL = re.compile("aa|ai|au|ee|ii|oo|uu", re.IGNORECASE)


class Word(NamedTuple):
    text: str
    syllables: list[str]


def read_words(text: str) -> list[Word]:
    """Spaces part words, and hyphens syllables. A word with no hyphen is cut at its vowels."""
    words = []
    for typed in unicodedata.normalize("NFC", text).split():
        if not any(character.isalpha() for character in typed):
            continue
        pieces = [piece for piece in typed.split("-") if sounds_of(piece)]
        if not pieces:
            raise KhayalError(f"Cannot pronounce {typed!r}. Write it in Roman or Devanagari.")
        cut = _aksharas if is_devanagari(typed) else _roman_syllables
        words.append(Word("".join(pieces), pieces if "-" in typed else cut(typed)))
    count = sum(len(word.syllables) for word in words)
    if not 1 <= count <= MAX_SYLLABLES:
        raise KhayalError(f"The text has {count} syllables, and needs 1 to {MAX_SYLLABLES}.")
    return words


def _roman_syllables(word: str) -> list[str]:
    """Each syllable after the first takes one consonant from before its vowel."""
    shortened = _LONG_VOWEL.sub(lambda vowel: vowel[0][0] + "_", word)
    kinds = "".join(
        letter if letter in "_h" else "V" if set(sounds_of(letter)) & set(VOWELS) else "C"
        for letter in shortened
    )
    cuts = [onset.start() for onset in _ONSET.finditer(kinds)][1:]
    return [word[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def _aksharas(word: str) -> list[str]:
    """A last consonant with no vowel sign closes the syllable before it: मन is one syllable."""
    pieces = _AKSHARA.findall(word) or [word]
    if len(pieces) > 1 and re.fullmatch(f"{_DEVANAGARI_CONSONANT}\u094d?[।,.]*", pieces[-1]):
        return [*pieces[:-2], "".join(pieces[-2:])]
    return pieces
