"""From marks to a matra grid, and from times to places on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assets.annotations.marks import Mark, MarkError
from assets.beats.marks import is_labelled, marked_matras
from assets.notation.tala import Tala

Floats = NDArray[np.float64]

SCHEMA = pl.Schema({"cycle": pl.Int32, "matra": pl.Int32, "time_s": pl.Float64})
TEMPO_RANGE_PER_MIN = (8, 1000)
# Unlabelled marks that imply more than this are far likelier to be vibhags or matras than sams.
_MAX_ASSUMED_TEMPO_PER_MIN = 450
# A span is judged against the tempo on each side, so that a change of laya passes.
_NEIGHBOURS = 4
_GAP_RATIO = 1.5
_DOUBLED_RATIO = 0.6


@dataclass(frozen=True)
class MarkedBeats:
    beats: pl.DataFrame
    gaps_s: list[tuple[float, float]]


def divide_marks(marks: Sequence[Mark], tala: Tala, beat_marks: str = "") -> MarkedBeats:
    """Divide each span between marks equally, leaving spans that miss a mark empty."""
    placed = marked_matras(marks, tala, beat_marks)
    if len(placed) < 2:
        raise MarkError(marks[0], "there is only one beat mark; a tempo needs two")
    times_s = np.array([mark.time_s for mark, _ in placed])
    matras = np.array([matra for _, matra in placed])
    steps = (np.diff(matras) - 1) % tala.matras + 1
    matra_s = np.diff(times_s) / steps
    counted = not is_labelled(marks, tala)
    _require_plausible(marks[0], 60 / max(median_low(matra_s), 1e-9), counted and not beat_marks)

    for index in np.flatnonzero(matra_s < 0.2 * median_low(matra_s))[:1]:
        if np.all(matra_s[index] < 0.3 * np.delete(matra_s, index)[max(index - 1, 0) : index + 1]):
            raise _doubled(placed[index + 1][0])
    for index in _halved_spans(matra_s)[:1]:
        raise _doubled(placed[index + 1][0])
    is_gap = matra_s > _GAP_RATIO * _beside(matra_s).max(axis=1)
    kept = np.flatnonzero(~is_gap)
    for index in kept[matra_s[kept] < _DOUBLED_RATIO * _beside(matra_s[kept]).min(axis=1)][:1]:
        raise _doubled(placed[index + 1][0])
    if is_gap.any() and counted and beat_marks in ("vibhag", "matra"):
        raise MarkError(
            placed[int(is_gap.argmax())][0],
            "a mark is missing, so the later ones cannot be counted. Add it, or label sams with x",
        )

    rows = []
    for index, matra in enumerate(matras):
        inside = range(steps[index]) if index < len(steps) and not is_gap[index] else range(1)
        rows += [
            (
                (matra + step - 1) % tala.matras + 1,
                times_s[index] + (step and step * matra_s[index]),
            )
            for step in inside
        ]
    beats = pl.DataFrame(rows, {"matra": pl.Int32, "time_s": pl.Float64}, orient="row")
    gaps_s = [(times_s[index], times_s[index + 1]) for index in np.flatnonzero(is_gap)]
    return MarkedBeats(_with_cycles(beats, gaps_s), gaps_s)


def _halved_spans(matra_s: Floats) -> list[int]:
    """The first of each two short spans that together are as long as the ones around them."""
    short = matra_s < 0.8 * np.median(matra_s)
    return [
        int(i)
        for i in np.flatnonzero(short[:-1] & short[1:])
        if len(around := np.r_[matra_s[max(i - 1, 0) : i], matra_s[i + 2 : i + 3]])
        and np.allclose(around, matra_s[i] + matra_s[i + 1], rtol=0.15, atol=0)
    ]


def _beside(matra_s: Floats) -> Floats:
    """For each span, the typical matra before it and after it."""
    sides = [
        [matra_s[max(i - _NEIGHBOURS, 0) : i], matra_s[i + 1 : i + 1 + _NEIGHBOURS]]
        for i in range(len(matra_s))
    ]
    return np.array(
        [
            [
                median_low(side if len(side) else other if len(other) else matra_s)
                for side, other in (pair, pair[::-1])
            ]
            for pair in sides
        ]
    )


def _doubled(mark: Mark) -> MarkError:
    return MarkError(mark, "a beat mark comes far too soon. It, or the one before, looks doubled")


def _require_plausible(mark: Mark, tempo_per_min: float, assumed_sams: bool) -> None:
    slowest, fastest = TEMPO_RANGE_PER_MIN
    if not slowest <= tempo_per_min <= (_MAX_ASSUMED_TEMPO_PER_MIN if assumed_sams else fastest):
        raise MarkError(
            mark,
            f"the beat marks imply {tempo_per_min:.0f} matras a minute. "
            "Check the tala, and set `beat_marks` to sam, vibhag or matra",
        )


def _with_cycles(beats: pl.DataFrame, gaps_s: list[tuple[float, float]]) -> pl.DataFrame:
    """A gap also skips a cycle number, which is how `Grid` knows not to bridge it."""
    after_gap = np.isin(beats["time_s"].to_numpy()[1:], [end_s for _, end_s in gaps_s])
    cycles = np.cumsum(np.r_[1, (np.diff(beats["matra"]) <= 0).astype(int) + after_gap])
    return beats.with_columns(cycle=cycles.astype(np.int32)).select(SCHEMA.names())


class Grid:
    """Unbroken runs of matras. Each reaches a cycle past its ends, for a mukhda before sam."""

    def __init__(self, beats: pl.DataFrame, tala: Tala) -> None:
        self._cycle = tala.matras
        times_s = beats["time_s"].to_numpy()
        places = ((beats["cycle"] - 1) * tala.matras + beats["matra"] - 1).to_numpy()
        lengths_s = np.diff(times_s)
        beside_s = np.fmax(np.r_[np.nan, lengths_s[:-1]], np.r_[lengths_s[1:], np.nan])
        broken = (np.diff(places) != 1) | (lengths_s > 1.9 * beside_s[: len(lengths_s)])
        runs = np.split(np.arange(len(times_s)), np.flatnonzero(broken) + 1)
        self._runs = [self._extended(times_s[run], places[run]) for run in runs if len(run) > 1]
        self.matra_s = float(np.median(lengths_s[~broken])) if self._runs else None

    def nearest_run(self, time_s: float) -> tuple[Floats, Floats]:
        """Times, and places in matras from a sam, for `np.interp`."""
        return min(self._runs, key=lambda run: max(run[0][1] - time_s, time_s - run[0][-2]))

    def places(self, times_s: Floats) -> Floats:
        """Of times within one phrase; NaN where no beats are near."""
        if not self._runs:
            return np.full(len(times_s), np.nan)
        run = self.nearest_run(float(np.median(times_s)))
        return np.interp(times_s, *run, left=np.nan, right=np.nan)

    def _extended(self, times_s: Floats, places: Floats) -> tuple[Floats, Floats]:
        span = min(self._cycle // 2, len(times_s) - 1) or 1
        before_s = times_s[0] - (times_s[span] - times_s[0]) / span * self._cycle
        after_s = times_s[-1] + (times_s[-1] - times_s[-1 - span]) / span * self._cycle
        return (
            np.r_[before_s, times_s, after_s],
            np.r_[places[0] - self._cycle, places, places[-1] + self._cycle].astype(float),
        )
