"""A voice trained for a few steps on synthetic singing, with a tiny untrained Whisper."""

import pytest
import soundfile
import torch
import transformers

from assets.harmonizer.voice.analysis import VOICE_RATE_HZ
from assets.harmonizer.voice.settings import Effort
from assets.harmonizer.voice.train import train_voice
from benchmarks.voice_synthetic import synthetic_take


@pytest.fixture(scope="session")
def encoder_dir(tmp_path_factory):
    torch.manual_seed(0)
    config = transformers.WhisperConfig(
        d_model=48, encoder_layers=2, encoder_ffn_dim=48, decoder_layers=0, init_std=0.2
    )
    folder = tmp_path_factory.mktemp("whisper")
    transformers.WhisperModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def singing_wav(tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "singer.wav"
    soundfile.write(path, synthetic_take(28).samples, VOICE_RATE_HZ, "FLOAT")
    return path


@pytest.fixture(scope="session")
def train(encoder_dir, singing_wav):
    def train(out, audio=(singing_wav,), **changes):
        options = {
            "consent": True,
            "effort": Effort(steps=60, example_minutes=0),
            "encoder": str(encoder_dir),
            "device": torch.device("cpu"),
        }
        return train_voice(audio, out, **options | changes)

    return train


@pytest.fixture(scope="session")
def model_dir(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices") / "singer"
    train(folder)
    return folder
