"""A finished choir as files."""

from pathlib import Path

import soundfile

from assets.audio.decode import Samples
from assets.harmonizer.choir import Choir
from assets.harmonizer.midi import write_midi
from assets.harmonizer.parts import PARTS
from assets.harmonizer.record import CURVES, MIDI, MIX, NOTES, STEMS
from assets.harmonizer.score import write_score
from assets.harmonizer.voice.rvc import write_f0


def write_choir(folder: Path, choir: Choir, rate_hz: int) -> None:
    _write_wav(folder / MIX, choir.mix, rate_hz)
    for part, stem, f0_hz in zip(PARTS, choir.stems, choir.f0_hz, strict=True):
        _write_wav(folder / STEMS[part], stem, rate_hz)
        write_f0(folder / CURVES[part], f0_hz)
    write_midi(folder / MIDI, choir.score)
    write_score(folder / NOTES, choir.score)


def _write_wav(path: Path, samples: Samples, rate_hz: int) -> None:
    # A lead decoded from a lossy file can peak above full scale, which only floats can hold.
    too_loud = max(samples.max(), -samples.min()) > 1
    try:
        soundfile.write(path, samples, rate_hz, subtype="FLOAT" if too_loud else "PCM_24")
    except soundfile.LibsndfileError as error:
        raise OSError(f"could not write {path.name}. Is the disk full?") from error
