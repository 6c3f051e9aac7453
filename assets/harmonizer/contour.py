"""The singer's pitch, from SwiftF0."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from swift_f0 import PitchResult, SwiftF0

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples
from assets.cores import threads
from assets.frames import FRAME_S, to_cents, to_hz
from assets.harmonizer.psola import true_runs

Curve = NDArray[np.float64]

VOICED = 0.5
_DOUBTFUL = 0.15
_MAX_DOUBTFUL_STEP = 1.0  # semitones a frame
_A4_HZ, _A4_MIDI = 440.0, 69


def hz_to_midi(hz: ArrayLike) -> Curve:
    return _A4_MIDI + to_cents(hz, _A4_HZ) / 100


def midi_to_hz(midi: ArrayLike) -> Curve:
    return to_hz(100 * (np.asarray(midi) - _A4_MIDI), _A4_HZ)


def detect_pitch(samples: Samples) -> PitchResult:
    """SwiftF0's raw frames for audio at the analysis rate."""
    # It takes a low level for silence, and phones often record that quietly.
    gain = np.float32(0.9 / max(samples.max(), -samples.min(), 1e-3))
    return _detector().detect(samples * gain, ANALYSIS_RATE_HZ)


def pitch_contour(pitch: PitchResult, duration_s: float) -> Curve:
    """MIDI pitch every 10 ms from time zero, NaN where the voice is silent."""
    midi = hz_to_midi(pitch.pitch_hz)
    voiced = pitch.confidence >= VOICED
    # A note's fading ends must be shifted too, or every part would sing them in unison.
    steady = np.abs(np.diff(midi)) < _MAX_DOUBTFUL_STEP
    likely = pitch.confidence >= _DOUBTFUL
    for first, last in true_runs(steady & likely[1:] & likely[:-1]):
        voiced[first : last + 1] = voiced[first : last + 1].any()
    times_s = np.arange(int(duration_s / FRAME_S) + 1) * FRAME_S
    if not voiced.any():
        return np.full(len(times_s), np.nan)
    contour = np.interp(times_s, pitch.timestamps[voiced], midi[voiced])
    return np.where(np.interp(times_s, pitch.timestamps, voiced) >= 0.5, contour, np.nan)


def filled(contour: Curve) -> Curve:
    """The contour with straight lines across its silences."""
    frames = np.arange(len(contour))
    voiced = ~np.isnan(contour)
    return np.interp(frames, frames[voiced], contour[voiced])


@cache
def _detector() -> SwiftF0:
    return SwiftF0(min(threads(), 4), spin=False)
