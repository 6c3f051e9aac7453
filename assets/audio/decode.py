"""Any recording to mono samples. Times count from the first sample of the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import soxr
from av.container import InputContainer
from numpy.typing import NDArray

from warehouse.errors import InputError

Samples = NDArray[np.float32]

ANALYSIS_RATE_HZ = 16_000
MAX_DURATION_S = 6 * 3600
# Naming the containers keeps FFmpeg from following playlists to other files or hosts.
_CONTAINERS = "wav,w64,aiff,caf,flac,mp3,aac,ogg,mov,matroska,asf"
_BLOCK_SAMPLES = 1 << 16
# Lossy decoders need some audio before a seek target to settle.
_PREROLL_S = 0.5


@dataclass(frozen=True)
class Sound:
    samples: Samples
    rate_hz: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz


def decode(
    path: Path,
    *,
    rate_hz: int | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    max_duration_s: float = MAX_DURATION_S,
) -> Sound:
    """Decode `start_s` to `end_s`, averaging channels; at the file's own rate by default."""
    with _opened(path) as container:
        source_hz = container.streams.audio[0].rate
        refuse_too_long(path, (end_s or _header_duration_s(container)) - start_s, max_duration_s)
        resampler = soxr.ResampleStream(source_hz, rate_hz or source_hz, 1, dtype="float32")
        decoded = bytearray()  # grows in place, where joining blocks would double the memory
        reached_s = start_s
        for block in _mono_blocks(container, start_s, end_s):
            reached_s += len(block) / source_hz
            refuse_too_long(path, reached_s - start_s, max_duration_s)
            decoded += resampler.resample_chunk(block).data
        decoded += resampler.resample_chunk(np.zeros(0, np.float32), last=True).data
        if not decoded:
            raise InputError(path, f"holds no sound after {start_s:g} s")
        expected_s = min(_header_duration_s(container), end_s or np.inf)
        if container.format.name == "wav":
            expected_s = min(_header_duration_s(container) / _share_present(path), end_s or np.inf)
        if _header_is_exact(container) and reached_s < 0.99 * expected_s - 0.25:
            raise InputError(
                path,
                f"is truncated: its header promises {expected_s:.1f} s but the sound stops at "
                f"{reached_s:.1f} s. Copy it again, or set `end` to analyse what is there",
            )
    samples = np.nan_to_num(np.frombuffer(decoded, np.float32), copy=False, posinf=0, neginf=0)
    return Sound(samples, rate_hz or source_hz)


def probe_duration_s(path: Path) -> float:
    """The duration that the header gives, without decoding; 0 where it gives none."""
    with _opened(path) as container:
        return _header_duration_s(container)


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise InputError(path, "file not found")
    try:
        options = {"format_whitelist": _CONTAINERS}
        with av.open(str(path.resolve()), options=options, metadata_errors="ignore") as container:
            if not container.streams.audio or not container.streams.audio[0].codec_context:
                raise InputError(path, "has no sound track")
            yield container
    except av.FFmpegError as error:
        raise InputError(
            path,
            f"is damaged, truncated or not audio ({error.strerror}). "
            "Khayal reads wav, flac, mp3, m4a, ogg, opus, mp4 and webm",
        ) from error


def _mono_blocks(
    container: InputContainer, start_s: float, end_s: float | None
) -> Iterator[Samples]:
    stream = container.streams.audio[0]
    assert stream.time_base is not None
    origin_s = float((stream.start_time or 0) * stream.time_base)
    cursor: int | None = 0
    if start_s > _PREROLL_S:
        container.seek(int((origin_s + start_s - _PREROLL_S) / stream.time_base), stream=stream)
        cursor = None
    first = round(start_s * stream.rate)
    last = round((end_s or 2 * MAX_DURATION_S) * stream.rate)
    for frame in _planar_frames(container):
        if cursor is None:
            cursor = round(((frame.time or 0) - origin_s) * stream.rate)
        # FFmpeg's own downmix adds 3 dB.
        block = frame.to_ndarray().mean(axis=0, dtype=np.float32)
        yield block[max(first - cursor, 0) : max(last - cursor, 0)]
        cursor += len(block)
        if cursor >= last:
            return


def _planar_frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    converter = av.AudioResampler(format="fltp", frame_size=_BLOCK_SAMPLES)
    for frame in container.decode(audio=0):
        yield from converter.resample(frame)
    yield from converter.resample(None)


def _header_duration_s(container: InputContainer) -> float:
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base


def _header_is_exact(container: InputContainer) -> bool:
    """False where FFmpeg guesses from the bit rate, or has only the length of a video."""
    stream = container.streams.audio[0]
    if container.format.name == "mp3":
        return bool(stream.start_time)  # set from the same header as the frame count
    return container.format.name != "aac" and bool(stream.duration or not container.streams.video)


def _share_present(wav: Path) -> float:
    """FFmpeg shortens a cut WAV's duration to fit, so compare the size that its header states."""
    with wav.open("rb") as file:
        stated_bytes = int.from_bytes(file.read(8)[4:], "little")
    streamed = stated_bytes >= 0x7FFF0000  # recorders that cannot seek back leave a huge size
    return 1.0 if streamed else min(wav.stat().st_size / max(stated_bytes, 1), 1.0)


def refuse_too_long(path: Path, duration_s: float, max_duration_s: float = MAX_DURATION_S) -> None:
    if duration_s > max_duration_s:
        raise InputError(path, f"is longer than the limit of {max_duration_s / 60:g} minutes")
