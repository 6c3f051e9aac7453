"""The choices and limits of trained voices. This file is light, so commands can show them."""

from dataclasses import dataclass

DEFAULT_ENCODER = "openai/whisper-tiny"
DEFAULT_LAYER = 2
DEFAULT_BLEND = 0.25

ADVISED_MINUTES = 2
MIN_SUNG_S = 20
MAX_MINUTES = 15


@dataclass(frozen=True)
class Effort:
    steps: int
    example_minutes: float  # of audio for the encoder to hear, counting the disguised copies


QUICK = Effort(steps=1500, example_minutes=30)
FULL = Effort(steps=12_000, example_minutes=240)
