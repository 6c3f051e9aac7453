"""What each frame says about each sound, before anything is known of the singer.

A speech model says which sound is sung, and only roughly when. The spectrum says when: a consonant
is a dip in loudness with a sharp edge. All scores are log-likelihood ratios, whose weights were
set on the tuning part of the benchmarks.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from assets.alignment.decoder import Scores
from assets.alignment.features import BAND_HZ, Features, Matrix
from assets.alignment.sounds import CONSONANTS, SOUNDS, VOWELS, confusions

SILENCE = "_"
FEWEST_VOICED = 10

_SONORANTS = "mnlrvy"
_VOICELESS = "ptkcf"
_HISS_SHARES = {"s": 1.0, "S": 1.0, "z": 0.5, "c": 0.5, "j": 0.5}
_MODEL_LAG_FRAMES = 2  # a CTC model writes a consonant as it is released
_LONGEST_DIP_FRAMES = 31
_QUIET_DB = 17  # below the voice's median level


@dataclass(frozen=True)
class Evidence:
    frames: dict[str, Scores]  # by sound, and for SILENCE
    change: Scores  # for any new sound starting at the frame
    opening: Scores  # for a consonant opening into a vowel
    closing: Scores  # for a consonant starting
    timbre: Matrix

    def during(self, span: slice) -> Self:
        frames = {sound: scores[span] for sound, scores in self.frames.items()}
        edges = self.change[span], self.opening[span], self.closing[span]
        return type(self)(frames, *edges, self.timbre[span])


def weigh(features: Features, voiced: NDArray[np.bool_]) -> Evidence:
    """`voiced` marks the frames where the singer has a pitch."""
    level_db = _level_db(features, 350, 4000)
    frames = _from_spectrum(features, level_db, voiced)
    for sound, scores in zip(SOUNDS, _from_model(features.sounds).T, strict=True):
        frames[sound] += scores
    change = 1.6 * _novelty(features.cepstra, 2, voiced)
    change += 3.0 * _novelty(features.embedding, 3, voiced)
    slope_db = _step(level_db, 2)
    rise = np.sign(slope_db) * np.log1p(np.abs(slope_db))
    timbre = np.hstack([features.cepstra, features.embedding])
    return Evidence(frames, change, change + 0.9 * rise, change - 0.3 * rise, timbre)


def _from_model(sounds: Matrix) -> Scores:
    """Under its blanks the model still ranks the sounds, which is weaker evidence but steady."""
    sounds = ndimage.uniform_filter1d(_later(sounds, _MODEL_LAG_FRAMES), 3, axis=0).clip(1e-9)
    written = sounds.sum(1, keepdims=True)
    shares = sounds / written
    usual = (shares.mean(0) + 1 / len(SOUNDS)) / 2
    odds = (shares / usual) @ confusions().T.astype(np.float32)
    # Singing distorts vowels more than consonants.
    trust = np.array([0.35 if sound in VOWELS else 1.0 for sound in SOUNDS], np.float32)
    return np.log(0.1 + 0.9 * odds) * (0.18 + written) * trust


def _from_spectrum(
    features: Features, level_db: Scores, voiced: NDArray[np.bool_]
) -> dict[str, Scores]:
    def above_usual(measure_db: Scores) -> Scores:
        return measure_db - np.median(measure_db[voiced])

    dip_db = ndimage.grey_closing(level_db, _LONGEST_DIP_FRAMES) - level_db
    hiss_db = above_usual(_level_db(features, 3500, 8000) - _level_db(features, 200, 1500))
    murmur_db = above_usual(_level_db(features, 100, 450) - _level_db(features, 600, 4000))
    loudness_db = above_usual(_level_db(features, 100, 8000))

    dip = 0.12 * (np.minimum(dip_db, 9) - 3.5)
    hiss = 0.06 * np.clip(hiss_db - 10, -10, 15)
    murmur = 0.04 * np.clip(murmur_db - 4, -8, 8)
    quiet = np.clip((-loudness_db - _QUIET_DB) / 8, 0, 1)
    hissing, pitchless = np.maximum(hiss, 0), 0.35 * ~voiced

    vowel = -np.maximum(dip, 0) - pitchless - hissing - 2 * quiet
    frames = {sound: vowel.copy() for sound in VOWELS}
    for sound in CONSONANTS:
        scores = np.minimum(dip, 0) * (0.7 if sound in _SONORANTS + "h" else 1)
        scores += _HISS_SHARES.get(sound, 0) * hiss - (0.3 if sound in _VOICELESS else 1) * quiet
        if sound in _SONORANTS:
            scores -= pitchless / 2 + hissing
        frames[sound] = scores + murmur * (sound in "mn")
    frames[SILENCE] = quiet / 2 - voiced - hissing * (1 - quiet)
    return frames


def _level_db(features: Features, low_hz: float, high_hz: float) -> Scores:
    """Bands are summed as loudness, power to the 0.3, so that one harmonic does not decide."""
    bands_db = features.steady_db[:, (low_hz < BAND_HZ) & (high_hz > BAND_HZ)]
    return np.log10((10 ** (0.03 * bands_db)).mean(1)) / 0.03


def _novelty(vectors: Matrix, frames: int, voiced: NDArray[np.bool_]) -> Scores:
    """Below zero for the usual drift within a note, and above for a sudden change."""
    distance = np.linalg.norm(_step(vectors, frames), axis=1)
    return np.log1p(distance / (np.median(distance[voiced]) + 1e-6)) - 1


def _step(values: Scores, frames: int) -> Scores:
    """The mean of `frames` frames from each frame on, less the mean of those before it."""
    return np.divide(sum(_later(values, i) - _later(values, -1 - i) for i in range(frames)), frames)


def _later(values: Scores, frames: int) -> Scores:
    return values.take(np.arange(len(values)) + frames, axis=0, mode="clip")
