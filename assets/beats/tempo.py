"""The metrical level: the multiple of the pulse at which the bass drum best fits the theka."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from assets.beats.cycle import Run, find_runs
from assets.beats.grid import Floats
from assets.beats.pulse import STEP_S, Section, follow_pulse
from assets.beats.strokes import Strokes
from assets.notation.tala import Tala

_PULSES_PER_MATRA = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3, 4, 6, 8, 12, 16])
_SHORTEST_MATRA_S = 60 / 500
_LONGEST_MATRA_S = 60 / 8
_NEW_LAYA_COST = 5.0  # about what two cycles of clear theka are worth


@dataclass(frozen=True)
class _Level:
    """One reading of a section's pulse."""

    matra_s: Floats
    merit: float


def tempo_curve(strokes: Strokes, tala: Tala, anchors: pl.DataFrame) -> tuple[Floats, Floats]:
    """Times from start to end, and the length of a matra between each and the next."""
    marked_s, marked_matra_s = _marked_tempo(anchors, tala)
    sections = follow_pulse(strokes, marked_s, marked_matra_s)
    options = []
    for section in sections:
        inside = (marked_s >= section.edges_s[0]) & (marked_s < section.edges_s[-1])
        if inside.any():
            pulse_s = section.period_s[
                ((marked_s[inside] - section.edges_s[0]) // STEP_S).astype(int)
            ]
            marked_pulses = np.median(marked_matra_s[inside] / pulse_s)
            pulses = _PULSES_PER_MATRA[np.abs(np.log(_PULSES_PER_MATRA / marked_pulses)).argmin()]
            options.append([_Level(pulses * section.period_s, 0)])
        else:
            options.append(_levels(section, strokes, tala, anchors))
    edges_s = np.unique(np.concatenate([section.edges_s for section in sections]))
    return edges_s, np.concatenate([level.matra_s for level in _steadiest(options)])


def _marked_tempo(anchors: pl.DataFrame, tala: Tala) -> tuple[Floats, Floats]:
    """The anchors that the next matra follows, and how long after."""
    times_s = anchors["time_s"].to_numpy()
    lengths_s = np.diff(times_s)
    adjacent = np.diff(anchors["matra"].to_numpy()) % tala.matras == 1
    adjacent &= (lengths_s > 0) & (lengths_s <= _LONGEST_MATRA_S) & (times_s[:-1] >= 0)
    return times_s[:-1][adjacent], lengths_s[adjacent]


def _levels(section: Section, strokes: Strokes, tala: Tala, anchors: pl.DataFrame) -> list[_Level]:
    levels = []
    for pulses in _PULSES_PER_MATRA:
        matra_s = pulses * section.period_s
        if _SHORTEST_MATRA_S <= np.median(matra_s) <= _LONGEST_MATRA_S:
            runs = find_runs(strokes, tala, section.edges_s, matra_s, anchors)
            levels.append(_Level(matra_s, sum(_merit(run, tala) for run in runs)))
    return levels


def _merit(run: Run, tala: Tala) -> float:
    """A slow reading has few matras, which fit the theka by chance and pick the loud strokes."""
    count, duration_s = len(run.matras), float(np.ptp(run.times_s))
    fit = run.theka_fit(tala) - 2 / np.sqrt(count) + 0.8 * (run.attack.mean() - 0.3)
    return max(float(fit), 0) * count**0.35 * duration_s**0.65


def _steadiest(options: list[list[_Level]]) -> list[_Level]:
    """One level per section. A leap in the pulse is more often a dugun than a new tempo."""
    paths = [(level.merit, [level]) for level in options[0]]
    for levels in options[1:]:
        merits = np.array([merit for merit, _ in paths])
        last_s = np.array([path[-1].matra_s[-1] for _, path in paths])
        extended = []
        for level in levels:
            change = np.minimum(5 * np.abs(np.log(level.matra_s[0] / last_s)), 1)
            scores = merits + level.merit - _NEW_LAYA_COST * change
            extended.append((scores.max(), [*paths[scores.argmax()][1], level]))
        paths = extended
    return max(paths, key=lambda path: path[0])[1]
