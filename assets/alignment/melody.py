"""How well the sung pitch suits a syllable: its notated swars, and how it was sung elsewhere."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from assets.alignment.decoder import Scores
from assets.alignment.grammar import Found
from assets.notation.bandish import Syllable

_BIN_CENTS = 20
_AXIS_CENTS = np.arange(-2400, 3601, _BIN_CENTS)
_SWAR_WIDTH_CENTS = 100
_ORNAMENT_SHARE = 0.25  # of the time, a singer may be anywhere
_TAKE_WEIGHT = 0.5  # of one repetition, beside the notation's 1
_WEIGHT = 0.15
# What a frame on the right swar earns: more once the singer's own tune is known.
_FIRST_REWARD, _LATER_REWARD = 0.12, 0.16


class Melody:
    def __init__(self, cents: Scores, found: Sequence[Found] = ()) -> None:
        self._voiced = np.isfinite(cents)
        self._bins = np.digitize(np.nan_to_num(cents), _AXIS_CENTS[:-1] + _BIN_CENTS / 2)
        self._reward = _LATER_REWARD if found else _FIRST_REWARD
        self._takes: dict[Syllable, list[tuple[Found, Scores]]] = {}
        for one in found:
            self._takes.setdefault(one.syllable, []).append((one, self._profile(one)))

    def scores(self, syllable: Syllable, span: slice) -> Scores:
        """By frame of `span`, against free singing's zero."""
        takes = self._takes.get(syllable, [])
        if not syllable.notes and len(takes) < 2:
            return np.zeros(span.stop - span.start)
        profile = _notated(syllable) + _TAKE_WEIGHT * sum(own for _, own in takes)
        bins = self._bins[span]
        scores = _fit(profile)[bins]
        for take, own in takes:
            if span.start <= take.onset < span.stop:  # a take is no evidence for itself
                frames = slice(take.onset - span.start, take.end - span.start)
                scores[frames] = _fit(profile - _TAKE_WEIGHT * own)[bins[frames]]
        return np.where(self._voiced[span], _WEIGHT * scores + self._reward, 0)

    def _profile(self, take: Found) -> Scores:
        frames = slice(take.onset, take.end)
        counts = np.bincount(self._bins[frames][self._voiced[frames]], minlength=len(_AXIS_CENTS))
        smooth = gaussian_filter1d(counts.astype(float), 60 / _BIN_CENTS)
        return smooth / max(smooth.max(), 1e-9)


def _notated(syllable: Syllable) -> Scores:
    """1 on a notated swar, and less an octave away, where a singer or the tracker may be."""
    profile = np.full(len(_AXIS_CENTS), 1e-3)
    for note in syllable.notes:
        for octave_cents, weight in ((0, 1.0), (-1200, 0.4), (1200, 0.4)):
            away = (_AXIS_CENTS - 100 * note.semitones - octave_cents) / _SWAR_WIDTH_CENTS
            profile = np.maximum(profile, weight / (1 + away**2))
    return profile


def _fit(profile: Scores) -> Scores:
    return np.log(_ORNAMENT_SHARE + (1 - _ORNAMENT_SHARE) * profile / profile.max())
