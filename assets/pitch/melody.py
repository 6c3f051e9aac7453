"""The most prominent harmonic line in a mix, whether or not anyone is singing.

SwiftF0 is precise, but it follows whichever source is clearest in each frame. Here its estimate is
one vote. The other is a harmonic comb over the spectrum, with the drone subtracted and the bass
tabla's band turned down. The best continuous path through both has no octave jumps.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from swift_f0 import SwiftF0

from assets.audio.decode import Samples
from assets.audio.ridge import best_path
from assets.audio.spectrum import Spectra, bins_hz, blocks, magnitudes
from assets.pitch.swift import detect

Curve = NDArray[np.float64]

HOP = 256  # SwiftF0's own
LOWEST_HZ = 65.0
HIGHEST_HZ = 1100.0
_STEPS_PER_OCTAVE = 60
_STEPS = np.arange(int(_STEPS_PER_OCTAVE * np.log2(HIGHEST_HZ / LOWEST_HZ)), dtype=np.float32)
_WINDOW = 1024
_BINS_HZ = bins_hz(_WINDOW)[: _WINDOW // 4]  # up to 4 kHz
_BLOCK_FRAMES = 1800  # 29 s: holds some breaths
_MARGIN_FRAMES = 32
_FEWEST_BREATH_FRAMES = 8

_BASS_CUT_HZ = 180
_BASS_CUT = (_BINS_HZ**3 / np.hypot(_BINS_HZ**3, _BASS_CUT_HZ**3)).astype(np.float32)
_COMPRESSION = 0.6  # so that many weak harmonics outweigh one strong partial
_VOTE = 0.4
_AGREEMENT_STEPS = 2.5


@dataclass(frozen=True)
class Melody:
    """One value per HOP samples. Strengths are norms of the compressed spectrum."""

    octaves: Curve  # above 1 Hz
    harmonic: Curve  # the strength that lies on this pitch's harmonics
    foreground: Curve  # the strength of everything but the drone
    drone: Curve
    support: Curve  # SwiftF0's confidence where it finds the same pitch, else 0


def follow_melody(samples: Samples, threads: int) -> Melody:
    detector = SwiftF0(threads, spin=False)
    # SwiftF0 treats a low absolute level as silence.
    gain = np.float32(0.9 / max(samples.max(), -samples.min(), 1e-4))
    parts = []
    for block in blocks(len(samples) // HOP, _BLOCK_FRAMES):
        first = max(block.start - _MARGIN_FRAMES, 0)
        excerpt = samples[first * HOP : (block.stop + _MARGIN_FRAMES) * HOP] * gain
        parts.append(_follow_block(excerpt, detector)[:, block.start - first : block.stop - first])
    return Melody(*np.concatenate(parts, axis=1))


def _follow_block(samples: Samples, detector: SwiftF0) -> NDArray[np.float64]:
    heard = detect(detector, samples, fmin=LOWEST_HZ, fmax=HIGHEST_HZ)
    frames = range(len(heard.pitch_hz))
    spectra = magnitudes(samples, frames, hop=HOP, window=_WINDOW)[:, : len(_BINS_HZ)] * _BASS_CUT
    drone = _drone(spectra, heard.confidence)
    # A tanpura's partials swell to twice their usual height.
    compressed = np.maximum(spectra - 2 * drone, 0.1 * spectra) ** _COMPRESSION
    foreground = np.linalg.norm(compressed, axis=1)
    harmonic = compressed @ _combs()

    heard_step = (_STEPS_PER_OCTAVE * np.log2(heard.pitch_hz / LOWEST_HZ)).astype(np.float32)
    # Around 100 Hz it is more often the bass tabla that SwiftF0 hears.
    trust = _VOTE * heard.confidence * np.clip((heard.pitch_hz - 100) / 80, 0.2, 1)
    vote = np.maximum(1 - ((_STEPS - heard_step[:, None]) / 4) ** 2, 0)
    vote *= trust[:, None]
    scale = foreground + 0.3 * np.quantile(foreground, 0.8) + 1e-9
    scores = harmonic / scale[:, None] + vote
    path = best_path(scores - _range_cost(scores), step_cost=0.016, leap_cost=2)

    support = np.where(np.abs(heard_step - path) < _AGREEMENT_STEPS, heard.confidence, 0)
    step = np.where(support > 0.5, heard_step, _between_steps(harmonic, path))
    return np.stack(
        [
            np.log2(LOWEST_HZ) + step / _STEPS_PER_OCTAVE,
            harmonic[frames, path],
            foreground,
            np.full(len(path), np.linalg.norm(drone**_COMPRESSION)),
            support,
        ]
    )


def _drone(spectra: Spectra, confidence: Curve) -> NDArray[np.float32]:
    """What sounds both in the singer's breaths and most of the time: a held note does not."""
    power = np.einsum("ij,ij->i", spectra, spectra)
    # Even the quietest frames are no breath if they are a clear tone, or as loud as the rest.
    is_soft = power < np.quantile(power, 0.8) / np.where(confidence < 0.8, 1.5, 10)
    in_breaths = []
    # Several spans, so that a fade-in does not pass for the breaths.
    for span in blocks(len(power), _BLOCK_FRAMES // 4):
        breaths = is_soft[span] & (power[span] <= np.quantile(power[span], 0.04))
        if breaths.sum() >= _FEWEST_BREATH_FRAMES:
            in_breaths.append(np.sqrt(np.mean(spectra[np.compress(breaths, span)] ** 2, axis=0)))
    if not in_breaths:
        return np.zeros(spectra.shape[1], np.float32)
    return np.minimum(1.5 * np.median(in_breaths, axis=0), np.quantile(spectra[::4], 0.4, axis=0))


@cache
def _combs() -> Spectra:
    """Bins by pitch steps: positive on each harmonic and negative between, as in SWIPE."""
    harmonic = _BINS_HZ[:, None] / (LOWEST_HZ * 2 ** (_STEPS / _STEPS_PER_OCTAVE))
    combs = np.cos(2 * np.pi * harmonic) * (harmonic > 0.25) * np.where(harmonic < 0.75, 0.5, 1)
    combs /= np.sqrt(np.maximum(_BINS_HZ, 200))[:, None]
    return (combs / np.linalg.norm(np.maximum(combs, 0), axis=0)).astype(np.float32)


def _range_cost(scores: Spectra) -> Curve:
    """A cost for straying far from where the clearest frames lie: formants, bass, subharmonics."""
    best = scores.max(axis=1)
    centre = np.median(scores.argmax(axis=1)[best >= np.quantile(best, 0.6)])
    octaves = np.abs(_STEPS - centre).astype(np.float64) / _STEPS_PER_OCTAVE
    return 0.3 * np.clip(octaves - 0.75, 0, 0.75)


def _between_steps(harmonic: NDArray[np.floating], path: NDArray[np.intp]) -> Curve:
    """The top of the parabola through each step of the path and its neighbours."""
    centre = np.clip(path, 1, len(_STEPS) - 2)
    below, at, above = (harmonic[np.arange(len(path)), centre + i] for i in (-1, 0, 1))
    return centre + np.clip((above - below) / np.maximum(4 * at - 2 * (below + above), 1e-9), -1, 1)
