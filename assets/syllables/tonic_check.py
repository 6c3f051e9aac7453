"""Catch a wrong tonic by how far the sung syllables lie from their notated swars."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assets.notation.bandish import Syllable

_MIN_SYLLABLES = 10
_AGREEMENT_CENTS = 50
_TOLERATED_CENTS = 70


def tonic_error_cents(sung: Sequence[tuple[Syllable, NDArray[np.float64]]]) -> float | None:
    """The transposition that most syllables agree on, unless that is none or whole octaves."""
    offsets = np.array(
        [
            np.nanmedian(cents) - 100 * syllable.notes[0].semitones
            for syllable, cents in sung
            if len(syllable.notes) == 1 and np.isfinite(cents).any()
        ]
    )
    if len(offsets) < _MIN_SYLLABLES:
        return None
    common = float(np.median(offsets))
    agreed = np.mean(np.abs(offsets - common) < _AGREEMENT_CENTS) > 0.5
    return common if agreed and abs((common + 600) % 1200 - 600) > _TOLERATED_CENTS else None
