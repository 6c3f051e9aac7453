"""Trained voices singing the added parts, as one batch, a chunk at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from assets.harmonizer.voice.analysis import (
    VOICE_RATE_HZ,
    Take,
    Timbre,
    envelope_error_db,
    level_db,
    measure_envelope,
    singing_level_db,
    to_speech_rate,
)
from assets.harmonizer.voice.encoder import ContentEncoder
from assets.harmonizer.voice.network import Singer, retrieve
from assets.harmonizer.voice.synthesis import Melody, Synthesiser
from assets.pretrained import within_gpu_memory

CHUNK_FRAMES = 1200
_CONTEXT_FRAMES = 8  # more than the decoder and the filter can see, so joins are exact
# A voice's error on a lead, as a multiple of its error on its own singer.
_SAME_SINGER = 1.45
_OTHER_SINGER = 1.7


@dataclass(frozen=True, eq=False)
class Voice:
    encoder: ContentEncoder
    singer: Singer
    index: Tensor  # the content of the frames that the singer sang


@dataclass(frozen=True)
class _Lead:
    melody: Melody
    frames_db: Tensor
    loudness_db: Tensor  # relative to the singing level
    envelope_db: Tensor
    features: dict[ContentEncoder, Tensor]


@torch.inference_mode()
def sing(
    take: Take,
    f0_hz: NDArray[np.floating],
    voices: Sequence[Voice],
    *,
    blend: float,
    chunk_frames: int = CHUNK_FRAMES,
) -> NDArray[np.float32]:
    """The words of `take` on each row of `f0_hz`, as (parts, samples) at 32 kHz.

    `voices` holds one voice for all the parts, or one for each.
    """

    def in_chunks_of(size: int) -> NDArray[np.float32]:
        device = voices[0].index.device
        lead = _listen(take, {voice.encoder for voice in voices}, device)
        frames = len(lead.frames_db)
        melody = Melody.from_f0(_with_length(f0_hz, frames), device)
        rehearsed = {voice: _rehearse(voice, lead, blend, size) for voice in set(voices)}
        synthesiser = _synthesiser(device)
        song = np.empty((len(f0_hz), frames, synthesiser.hop), np.float32)
        for span, kept in _chunks(frames, size):
            chunk = melody.cut(span)
            envelopes_db, noises_db = [], []
            for voice, own in zip(voices, chunk.split(len(voices)), strict=True):
                content, lead_share = rehearsed[voice]
                timbre = voice.singer.timbre(content[:, span], own, lead.loudness_db[span])
                envelopes_db.append(timbre.envelope_db.lerp(lead.envelope_db[span], lead_share))
                noises_db.append(timbre.noise_db)
            timbre = Timbre(torch.cat(envelopes_db), torch.cat(noises_db))
            sung = synthesiser(chunk, timbre, lead.frames_db[span])
            song[:, span][:, kept] = sung.unflatten(1, (-1, synthesiser.hop))[:, kept].cpu().numpy()
        return song.reshape(len(f0_hz), -1)[:, : len(take.samples)]

    return within_gpu_memory(in_chunks_of, chunk_frames, smallest=50)


def _listen(take: Take, encoders: set[ContentEncoder], device: torch.device) -> _Lead:
    samples = torch.tensor(take.samples, device=device)
    speech = to_speech_rate(samples)
    frames_db = level_db(speech)
    singing_db = singing_level_db(frames_db)
    melody = Melody.from_f0(_with_length(take.f0_hz[None], len(frames_db)), device)
    envelope_db = measure_envelope(samples, melody.sung_hz[0], frames_db)
    features = {encoder: encoder(speech, singing_db) for encoder in encoders}
    return _Lead(melody, frames_db, frames_db - singing_db, envelope_db, features)


def _rehearse(voice: Voice, lead: _Lead, blend: float, size: int) -> tuple[Tensor, Tensor]:
    """The content that `voice` will sing, and the share of the lead's own envelope to keep.

    No network trained on minutes of audio knows a singer's vowel as well as a measurement of it
    does. So the voice first sings the lead's own line, and the nearer it comes, the more surely
    the lead is its own singer and can be trusted. Anyone else's envelope is replaced entirely.
    """
    heard = voice.singer.content(lead.features[voice.encoder][None])
    content = torch.cat([retrieve(some, voice.index, blend) for some in heard.split(size, 1)], 1)
    errors_db = []
    for span, kept in _chunks(len(lead.frames_db), size):
        echo = voice.singer.timbre(heard[:, span], lead.melody.cut(span), lead.loudness_db[span])
        errors_db.append(envelope_error_db(echo.envelope_db[0], lead.envelope_db[span])[kept])
    voiced = lead.melody.voiced[0]
    error_db = torch.cat(errors_db) @ voiced / voiced.sum().clamp(min=1)
    likeness = (_OTHER_SINGER - error_db / voice.singer.own_error_db) / (
        _OTHER_SINGER - _SAME_SINGER
    )
    return content, likeness.clamp(0, 1) * (1 - blend**2)


def _chunks(frames: int, size: int) -> Iterator[tuple[slice, slice]]:
    """Each chunk's frames with their context, and where in those the chunk itself lies."""
    for start in range(0, frames, size):
        first = max(start - _CONTEXT_FRAMES, 0)
        span = slice(first, start + size + _CONTEXT_FRAMES)
        yield span, slice(start - first, start - first + size)


def _with_length(f0_hz: NDArray[np.floating], frames: int) -> NDArray[np.floating]:
    return np.pad(f0_hz[:, :frames], ((0, 0), (0, max(frames - f0_hz.shape[1], 0))))


@cache
def _synthesiser(device: torch.device) -> Synthesiser:
    return Synthesiser(VOICE_RATE_HZ).to(device)
