"""Split a mix into voice and accompaniment with Demucs, which is an optional extra."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from safetensors import SafetensorError, safe_open

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples, decode
from warehouse.errors import InputError, KhayalError

PUBLISHED_MODELS = ("htdemucs", "htdemucs_ft", "htdemucs_6s", "hdemucs_mmi", "mdx", "mdx_extra")
# Demucs calls whatever a file names as its class, so a file may name only these.
_NETWORKS = ("demucs.demucs.Demucs", "demucs.hdemucs.HDemucs", "demucs.htdemucs.HTDemucs")
# Demucs holds every source of its whole input, so it gets a block at a time.
_BLOCK_S = 60
_MARGIN_S = 2


def separate(
    path: Path, model: str, start_s: float = 0.0, end_s: float | None = None
) -> tuple[Samples, Samples]:
    """The voice and the accompaniment at 16 kHz, computed on the GPU when there is one.

    `model` is one of PUBLISHED_MODELS, downloaded on first use, or a `.safetensors` file.
    """
    network = _load(model)
    rate_hz = network.samplerate
    mix = decode(path, rate_hz=rate_hz, start_s=start_s, end_s=end_s).samples
    blocks = []
    for first in range(0, len(mix), _BLOCK_S * rate_hz):
        lead_s = _MARGIN_S if first else 0
        block = mix[first - lead_s * rate_hz : first + (_BLOCK_S + _MARGIN_S) * rate_hz]
        voice = _voice(network, block)
        stems = soxr.resample(np.stack([voice, block - voice], axis=1), rate_hz, ANALYSIS_RATE_HZ)
        blocks.append(stems[lead_s * ANALYSIS_RATE_HZ : (lead_s + _BLOCK_S) * ANALYSIS_RATE_HZ])
    vocals, accompaniment = (np.concatenate([block[:, i] for block in blocks]) for i in (0, 1))
    return vocals, accompaniment


def _voice(network: Any, mix: Samples) -> Samples:
    import torch
    from demucs.apply import apply_model

    level = float(mix.std()) + 1e-8
    channels = torch.from_numpy(mix / level).repeat(1, network.audio_channels, 1)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Its random time shifts would make two runs differ.
    sources = apply_model(network, channels, shifts=0, device=device)[0]
    voice: Samples = sources[network.sources.index("vocals")].mean(dim=0).numpy() * level
    return voice


def _load(model: str) -> Any:
    if find_spec("demucs") is None:
        raise KhayalError('Separation needs Demucs. Install it: pip install "khayal[separation]"')
    network = _download(model) if model in PUBLISHED_MODELS else _read(Path(model))
    if "vocals" not in network.sources:
        raise InputError(model, f"separates {', '.join(network.sources)}, but not vocals")
    return network.eval()


def _download(name: str) -> Any:
    from demucs.hf import get_hf_model

    try:
        return get_hf_model(name)
    except OSError as error:
        raise KhayalError(
            f"The Demucs model {name} could not be downloaded. Connect to the internet for its "
            "first use, give the path of a .safetensors file, or turn separation off"
        ) from error


def _read(file: Path) -> Any:
    from demucs.hf import load_safetensors_model

    if not file.is_file():
        raise InputError(file, f"is neither a file nor one of {', '.join(PUBLISHED_MODELS)}")
    try:
        with safe_open(file, framework="pt") as weights:
            network_class = (weights.metadata() or {}).get("klass")
    except SafetensorError as error:
        raise InputError(file, "is not a .safetensors file") from error
    if network_class not in _NETWORKS:
        raise InputError(file, "does not hold a Demucs model")
    return load_safetensors_model(file)
