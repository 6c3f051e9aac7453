"""Time and memory of `khayal run` on a long concert: `python -m benchmarks.align_speed [MINUTES]`.

The concert is c4 over and over, 10 minutes by default. Khayal's figures include start-up, pitch,
tonic, tala and publishing. The baseline's are scaled up from one minute, without loading models.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import soundfile

from assets.audio.decode import ANALYSIS_RATE_HZ, decode
from assets.notation.read import read_bandish
from assets.notation.repertoire import load_repertoire
from benchmarks.align_concerts import f_measure, write_study
from benchmarks.harness import timed
from benchmarks.mixes import load
from benchmarks.report import DATA, show
from tests.studies import query

_AUDIO = "concerts/audio/c4.mp3"
_SAMPLE_S = 60


def main() -> None:
    duration_s = 60 * float(sys.argv[1] if len(sys.argv) > 1 else 10)
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder)
        truth = _write_concert(study, duration_s)
        cost = timed("run", study)
        accuracy = f_measure(query(study, "FROM syllables"), truth)
    wall_s, cpu_s = cost.seconds, cost.cpu_s
    slow_wall_s, slow_cpu_s = _baseline_pace() * duration_s
    show(
        f"A concert of {duration_s / 60:g} minutes",
        [
            {"route": "Whisper-small and CTC", "wall s": slow_wall_s, "CPU s": slow_cpu_s},
            {"route": "Khayal", "wall s": wall_s, "CPU s": cpu_s},
            {"route": "times faster", "wall s": slow_wall_s / wall_s, "CPU s": slow_cpu_s / cpu_s},
        ],
    )
    print(f"\nPeak memory of all processes {cost.peak_mb / 1e3:.2f} GB; F at 50 ms {accuracy:.3f}")


def _write_concert(study: Path, duration_s: float) -> pl.DataFrame:
    """Write the study, and return its true syllables."""
    once = decode(DATA / _AUDIO)
    samples = np.resize(once.samples, round(duration_s * once.rate_hz))
    soundfile.write(study / "long.flac", samples, once.rate_hz)
    write_study(study, pl.DataFrame({"audio": "long.flac", "bandish": "yeri-aali"}))
    truth = pl.read_csv(DATA / "concerts/truth.csv").filter(recording="c4")
    starts_s = np.arange(0, duration_s, once.duration_s)
    copies = (truth.with_columns(pl.col("onset_s") + start_s) for start_s in starts_s)
    return pl.concat(copies).filter(pl.col("onset_s") < duration_s)


def _baseline_pace() -> np.ndarray:
    """Wall and CPU seconds for each second of audio."""
    from benchmarks.align_baseline import ctc, transcribe_and_align, whisper_small

    bandish = read_bandish(DATA / "concerts/notation/yeri-aali.csv", load_repertoire())
    samples = load(_AUDIO)[: _SAMPLE_S * ANALYSIS_RATE_HZ]
    ctc(), whisper_small()
    started_s = np.array([time.perf_counter(), time.process_time()])
    transcribe_and_align(samples, bandish)
    return (np.array([time.perf_counter(), time.process_time()]) - started_s) / _SAMPLE_S


if __name__ == "__main__":
    main()
