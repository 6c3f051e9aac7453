"""Real solo voices over the recorded tanpura and tabla strokes, so that the answers are known."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import soxr
from numpy.typing import NDArray

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples, decode
from benchmarks.report import DATA

CONCERTS = ("c1", "c2", "c3", "c4")
_TANPURA_HZ = 146.8
# The recorded stroke that stands in for each bol, by how the bol begins.
_STROKES = {"dhi": "dhin", "dh": "dha", "g": "ga", "k": "ka", "n": "na", "ta": "na"}
_STROKES |= {"tin": "tin", "tu": "tin", "ti": "tit", "t": "te", "r": "te", "d": "tin"}
_SYLLABLE = re.compile(r"[^aeiou]+[aeiou]+(?:[nt](?![aeiou]))?")


@cache
def load(name: str) -> Samples:
    return decode(DATA / name, rate_hz=ANALYSIS_RATE_HZ).samples


def tanpura(tonic_hz: float, length: int) -> Samples:
    loop = _transposed(load("accompaniment/tanpura-146.8hz.mp3"), tonic_hz / _TANPURA_HZ)
    return np.resize(loop, length)


def tabla(
    bols: Sequence[str], matras_s: NDArray[np.float64], length: int, rng: np.random.Generator
) -> Samples:
    """One bol from each of `matras_s` to the next, played unevenly, with fillers and variants."""
    played = np.zeros(length + ANALYSIS_RATE_HZ, np.float32)
    tuning = rng.uniform(0.8, 1.15)
    sounds = {
        name: _transposed(load(f"accompaniment/{name}.mp3"), tuning) for name in _STROKES.values()
    }
    for bol, start_s, end_s in zip(bols, matras_s, matras_s[1:], strict=False):
        strokes = [
            (next((v for k, v in _STROKES.items() if syllable.startswith(k)), "te"), 1.0)
            for syllable in _SYLLABLE.findall(bol.lower())
        ]
        if rng.random() < 0.08:
            strokes = [(str(rng.choice(sorted(sounds))), 1.0)]
        # The slower the tempo, the more a player fills each matra.
        if len(strokes) == 1 and rng.random() < min(0.9, 0.6 * (end_s - start_s)):
            fillers = rng.choice(["te", "ka", "na", "tit"], 3 if end_s - start_s > 1 else 1)
            strokes += [(str(name), 0.5) for name in fillers]
        for i, (name, force) in enumerate(strokes):
            at_s = start_s + i / len(strokes) * (end_s - start_s) + rng.normal(0, 0.008)
            at = min(max(round(at_s * ANALYSIS_RATE_HZ), 0), length)
            played[at : at + len(sounds[name])] += sounds[name] * force * rng.uniform(0.6, 1.2)
    return played[:length]


def below(voice: Samples, part: Samples, level_db: float) -> Samples:
    """`part`, scaled to `level_db` under the voice."""
    return part * np.float32(voice.std() / part.std() * 10 ** (-level_db / 20))


def _transposed(samples: Samples, ratio: float) -> Samples:
    return soxr.resample(samples, ANALYSIS_RATE_HZ * ratio, ANALYSIS_RATE_HZ)
