"""A synthetic tabla and tanpura."""

import re
from functools import cache
from itertools import pairwise

import numpy as np

from assets.audio.decode import ANALYSIS_RATE_HZ as RATE_HZ
from assets.audio.decode import Samples
from assets.generation.rendition import Floats
from assets.generation.voice import add_at
from assets.notation.raga import Raga
from assets.notation.tala import Tala

_PLUCK_EVERY_S = 0.8


def play_theka(tala: Tala, matras_s: Floats, *, tonic_hz: float, duration_s: float) -> Samples:
    """One bol on each matra; the first of `matras_s` is a sam."""
    tabla = np.zeros(round(duration_s * RATE_HZ), np.float32)
    theka = tala.theka or ("dha", *["na"] * (tala.matras - 1))
    for index, (start_s, end_s) in enumerate(pairwise(matras_s)):
        matra = index % tala.matras
        strokes = re.findall("[^aeiou]+[aeiou]+(?:[nt]$)?", theka[matra])
        for part, stroke in enumerate(strokes):
            accent = 1.4 if matra == part == 0 else 1.0
            at_s = start_s + (end_s - start_s) * part / len(strokes)
            add_at(tabla, accent * _stroke(stroke, tonic_hz), at_s)
    return tabla


def play_drone(raga: Raga, *, tonic_hz: float, duration_s: float) -> Samples:
    """Pa Sa Sa Sa, with Ma or Ni on the first string in ragas that have no Pa."""
    first = next((step for step in (7, 5, 11) if step in raga.semitones), 12) - 12
    drone = np.zeros(round(duration_s * RATE_HZ), np.float32)
    strings = [_pluck(tonic_hz * 2 ** (step / 12)) for step in (first, 0, 0, -12)]
    for index, at_s in enumerate(np.arange(0, duration_s, _PLUCK_EVERY_S)):
        add_at(drone, strings[index % 4], at_s)
    return drone


@cache
def _stroke(bol: str, tonic_hz: float) -> Floats:
    time_s = np.arange(round(0.4 * RATE_HZ)) / RATE_HZ
    wave = 0.07 * np.random.default_rng(0).standard_normal(len(time_s)) * np.exp(-time_s / 0.008)
    if re.fullmatch("dh.*|na|ta|tin|tu|din", bol):
        ring_s = 0.09 if "i" in bol else 0.05
        wave += 0.05 * _partials(2 * tonic_hz, 4, time_s) * np.exp(-time_s / ring_s)
    if re.fullmatch("dh.*|g.", bol):
        wave += 0.12 * np.sin(2 * np.pi * (82 + 20 * time_s) * time_s) * np.exp(-time_s / 0.1)
    return wave


def _pluck(hz: float) -> Floats:
    time_s = np.arange(round(4 * RATE_HZ)) / RATE_HZ
    envelope = (1 - np.exp(-time_s / 0.08)) * np.exp(-time_s / 1.5) * (1 - time_s / 4)
    return 0.008 * _partials(hz, 14, time_s) * envelope


def _partials(hz: float, count: int, time_s: Floats) -> Floats:
    harmonics = np.arange(1, count + 1)
    return harmonics**-0.6 @ np.sin(2 * np.pi * hz * np.outer(harmonics, time_s))
