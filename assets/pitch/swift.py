"""SwiftF0, fed in pieces that fit the processor's cache."""

from swift_f0 import PitchResult, SwiftF0, concat

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples

# `detect` gives the same values from 30 s windows, in a third more time and 200 MB more memory.
_PIECE_SAMPLES = 1 << 16


def detect(
    detector: SwiftF0, samples: Samples, fmin: float | None = None, fmax: float | None = None
) -> PitchResult:
    stream = detector.stream(fmin, fmax)
    pieces = [
        stream.push(samples[first : first + _PIECE_SAMPLES], ANALYSIS_RATE_HZ)
        for first in range(0, len(samples), _PIECE_SAMPLES)
    ]
    return concat([*pieces, stream.flush()])
