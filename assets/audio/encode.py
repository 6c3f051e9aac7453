"""Samples to WAV."""

import io

import soundfile

from assets.audio.decode import Sound


def wav_bytes(sound: Sound) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, sound.samples, sound.rate_hz, format="WAV", subtype="PCM_16")
    return buffer.getvalue()
