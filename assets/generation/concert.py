"""A whole synthetic concert by a singer of stated habits, with its exact annotations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assets.annotations.marks import Mark, Tiers
from assets.audio.decode import ANALYSIS_RATE_HZ, Sound
from assets.generation.accompaniment import play_drone, play_theka
from assets.generation.rendition import Floats, Sung, Timing, canonical_cents, lay_out
from assets.generation.voice import sing
from assets.notation.bandish import Bandish, Syllable
from assets.notation.raga import Raga

_FIRST_SAM_S = 1.0
_TEMPO_RISE = 0.04
_NEIGHBOUR_CORRELATION = 0.6


@dataclass(frozen=True)
class Habits:
    tonic_hz: float
    matras_per_min: float
    lag_matras: float = 0.0
    spread_matras: float = 0.1
    ornament_share: float = 0.3
    ornament: Literal["meend", "murki", "gamak"] = "meend"
    freest_at: float = 0.0  # where in a line the liberties are taken: 0 its start, 1 its end


@dataclass(frozen=True)
class Concert:
    mix: Sound
    takes: list[list[Sung]]
    matras_s: Floats  # the first is a sam
    tiers: Tiers


def perform(bandish: Bandish, habits: Habits, lines: Sequence[int], *, seed: int) -> Concert:
    """Sing `lines`, by number, one after another."""
    rng = np.random.default_rng(seed)
    cycle = bandish.tala.matras
    # Laid out at a steady tempo first, then warped as a whole, which keeps every deviation.
    matra_s = 60 / habits.matras_per_min
    takes: list[list[Sung]] = []
    free_at = 0.0
    timings = {number: _timing(bandish.lines[number - 1], habits) for number in set(lines)}
    for number in lines:
        line = bandish.lines[number - 1]
        freedom = _freedom(line, habits)
        deviations = timings[number].draw(rng)
        earliest = max(free_at - line[0].start, 0)
        sam = np.ceil(earliest / cycle) * cycle
        if takes and (sam + line[0].start + deviations[0]) * matra_s < takes[-1][-1].onset_s + 0.15:
            sam += cycle
        shapes = [
            _ornamented(syllable, bandish.raga, habits, rng)
            if rng.random() < habits.ornament_share * free
            else canonical_cents(syllable)
            for syllable, free in zip(line, freedom, strict=True)
        ]
        takes.append(lay_out(line, deviations, shapes, sam_s=sam * matra_s, matra_s=matra_s))
        free_at = sam + line[-1].start + line[-1].matras

    steady_s = np.arange((free_at // cycle + 1) * cycle + 2) * matra_s
    cycle_tempi = np.linspace(1, 1 + _TEMPO_RISE, len(steady_s) // cycle + 1)
    lengths_s = (matra_s / cycle_tempi).repeat(cycle)[: len(steady_s) - 1]
    matras_s = _FIRST_SAM_S + np.r_[0, np.cumsum(lengths_s)]
    takes = [
        [Sung(s.syllable, float(np.interp(s.onset_s, steady_s, matras_s)), s.cents) for s in take]
        for take in takes
    ]
    return _record(bandish, habits.tonic_hz, takes, matras_s)


def _record(
    bandish: Bandish, tonic_hz: float, takes: list[list[Sung]], matras_s: Floats
) -> Concert:
    sung = [one for take in takes for one in take]
    tala, duration_s = bandish.tala, float(matras_s[-1]) + 0.5
    mix = sing(sung, tonic_hz=tonic_hz, duration_s=duration_s)
    mix += play_theka(tala, matras_s, tonic_hz=tonic_hz, duration_s=duration_s)
    mix += play_drone(bandish.raga, tonic_hz=tonic_hz, duration_s=duration_s)
    next_onsets_s = [one.onset_s for one in sung[1:]] + [duration_s]
    tiers = {
        "syllables": [
            Mark(one.onset_s, one.syllable.text, min(one.end_s, next_s))
            for one, next_s in zip(sung, next_onsets_s, strict=True)
        ],
        "beats": [
            Mark(float(time_s), sign)
            for index, time_s in enumerate(matras_s)
            if (sign := tala.signs.get(index % tala.matras + 1, "")) in ("x", "o")
        ],
    }
    return Concert(Sound(mix, ANALYSIS_RATE_HZ), takes, matras_s, tiers)


def _freedom(line: Sequence[Syllable], habits: Habits) -> Floats:
    place = np.linspace(0, 1, len(line))
    return 0.25 + 0.75 * np.exp(-(((place - habits.freest_at) / 0.25) ** 2))


def _timing(line: Sequence[Syllable], habits: Habits) -> Timing:
    freedom = _freedom(line, habits)
    apart = np.abs(np.subtract.outer(*[np.arange(len(freedom))] * 2))
    spread = habits.spread_matras * freedom
    covariance = np.outer(spread, spread) * _NEIGHBOUR_CORRELATION**apart
    return Timing(line, habits.lag_matras * freedom, covariance)


def _ornamented(syllable: Syllable, raga: Raga, habits: Habits, rng: np.random.Generator) -> Floats:
    """Move along the raga's scale, so that every ornament stays in the raga."""
    scale = 100.0 * np.add.outer([-24, -12, 0, 12, 24], raga.semitones).ravel()
    degrees = np.interp(canonical_cents(syllable), scale, np.arange(len(scale)))
    progress = np.linspace(0, 1, len(degrees))
    reach = rng.choice([-2, -1, 1, 2])
    if habits.ornament == "meend":
        degrees += reach * np.interp(progress, [0.3, 0.75], [1, 0])
    elif habits.ornament == "murki":
        degrees += np.interp(progress, np.linspace(0, 0.8, 6), [0, reach, reach, -1, -1, 0])
    else:
        degrees += reach * np.sin(np.pi * progress * 1.5 * syllable.matras) ** 2
    return np.interp(degrees, np.arange(len(scale)), scale)
