"""A harmonizer job's time beside pYIN and WORLD, from a cold start, and as the song grows."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import librosa
import numpy as np
import soundfile

from assets.audio.decode import Sound, decode
from assets.harmonizer.job import run_job
from assets.harmonizer.options import Options
from assets.harmonizer.record import Record
from benchmarks.harmony_data import SINGING
from benchmarks.harness import timed
from benchmarks.report import print_table
from benchmarks.world import load_pyworld


def warm_s(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    """Median CPU and wall seconds, after one call that is not timed."""
    work()
    times = []
    for _ in range(repeats):
        started = np.array([time.process_time(), time.perf_counter()])
        work()
        times.append(np.array([time.process_time(), time.perf_counter()]) - started)
    return tuple(np.median(times, axis=0))


def pyin_and_world(sound: Sound) -> None:
    """Only the pitch and the three voices, with pYIN given the 16 kHz that SwiftF0 gets."""
    world = load_pyworld()
    narrow = librosa.resample(sound.samples, orig_sr=sound.rate_hz, target_sr=16_000)
    f0_hz = librosa.pyin(narrow, fmin=65, fmax=1047, sr=16_000, frame_length=1024, hop_length=160)
    f0_hz, samples = np.nan_to_num(f0_hz[0]), sound.samples.astype(float)
    analysis = samples, f0_hz, np.arange(len(f0_hz)) / 100, sound.rate_hz
    envelope, noise = world.cheaptrick(*analysis), world.d4c(*analysis)
    for shift in (7, 12, 16):
        world.synthesize(f0_hz * 2 ** (shift / 12), envelope, noise, sound.rate_hz, 10.0)


def cold_run(audio: Path, out: Path) -> list[str]:
    cost = timed("harmonize", audio, "--out", out)
    return [f"{cost.cpu_s:.1f}", f"{cost.seconds:.1f}", f"{cost.peak_mb:.0f}"]


def main() -> None:
    song = decode(SINGING / "vocadito_1.flac")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        clips = {seconds: Path(scratch) / f"{seconds}.wav" for seconds in (10, 60, 300, 600)}
        for seconds, path in clips.items():
            soundfile.write(path, np.resize(song.samples, seconds * song.rate_hz), song.rate_hz)
        record = Record(options=Options(audio=str(clips[10])))
        ours = warm_s(lambda: run_job(record, out=out), 7)
        theirs = warm_s(lambda: pyin_and_world(decode(clips[10])), 3)
        print_table(
            ["Warm, 10 s at 44.1 kHz", "CPU s", "Wall s"],
            [
                ["pYIN and WORLD", *(f"{s:.2f}" for s in theirs)],
                ["Khayal, from file to files", *(f"{s:.2f}" for s in ours)],
                ["Times faster", *(f"{a / b:.1f}" for a, b in zip(theirs, ours, strict=True))],
            ],
        )
        print("\n" + ", ".join(f"{name} {s:.3f} s" for name, s in record.stage_s.items()) + "\n")
        print_table(
            ["Cold `khayal harmonize`", "CPU s", "Wall s", "Peak MB"],
            ([f"{seconds} s", *cold_run(path, out)] for seconds, path in clips.items()),
        )


if __name__ == "__main__":
    main()
