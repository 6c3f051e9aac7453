"""The choices and limits of trained voices. This file is light, so commands can show them."""

import math
from dataclasses import dataclass

DEFAULT_ENCODER = "openai/whisper-base"
DEFAULT_LAYER = 1
DEFAULT_BLEND = 0.25

ADVISED_MINUTES = 2
MIN_SUNG_S = 20
MAX_MINUTES = 15
MIN_COPIES = 4


@dataclass(frozen=True)
class Effort:
    steps: int
    example_minutes: float  # of audio for the encoder to hear, counting the disguised copies

    def copies(self, audio_s: float) -> int:
        return max(math.ceil(self.example_minutes * 60 / audio_s), MIN_COPIES)


QUICK = Effort(steps=800, example_minutes=30)
FULL = Effort(steps=4000, example_minutes=180)
