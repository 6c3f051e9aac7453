"""Nobody's voice: vowels on random notes, made with SciPy's filters, for timing and for tests."""

import numpy as np
from scipy.signal import lfilter

from assets.harmonizer.voice.analysis import FRAMES_PER_S, VOICE_RATE_HZ, Take

_VOWELS_HZ = [(800, 1200, 2800), (400, 2200, 2900), (300, 2600, 3300), (450, 850, 2700)]
_NOTE_FRAMES = 40
_BANDWIDTH_HZ = 120


def synthetic_take(duration_s: float, *, seed: int = 0, formant_ratio: float = 1.0) -> Take:
    """Notes of 0.4 s with vibrato; every fifth is a rest."""
    random = np.random.default_rng(seed)
    frames = np.arange(round(duration_s * FRAMES_PER_S))
    note = frames // _NOTE_FRAMES
    semitones = random.integers(0, 8, note[-1] + 1)[note] + 0.3 * np.sin(frames * 0.35)
    f0_hz = 196 * 2 ** (semitones / 12) * (note % 5 != 4)
    hop = VOICE_RATE_HZ // FRAMES_PER_S
    sawtooth = np.cumsum(np.repeat(f0_hz, hop) / VOICE_RATE_HZ) % 1
    source = np.diff(sawtooth, prepend=0) + random.normal(0, 1e-3, len(sawtooth))
    notes = []
    for sound in np.split(source, np.arange(1, note[-1] + 1) * _NOTE_FRAMES * hop):
        formants_hz = formant_ratio * random.choice(_VOWELS_HZ)
        poles = np.exp(np.pi * (2j * formants_hz - _BANDWIDTH_HZ) / VOICE_RATE_HZ)
        resonances = np.poly([*poles, *poles.conj()]).real
        notes.append(lfilter([resonances.sum()], resonances, sound))
    samples = np.concatenate(notes) + random.normal(0, 3e-5, len(source))
    return Take((0.5 * samples / np.abs(samples).max()).astype(np.float32), f0_hz)
