"""Play exactly some sung syllables: from the recording, or as a tone where there is none."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import soxr
import streamlit as st

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples, Sound, decode
from assets.audio.encode import wav_bytes
from assets.expression.pairs import contours_of
from assets.generation.voice import DEFAULT_TONIC_HZ, hum
from dashboard import session
from dashboard.text import plain

_RATE_HZ = 32_000
_PAUSE_S = 0.4
_FADE_S = 0.005


def play(caption: str, *excerpts: pl.DataFrame, autoplay: bool = True) -> None:
    """Each excerpt is consecutive takes of one recording; they play one after the other."""
    clips, tones = zip(*(_clip(takes) for takes in excerpts), strict=True)
    st.caption(plain(caption) + (" · the contour as a tone, since there is no audio" * any(tones)))
    st.audio(wav_bytes(Sound(_joined(clips), _RATE_HZ)), autoplay=autoplay)


def _clip(takes: pl.DataFrame) -> tuple[Samples, bool]:
    row = session.query("FROM recordings WHERE recording = $id", id=takes["recording"][0]).row(
        0, named=True
    )
    audio = session.study().root / (row["audio"] or "")
    if audio.is_file() and not takes["onset_s"].has_nulls():
        start_s = takes["onset_s"][0]
        end_s = max(takes["onset_s"][-1] + takes["duration_s"][-1], start_s + 0.05)
        return decode(audio, rate_hz=_RATE_HZ, start_s=start_s, end_s=end_s).samples, False
    tone = hum(np.concatenate(contours_of(takes)), tonic_hz=row["tonic_hz"] or DEFAULT_TONIC_HZ)
    return soxr.resample(tone, ANALYSIS_RATE_HZ, _RATE_HZ), True


def _joined(clips: Sequence[Samples]) -> Samples:
    parts: list[np.ndarray] = []
    for clip in clips:
        to_edge = np.minimum(np.arange(len(clip)), np.arange(len(clip))[::-1])
        parts += [
            clip * np.minimum(to_edge / (_FADE_S * _RATE_HZ), 1),
            np.zeros(round(_PAUSE_S * _RATE_HZ)),
        ]
    return np.concatenate(parts[:-1]).astype(np.float32)
