import numpy as np
import pytest

from assets.alignment.sounds import SOUNDS, shape_of, token_sounds
from assets.alignment.words import read_words
from warehouse.errors import KhayalError


@pytest.mark.parametrize(
    ("text", "syllables"),
    [
        ("ja ja re a-pa-ne", ["ja", "ja", "re", "a", "pa", "ne"]),
        ("Mandirawaa | sakhi", ["Man", "di", "ra", "waa", "sa", "khi"]),
        ("amaraai", ["a", "ma", "raa", "i"]),
        ("çamlıcaya", ["çam", "lı", "ca", "ya"]),
        ("सखी मन प्यारे ।", ["स", "खी", "मन", "प्या", "रे"]),
    ],
)
def test_words_are_cut_into_syllables(text, syllables):
    assert [s for word in read_words(text) for s in word.syllables] == syllables


@pytest.mark.parametrize("text", ["", "- 12 ...", "歌", "la " * 301])
def test_unusable_text_is_refused(text):
    with pytest.raises(KhayalError):
        read_words(text)


@pytest.mark.parametrize(
    ("spellings", "shape"),
    [
        (["Jaa1", "ja", "जा", "jā"], ("j", "a", "")),
        (["Man", "मन"], ("m", "a", "n")),
        (["khee", "खी"], ("k", "i", "")),
        (["Aa", "आ"], ("", "a", "")),
    ],
)
def test_spellings_share_a_shape(spellings, shape):
    assert {shape_of(spelling) for spelling in spellings} == {shape}


def test_devanagari_tokens_stand_for_their_sounds():
    tokens = {"<pad>": "", "|": "", "क": "k", "श": "S", "ा": "a", "ी": "i", "ओ": "o", "्": ""}
    shares = token_sounds({token: i for i, token in enumerate(tokens)}, len(tokens))
    assert ["".join(SOUNDS[i] for i in np.flatnonzero(row)) for row in shares] == [*tokens.values()]
