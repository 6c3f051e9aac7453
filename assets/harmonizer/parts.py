"""The four parts of the choir, from the top down. Pitches are MIDI note numbers."""

from typing import Literal, get_args

Part = Literal["soprano", "alto", "tenor", "bass"]
PARTS: tuple[Part, ...] = get_args(Part)
SOPRANO, ALTO, TENOR, BASS = range(4)
DEFAULT_ADVENTURE = 0.6

# The lowest and highest note of each part in the training split of Bach's chorales.
RANGES = ((60, 81), (52, 74), (46, 69), (36, 66))
# A singer whose median note is at least this high takes the part.
_LOWEST_MEDIANS = (65.5, 60.5, 54.5)


def part_for(median_midi: float) -> int:
    """The part that suits a singer's range."""
    return sum(bool(median_midi < lowest) for lowest in _LOWEST_MEDIANS)


def added_parts(lead: int) -> list[int]:
    """The three parts that the singer does not take, from the top down."""
    return [part for part in range(len(PARTS)) if part != lead]
