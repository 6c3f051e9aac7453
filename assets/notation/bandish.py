"""A composition as lines of syllables. Places and lengths are in matras."""

from dataclasses import dataclass, field

import polars as pl

from assets.notation.raga import Raga
from assets.notation.swar import swar_name
from assets.notation.tala import Tala


@dataclass(frozen=True)
class Note:
    offset: float  # from the syllable's start
    semitones: int
    kan: int | None = None


@dataclass(frozen=True)
class Syllable:
    line: int
    position: int
    text: str
    start: float  # from the sam at or before the line's first syllable; may pass the next sam
    matras: float
    notes: tuple[Note, ...]

    @property
    def swar(self) -> str:
        return " ".join(
            ("" if note.kan is None else f"({swar_name(note.kan)})") + swar_name(note.semitones)
            for note in self.notes
        )


@dataclass(frozen=True)
class Bandish:
    title: str
    raga: Raga
    tala: Tala
    lines: tuple[tuple[Syllable, ...], ...]
    source: str = field(default="", repr=False)  # not in the repr, which keys the cache

    @property
    def syllables(self) -> list[Syllable]:
        return [syllable for line in self.lines for syllable in line]

    def frame(self) -> pl.DataFrame:
        """One row per syllable, as in the `notation` table."""
        cycle = self.tala.matras
        return pl.DataFrame(
            {
                "line": syllable.line,
                "position": syllable.position,
                "syllable": syllable.text,
                "matra": float(syllable.start % cycle + 1),
                "matras": float(syllable.matras),
                "swar": syllable.swar,
                "start_matras": float(syllable.start),
                "matras_from_sam": float(min(syllable.start % cycle, -syllable.start % cycle)),
                "sign": self.tala.signs.get(int(syllable.start) % cycle + 1, "")
                if syllable.start % 1 == 0
                else "",
            }
            for syllable in self.syllables
        )
