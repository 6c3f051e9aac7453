"""Spellings of one syllable or name: `Jaa1`, `jaa`, `ja` and `जा` all sound alike."""

import re
import unicodedata
from functools import lru_cache

_DEVANAGARI = re.compile(r"[\u0900-\u097f]")
_IAST_TO_PLAIN = str.maketrans(
    {"ā": "aa", "ī": "ii", "ū": "uu", "ś": "sh", "ṣ": "sh", "c": "ch", "ṃ": "n", "ṛ": "ri"}
)
_SAME_SOUND = {"ee": "i", "oo": "u", "w": "v", "z": "j", "ph": "f", "sh": "s", "q": "k"}


@lru_cache(maxsize=4096)
def romanise(text: str) -> str:
    """Lower-case letters a to z, as an English reader would spell the sound."""
    if _DEVANAGARI.search(text):
        from indic_transliteration import sanscript  # slow to load, and rarely needed

        without_nukta = unicodedata.normalize("NFD", text).replace("\u093c", "")
        iast = sanscript.transliterate(without_nukta, sanscript.DEVANAGARI, sanscript.IAST)
        # Hindi drops the last inherent vowel of a longer word: मन is "man".
        iast = re.sub(r"(?<=[aāiīuūeo])([^aāiīuūeo\s]+)a\b", r"\1", iast)
        text = iast.translate(_IAST_TO_PLAIN)
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text.casefold()))


@lru_cache(maxsize=4096)
def sound_key(text: str) -> str:
    """A key that is equal for spellings which differ only in case, length or script."""
    key = re.sub("|".join(_SAME_SOUND), lambda found: _SAME_SOUND[found[0]], romanise(text))
    return re.sub(r"(.)\1+", r"\1", key) or re.sub(r"[\d\s]", "", text.casefold())
