"""Where the melody is the singer, and not the tanpura, a ringing drum or a consonant."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from assets.audio.decode import Samples
from assets.audio.spectrum import blocks, magnitudes
from assets.pitch.melody import Curve, Melody

Mask = NDArray[np.bool_]

_FAINT = 0.17
_CLEAR = 0.2
_SUSTAIN_FRAMES = 19  # 300 ms; a median this long ignores the ring of a stroke
_LEVEL_FRAMES = 1800
_LEAP_OCTAVES = 0.3


def voice_evidence(melody: Melody) -> Curve:
    """How harmonic, and how near the singer's usual level: about 0.1 in pauses, 0.5 in notes."""
    scale = 0.4 * melody.foreground + 0.6 * _singing_level(melody) + 0.05 * melody.drone
    return melody.harmonic / (scale + 1e-9) + 0.14 * melody.support


def sung_phrases(melody: Melody, evidence: Curve) -> Mask:
    """Unbroken contours that are clearly sung for a while, with their faint starts and ends."""
    clear = ndimage.median_filter(evidence, _SUSTAIN_FRAMES) > _CLEAR
    clear &= ndimage.median_filter(melody.harmonic, _SUSTAIN_FRAMES) > 0.4 * melody.drone
    clear &= ~_ringing(melody)
    faint = ndimage.uniform_filter1d(evidence, 5) > _FAINT
    faint &= ndimage.maximum_filter1d(melody.harmonic, 7) > 0.22 * melody.drone
    faint[1:] &= np.abs(np.diff(melody.octaves)) < _LEAP_OCTAVES
    contour, _ = ndimage.label(faint)
    is_sung = np.bincount(contour, clear) >= np.maximum(3, 0.2 * np.bincount(contour))
    return faint & is_sung[contour]


def consonants(samples: Samples, hop: int, octaves: Curve, purity: Curve, support: Curve) -> Mask:
    """Dips in loudness of up to 110 ms, which the melody's 64 ms window smears over.

    The curves have one value per `hop` samples. A dip must be deeper where the sound stays
    harmonic, and in a gamak, whose harmonics sweep in and out of the formants.
    """
    power = [
        np.sum(magnitudes(samples, block, hop=hop, window=320)[:, 4:80] ** 2, axis=1)  # 0.2-4 kHz
        for block in blocks(len(octaves), 3000)
    ]
    loudness_db = 10 * np.log10(np.concatenate(power) + 1e-12)
    dip_db = ndimage.grey_closing(loudness_db, 11) - loudness_db
    glide_cents = ndimage.uniform_filter1d(np.minimum(1200 * np.abs(np.gradient(octaves)), 30), 31)
    usual_db = np.maximum(7 * purity + 2.3 * support + 0.3 * glide_cents - 0.6, 0.5)
    return ndimage.binary_dilation(dip_db > usual_db)


def _ringing(melody: Melody) -> Mask:
    """A tabla tuned to Sa is harmonic, but it holds its pitch exactly and mostly dies away."""
    fading = melody.harmonic[1:] < 0.985 * melody.harmonic[:-1]
    steady = 1200 * np.abs(np.diff(melody.octaves)) < 4
    return ndimage.uniform_filter1d(np.r_[0.0, fading & steady], 25) > 1 / 3


def _singing_level(melody: Melody) -> Curve:
    """It follows a concert from soft alap to climax, but does not sink to a long interlude."""
    spans = list(blocks(len(melody.foreground), _LEVEL_FRAMES))
    levels = [np.quantile(melody.foreground[span], 0.85) for span in spans]
    local = np.interp(range(len(melody.foreground)), [np.mean(span) for span in spans], levels)
    return np.maximum(local, 0.65 * np.quantile(levels, 0.75))
