"""Objective measures of a rendered voice. None of them shares code with the trained voice."""

import numpy as np
import parselmouth
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from scipy.fft import dct
from scipy.spatial.distance import cdist

from benchmarks.world import load_pyworld

FRAME_S = 0.01
world = load_pyworld()


def frame_times_s(f0_hz: NDArray) -> NDArray:
    return np.arange(len(f0_hz)) * FRAME_S


def in_tune(samples: NDArray, rate_hz: int, plan_hz: NDArray) -> NDArray:
    """For each planned note's frame, whether Praat hears a pitch within 50 cents of it."""
    pitch = parselmouth.Sound(samples, rate_hz).to_pitch_ac(
        FRAME_S / 2, np.percentile(plan_hz[plan_hz > 0], 1) * 0.7, pitch_ceiling=1500
    )
    heard_hz = np.interp(frame_times_s(plan_hz), pitch.xs(), pitch.selected_array["frequency"])
    ratio = heard_hz[plan_hz > 0] / plan_hz[plan_hz > 0]
    return np.abs(np.log2(ratio + 1e-9)) < 50 / 1200


def envelope_db(samples: NDArray, rate_hz: int, f0_hz: NDArray) -> NDArray:
    """WORLD's CheapTrick envelope of the voiced frames, at 80 mel-spaced points, 0.1 to 8 kHz."""
    voiced = f0_hz > 0
    times_s = frame_times_s(f0_hz)[voiced]
    power = world.cheaptrick(samples.astype(float), f0_hz[voiced], times_s, rate_hz, f0_floor=45.0)
    bins = np.rint(_mel_points_hz(80) / (rate_hz / 2) * (power.shape[1] - 1)).astype(int)
    return 10 * np.log10(power[:, bins])


def log_mel_db(samples: NDArray, rate_hz: int, frames: int) -> NDArray:
    """40 mel bands from 0.1 to 8 kHz every 10 ms, down to 80 dB under the peak."""
    size = round(0.04 * rate_hz)
    centres = np.rint(np.arange(frames) * FRAME_S * rate_hz).astype(int)
    windows = sliding_window_view(np.pad(samples, (size // 2, 2 * size)), size)
    power = np.abs(np.fft.rfft(windows[centres] * np.hanning(size))) ** 2
    bins_hz, edges = np.fft.rfftfreq(size, 1 / rate_hz), _mel_points_hz(42)
    filters = np.array([np.interp(bins_hz, edges[i : i + 3], [0, 1, 0]) for i in range(40)])
    mel = power @ filters.T
    return 10 * np.log10(np.maximum(mel, mel.max() * 1e-8))


def envelope_errors_db(
    rendered_db: NDArray, original_db: NDArray, lowest_hz: NDArray
) -> tuple[NDArray, float]:
    """The RMS difference of each frame, and of the clip's mean envelopes, after one gain.

    Points under `lowest_hz`, the higher of a frame's two fundamentals, are left out: a voice has
    no sound there, and so no envelope.
    """
    difference = np.ma.array(
        rendered_db - original_db, mask=_mel_points_hz(80) < lowest_hz[:, None]
    )
    difference -= difference.mean()
    weights = difference.count(axis=0)
    long_term = np.sqrt(np.average(difference.mean(axis=0).filled(0) ** 2, weights=weights))
    return np.sqrt((difference**2).mean(axis=1)).data, long_term


def mel_distances_db(rendered_db: NDArray, original_db: NDArray) -> NDArray:
    """Each frame's mean absolute difference of `log_mel_db`, after one gain."""
    difference = rendered_db - original_db
    return np.abs(difference - difference.mean()).mean(axis=1)


def timbre_frames(envelopes_db: NDArray) -> NDArray:
    """Mel cepstra 1 to 19, free of level and of harmonics, scaled so distances are RMS dB."""
    return dct(envelopes_db, norm="ortho")[:, 1:20] / np.sqrt(envelopes_db.shape[1])


def timbre_distance_db(clip: NDArray, singer: NDArray) -> float:
    """The mean distance from each of a clip's `timbre_frames` to the nearest of a singer's."""
    return cdist(clip, singer).min(axis=1).mean()


def onset_shifts_ms(rendered_mel: NDArray, original_mel: NDArray, onsets_s: ArrayLike) -> NDArray:
    """How far each onset moved: the lag, up to 200 ms, that best matches the 400 ms around it."""
    reach = 20
    rendered, original = (
        sliding_window_view(np.pad(mel, ((3 * reach,), (0,)), mode="edge"), 2 * reach, axis=0)
        for mel in (rendered_mel, original_mel)
    )

    def change(patches: NDArray) -> NDArray:
        moving = patches - patches.mean(axis=-1, keepdims=True)
        return moving / np.linalg.norm(moving, axis=(-2, -1), keepdims=True)

    shifts = []
    for first in np.rint(np.divide(onsets_s, FRAME_S)).astype(int) + 2 * reach:
        match = change(rendered[first - reach : first + reach + 1]) * change(original[first])
        shifts.append(match.sum(axis=(1, 2)).argmax() - reach)
    return np.array(shifts) * FRAME_S * 1000


def _mel_points_hz(count: int) -> NDArray:
    return 700 * np.expm1(np.linspace(np.log1p(100 / 700), np.log1p(8000 / 700), count))
