"""The voice's pitch, every 10 ms: frame i is at i * FRAME_S from the first sample."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import parselmouth
from numpy.typing import NDArray
from swift_f0 import SwiftF0

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples

FRAME_S = 0.01


@dataclass(frozen=True)
class PitchTrack:
    hz: NDArray[np.float64]  # NaN where the voice is silent
    confidence: NDArray[np.float64]  # 0 to 1


def track_pitch(
    samples: Samples, *, method: Literal["swiftf0", "praat"] = "swiftf0", threads: int = 1
) -> PitchTrack:
    """Track the singer in mono audio at 16 kHz."""
    times_s = np.arange(int(np.ceil(len(samples) / ANALYSIS_RATE_HZ / FRAME_S))) * FRAME_S
    if len(times_s) < 10:
        return PitchTrack(np.full(len(times_s), np.nan), np.zeros(len(times_s)))
    if method == "praat":
        pitch = parselmouth.Sound(samples, ANALYSIS_RATE_HZ).to_pitch_ac(FRAME_S, 75)
        at_s, hz = pitch.xs(), pitch.selected_array["frequency"]
        hz = np.where(hz > 0, hz, np.nan)
        strength = pitch.selected_array["strength"]
    else:
        found = SwiftF0(threads, spin=False).detect(samples, ANALYSIS_RATE_HZ)
        at_s, strength = found.timestamps, found.confidence
        hz = np.where(strength >= 0.5, found.pitch_hz, np.nan)
    return PitchTrack(np.interp(times_s, at_s, hz), np.interp(times_s, at_s, strength))
