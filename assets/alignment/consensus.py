"""Aligning the repetitions of a syllable to each other, so that all are cut at the same point."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from assets.alignment.decoder import Scores
from assets.alignment.features import Matrix

_PEERS = 12
_REACH_FRAMES = 8
_HALF_WINDOW_FRAMES = 12
_OWN_WEIGHT = 0.6
_CHECKED_WEIGHT = 100
_ALIKE = 0.3  # squared correlation, below which a checked take is no better guide than another


def agree(
    cepstra: Matrix, at: NDArray[np.int64], trusted: NDArray[np.bool_]
) -> tuple[Scores, Scores]:
    """New onsets for the takes of one syllable, and how far their peers disagree, in frames.

    Each peer votes for the frame where the sound around its own onset fits best. A checked peer
    outvotes the rest, so that one correction carries over. Disagreement is NaN with no peer.
    """
    reach, half = _REACH_FRAMES, _HALF_WINDOW_FRAMES
    around = np.clip(at[:, None] + np.arange(-half - reach, half + reach), 0, len(cepstra) - 1)
    windows = sliding_window_view(cepstra[around], 2 * half, axis=1)
    windows = (windows - windows.mean(-1, keepdims=True)).reshape(len(at), 2 * reach + 1, -1)
    windows /= np.linalg.norm(windows, axis=-1, keepdims=True) + 1e-6
    agreed, scatter = at.astype(float), np.full(len(at), np.nan)
    for take in np.flatnonzero(~trusted):
        others = np.delete(np.arange(len(at)), take)
        peers = others[np.lexsort((np.abs(at[others] - at[take]), ~trusted[others]))[:_PEERS]]
        if not len(peers):
            continue
        likeness = windows[peers, reach] @ windows[take].T
        votes = np.r_[0, _peaks(likeness) - reach]
        weights = likeness.max(1).clip(0) ** 2
        weights[trusted[peers] & (weights > _ALIKE)] *= _CHECKED_WEIGHT
        weights = np.r_[_OWN_WEIGHT, weights]
        shift = np.quantile(votes, 0.5, weights=weights, method="inverted_cdf")
        agreed[take] += shift
        scatter[take] = np.abs(votes - shift).sum() / len(peers)
    return agreed, scatter


def _peaks(rows: Scores) -> Scores:
    """The place of each row's maximum, between frames, from a parabola through it."""
    best = rows.argmax(1).clip(1, rows.shape[1] - 2)
    before, top, after = (rows[np.arange(len(rows)), best + step] for step in (-1, 0, 1))
    return best + ((after - before) / np.maximum(4 * top - 2 * (before + after), 1e-6)).clip(-1, 1)
