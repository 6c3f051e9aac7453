"""Short-time spectra of audio at the analysis rate, a block at a time so that memory is flat."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples

Spectra = NDArray[np.float32]  # frames by bins


def blocks(count: int, size: int) -> Iterator[range]:
    """Split `count` frames into equal blocks of at most `size`."""
    parts = -(-count // size)
    for part in range(parts):
        yield range(count * part // parts, count * (part + 1) // parts)


def magnitudes(samples: Samples, frames: range, *, hop: int, window: int) -> Spectra:
    """Hann-windowed spectra, frame i centred on sample i * hop."""
    first = frames.start * hop - window // 2
    last = frames[-1] * hop + window // 2
    excerpt = np.pad(samples[max(first, 0) : last], (max(-first, 0), max(last - len(samples), 0)))
    windowed = sliding_window_view(excerpt, window)[::hop] * np.hanning(window).astype(np.float32)
    return np.abs(rfft(windowed))


def bins_hz(window: int) -> NDArray[np.float64]:
    return np.linspace(0, ANALYSIS_RATE_HZ / 2, window // 2 + 1)
