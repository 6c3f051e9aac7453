"""Singing the added parts with trained voices, at the recording's own sample rate."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soxr
from numpy.typing import NDArray

from assets.harmonizer.voice.settings import DEFAULT_BLEND
from warehouse.errors import KhayalError

if TYPE_CHECKING:
    import torch


def sing_parts(
    samples: NDArray[np.float32],
    rate_hz: int,
    f0_hz: NDArray[np.floating],
    model_dirs: Sequence[Path],
    *,
    lead_f0_hz: NDArray[np.floating],
    device: "torch.device | str" = "cpu",
    blend: float = DEFAULT_BLEND,
) -> NDArray[np.float32]:
    """Sing the words of `samples`, whose pitch is `lead_f0_hz`, on each row of `f0_hz`.

    Gives (parts, len(samples)). Pitch has a frame every 10 ms, 0 where unvoiced. `model_dirs`
    names one voice for all the parts or one for each. `blend` runs from the lead's own delivery
    (0) to only sounds that the model's singer made (1).
    """
    from assets.harmonizer.voice.analysis import VOICE_RATE_HZ, Take
    from assets.harmonizer.voice.choir import sing
    from assets.harmonizer.voice.folder import load_voice

    if len(model_dirs) not in (1, len(f0_hz)):
        raise KhayalError(
            f"Give one voice for all {len(f0_hz)} added parts or one for each, "
            f"not {len(model_dirs)}."
        )
    if not 0 <= blend <= 1:
        raise KhayalError(f"The blend must lie between 0 and 1, not {blend:g}.")
    voices = [load_voice(Path(folder), device) for folder in model_dirs]
    # A little longer, so that resampling there and back cannot come out short.
    lead = Take(np.pad(soxr.resample(samples, rate_hz, VOICE_RATE_HZ), (0, 32)), lead_f0_hz)
    parts = np.empty((len(f0_hz), len(samples)), np.float32)
    for part, sung in zip(parts, sing(lead, f0_hz, voices, blend=blend), strict=True):
        part[:] = soxr.resample(sung, VOICE_RATE_HZ, rate_hz)[: len(part)]
    return parts
