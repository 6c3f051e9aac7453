"""What every annotation format comes down to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    """A labelled point, or an interval where it has an end."""

    time_s: float
    label: str = ""
    end_s: float | None = None
    row: int | None = None  # in the file, where the format has rows


Tiers = dict[str, list[Mark]]
