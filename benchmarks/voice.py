"""A trained voice beside PSOLA and WORLD, on real singing that it never heard.

    python -m benchmarks.voice [--full] [--model FOLDER]

It trains on the singer guelen without her meyan clips, and is scored on those. Settings were
chosen on her other clips and on two of barbaros's, which are left out of his figures here.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from assets.audio.decode import ANALYSIS_RATE_HZ, decode
from assets.harmonizer import psola
from assets.harmonizer.voice.render import sing_parts
from assets.harmonizer.voice.settings import (
    DEFAULT_BLEND,
    DEFAULT_ENCODER,
    DEFAULT_LAYER,
    FULL,
    QUICK,
)
from assets.harmonizer.voice.train import train_voice
from assets.pitch.track import track_pitch
from benchmarks import voice_measures as measure
from benchmarks.voice_measures import world

SHIFTS = np.array([5, -4, -7, -12])
TUNED_ON = ("02_Gel_2_zemin", "02_Gel_4_nakarat")


class Clip:
    def __init__(self, path: Path) -> None:
        sound = decode(path)
        self.path, self.samples, self.rate_hz = path, sound.samples, sound.rate_hz
        speech = soxr.resample(self.samples, self.rate_hz, ANALYSIS_RATE_HZ)
        self.f0_hz = np.nan_to_num(track_pitch(speech).hz)
        self.envelope_db = measure.envelope_db(self.samples, self.rate_hz, self.f0_hz)
        self.timbre = measure.timbre_frames(self.envelope_db)
        self.mel_db = self.mel_of(self.samples)

    def mel_of(self, samples: NDArray) -> NDArray:
        return measure.log_mel_db(samples, self.rate_hz, len(self.f0_hz))


Singing = Callable[[Clip, NDArray], NDArray]  # a clip and its parts' pitch, to their samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data/sung-words"))
    parser.add_argument("--full", action="store_true", help="train in full, not with --quick")
    parser.add_argument("--model", type=Path, help="keep the voice here, or use the one there")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--layer", type=int, default=DEFAULT_LAYER)
    options = parser.parse_args()
    hers = sorted((options.data / "guelen").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        model = options.model or Path(scratch)
        if not (model / "voice.json").exists():
            started_s, started_cpu_s = time.perf_counter(), time.process_time()
            card = train_voice(
                [path for path in hers if "meyan" not in path.name],
                model,
                consent=True,  # a research set under CC BY; the voice is measured and not shared
                effort=FULL if options.full else QUICK,
                encoder=options.encoder,
                layer=options.layer,
            )
            print(
                f"Trained on {card.audio_s:.0f} s in {time.perf_counter() - started_s:.0f} s "
                f"({time.process_time() - started_cpu_s:.0f} s of CPU) on {card.device}\n"
            )
        methods: dict[str, Singing] = {
            "PSOLA": with_psola,
            "WORLD": with_world,
            "Trained": partial(with_voice, model, DEFAULT_BLEND),
            "Trained, blend 1": partial(with_voice, model, 1.0),
        }
        held_out = [Clip(path) for path in hers if "meyan" in path.name]
        print_shifts(held_out, methods)
        print_conversion(options.data, held_out, methods)


def with_psola(clip: Clip, f0_hz: NDArray) -> NDArray:
    return psola.sing_parts(clip.samples, clip.rate_hz, f0_hz, clip.f0_hz)


def with_world(clip: Clip, f0_hz: NDArray) -> NDArray:
    lead = clip.samples.astype(float), clip.f0_hz, measure.frame_times_s(clip.f0_hz), clip.rate_hz
    envelope, aperiodicity = world.cheaptrick(*lead), world.d4c(*lead)
    return np.array(
        [world.synthesize(hz, envelope, aperiodicity, clip.rate_hz, 10) for hz in f0_hz]
    )


def with_voice(model: Path, blend: float, clip: Clip, f0_hz: NDArray) -> NDArray:
    return sing_parts(
        clip.samples, clip.rate_hz, f0_hz, [model], lead_f0_hz=clip.f0_hz, blend=blend
    )


def print_shifts(clips: list[Clip], methods: dict[str, Singing]) -> None:
    print("| Shift | Voice | In tune | Envelope, frame | Envelope, clip | Mel distance |")
    print("|---|---|---|---|---|---|")
    for shift in SHIFTS:
        for name, sing in methods.items():
            scores = zip(*(shift_scores(clip, shift, sing) for clip in clips), strict=True)
            tuned, frame, whole, mel = (np.hstack(score).mean() for score in scores)
            print(f"| {shift:+} | {name} | {tuned:.3f} | {frame:.2f} | {whole:.2f} | {mel:.1f} |")


def shift_scores(clip: Clip, shift: int, sing: Singing) -> tuple[NDArray, NDArray, float, NDArray]:
    plan_hz, voiced = clip.f0_hz * 2 ** (shift / 12), clip.f0_hz > 0
    (sung,) = sing(clip, plan_hz[None])
    envelope_db = measure.envelope_db(sung, clip.rate_hz, plan_hz)
    lowest_hz = np.maximum(plan_hz, clip.f0_hz)[voiced]
    return (
        measure.in_tune(sung, clip.rate_hz, plan_hz),
        *measure.envelope_errors_db(envelope_db, clip.envelope_db, lowest_hz),
        measure.mel_distances_db(clip.mel_of(sung)[voiced], clip.mel_db[voiced]),
    )


def print_conversion(data: Path, hers: list[Clip], methods: dict[str, Singing]) -> None:
    """Each clip's distance to both singers, never counting the clip itself."""
    his = [Clip(path) for path in sorted((data / "barbaros").iterdir())]
    scored = [clip for clip in his if clip.path.stem not in TUNED_ON]
    with (data / "words.csv").open(encoding="utf-8") as file:
        words = list(csv.DictReader(file))

    def distances_db(timbre: NDArray, clip: Clip) -> list[float]:
        others = (np.vstack([c.timbre for c in singer if c is not clip]) for singer in (hers, his))
        return [measure.timbre_distance_db(timbre, frames) for frames in others]

    def print_row(name: str, distances: list[list[float]], onsets: str = "") -> None:
        to_her, to_him = np.transpose(distances)
        nearer = f"{(to_her < to_him).sum()} of {len(to_her)}"
        print(f"| {name} | {to_her.mean():.2f} | {to_him.mean():.2f} | {nearer} | {onsets} |")

    print("\n| Clips | To guelen | To barbaros | Nearer to guelen | Onsets within 50 ms |")
    print("|---|---|---|---|---|")
    print_row("guelen, real", [distances_db(clip.timbre, clip) for clip in hers])
    print_row("barbaros, real", [distances_db(clip.timbre, clip) for clip in scored])
    for name, sing in methods.items():
        distances, shifts_ms = [], []
        for clip in scored:
            (sung,) = sing(clip, clip.f0_hz[None])  # at his own pitch, which so cannot help
            envelope_db = measure.envelope_db(sung, clip.rate_hz, clip.f0_hz)
            distances.append(distances_db(measure.timbre_frames(envelope_db), clip))
            onsets_s = [float(w["start_s"]) for w in words if data / w["clip"] == clip.path]
            shifts_ms += [*measure.onset_shifts_ms(clip.mel_of(sung), clip.mel_db, onsets_s)]
        moved_ms = np.abs(shifts_ms)
        onsets = f"{(moved_ms <= 50).sum()} of {len(moved_ms)}, worst {moved_ms.max():.0f} ms"
        print_row(f"barbaros, {name}", distances, onsets)


if __name__ == "__main__":
    main()
