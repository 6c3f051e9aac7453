"""A line as it might be sung: timing drawn from a singer's habits, and a contour per syllable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assets.frames import FRAME_S
from assets.notation.bandish import Syllable

Floats = NDArray[np.float64]

_MIN_MEAN_GAP_MATRAS = 0.05
# A log-normal this far from zero is as good as normal, so the first onset needs no special case.
_FIRST_ONSET_OFFSET_MATRAS = 100.0


@dataclass(frozen=True)
class Sung:
    syllable: Syllable
    onset_s: float
    cents: Floats  # one per frame, NaN where silent

    @property
    def end_s(self) -> float:
        return self.onset_s + len(self.cents) * FRAME_S


@dataclass(frozen=True)
class Timing:
    """Mean and covariance of a line's deviations, in matras."""

    mean: Floats
    covariance: Floats

    @classmethod
    def of_takes(cls, deviations: Floats) -> "Timing":
        """From takes by syllables, with NaN where a take left a syllable out."""
        counts = np.isfinite(deviations).sum(axis=0)
        mean = np.nansum(deviations, axis=0) / np.maximum(counts, 1)
        scaled = np.nan_to_num(deviations - mean) / np.sqrt(np.maximum(counts - 1, 1))
        return cls(mean, scaled.T @ scaled)

    def draw(self, line: Sequence[Syllable], rng: np.random.Generator) -> Floats:
        """Deviations with this mean and covariance, which never put syllables out of order.

        Sorting or rejecting normal draws would bias both. The gaps between onsets are drawn
        instead, from the log-normal with the same moments, and a log-normal is always positive.
        """
        starts = np.array([syllable.start for syllable in line]) + _FIRST_ONSET_OFFSET_MATRAS
        to_gaps = np.eye(len(line)) - np.eye(len(line), k=-1)
        gap_mean = np.maximum(to_gaps @ (starts + self.mean), _MIN_MEAN_GAP_MATRAS)
        relative = to_gaps @ self.covariance @ to_gaps.T / np.outer(gap_mean, gap_mean)
        log_covariance = np.log1p(np.maximum(relative, -0.9))
        # Few takes give a matrix that is slightly indefinite; keep its variances exact.
        values, vectors = np.linalg.eigh(log_covariance)
        factor = vectors * np.sqrt(np.maximum(values, 0))
        log_variance = np.maximum(np.diag(log_covariance), 0)
        factor *= np.sqrt(log_variance / np.maximum((factor**2).sum(axis=1), 1e-300))[:, None]
        gaps = gap_mean * np.exp(factor @ rng.standard_normal(len(line)) - log_variance / 2)
        return np.cumsum(gaps) - starts


def canonical_cents(syllable: Syllable, frames: int = 40) -> Floats:
    """The notated swars, with each kan touched for a fifth of a matra."""
    offsets = np.arange(frames) / frames * syllable.matras
    cents = np.full(frames, 100.0 * syllable.notes[0].semitones)
    for note in syllable.notes:
        cents[offsets >= note.offset] = 100 * note.semitones
        if note.kan is not None:
            cents[(offsets >= note.offset) & (offsets < note.offset + 0.2)] = 100 * note.kan
    return cents


def lay_out(
    line: Sequence[Syllable],
    deviations: Floats,
    shapes: Sequence[Floats],
    *,
    sam_s: float,
    matra_s: float,
) -> list[Sung]:
    """Stretch each shape from its onset to the next, leaving the notation's rests silent."""
    starts = np.array([syllable.start for syllable in line])
    lengths = np.array([syllable.matras for syllable in line])
    onsets = starts + deviations
    ends = np.minimum(onsets + lengths, np.r_[onsets[1:], np.inf])
    legato = np.flatnonzero(np.isclose(starts[:-1] + lengths[:-1], starts[1:]))
    ends[legato] = onsets[legato + 1]
    sung = []
    for syllable, onset, end, shape in zip(line, onsets, ends, shapes, strict=True):
        frames = max(round((end - onset) * matra_s / FRAME_S), 1)
        stretched = shape[np.arange(frames) * len(shape) // frames]
        sung.append(Sung(syllable, float(sam_s + onset * matra_s), stretched))
    return sung
