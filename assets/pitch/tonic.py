"""The singer's Sa."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from assets.audio.decode import Samples
from assets.pitch.track import PitchTrack
from warehouse.errors import KhayalError


@dataclass(frozen=True)
class Tonic:
    hz: float
    confidence: float  # 0 to 1


def estimate_tonic(samples: Samples | None, track: PitchTrack, raga: Any) -> Tonic:
    sung = np.log2(track.hz[np.isfinite(track.hz)])
    if len(sung) < 100:
        raise KhayalError("There is too little singing to find the tonic. Give it in `tonic`")
    counts = np.bincount((sung * 120).round().astype(int) % 120, minlength=120)
    counts = gaussian_filter1d(counts / len(sung), 2, mode="wrap")
    degrees = [0, 0, 7, *(raga.semitones if raga else ())]
    fit = sum(np.roll(counts, -10 * degree) for degree in degrees)
    chroma = np.argmax(fit) / 120
    return Tonic(float(2 ** (chroma + np.round(np.median(sung) - 0.35 - chroma))), 0.2)
