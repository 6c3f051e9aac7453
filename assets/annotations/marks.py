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


class MarkError(Exception):
    """A fault at one mark. Whoever knows the file turns it into an InputError."""

    def __init__(self, mark: Mark, message: str) -> None:
        super().__init__(f"at {mark.time_s:.2f} s, {message}")
        self.row = mark.row
