"""A tala. Matras count from 1, and matra 1 is sam."""

from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Tala:
    name: str
    vibhags: tuple[int, ...]
    khalis: tuple[int, ...]
    theka: tuple[str, ...] = ()

    @property
    def matras(self) -> int:
        return sum(self.vibhags)

    @property
    def vibhag_starts(self) -> tuple[int, ...]:
        return tuple(accumulate(self.vibhags[:-1], initial=1))

    @property
    def signs(self) -> dict[int, str]:
        """Bhatkhande's sign under each vibhag: x for sam, o for khali, and numbered claps."""
        claps = [matra for matra in self.vibhag_starts if matra not in self.khalis]
        numbered = {matra: str(number) for number, matra in enumerate(claps, 1)}
        return dict(sorted((numbered | dict.fromkeys(self.khalis, "o") | {1: "x"}).items()))
