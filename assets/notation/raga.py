"""A raga, as far as measuring pitch needs it."""

from dataclasses import dataclass

from assets.notation.swar import SWAR_LETTERS


@dataclass(frozen=True)
class Raga:
    """Swars are semitones above Sa within one octave."""

    name: str
    semitones: tuple[int, ...]
    vadi: int | None = None
    samvadi: int | None = None

    @property
    def swars(self) -> str:
        return " ".join(SWAR_LETTERS[step] for step in self.semitones)
