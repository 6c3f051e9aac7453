import io
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch

from assets.alignment.acoustic_model import run_ctc
from assets.alignment.features import Features
from assets.alignment.listen import listen
from warehouse.errors import KhayalError

DEVANAGARI = "अआइएओउकगचजतदनपबमयरलवशसहािीुेो्"


class Meter:
    """Stands for a model with wav2vec2's frames, and reports each frame's peak."""

    device, dtype = torch.device("cpu"), torch.float32

    def __call__(self, audio, output_hidden_states):
        peaks = audio.unfold(1, 400, 320).amax(-1, keepdim=True)
        return SimpleNamespace(logits=peaks, hidden_states=[peaks])


@pytest.mark.parametrize("batch_size", [1, 3])
def test_windows_join_without_shifting_time(batch_size):
    samples = np.zeros(16_000 * 40 + 123, np.float32)
    clicks = [0, 599, 600, 1999]  # the third window is silent
    samples[np.array(clicks) * 320] = 1
    windows = list(run_ctc(Meter(), samples, batch_size=batch_size))
    assert [(first, len(peaks)) for first, _, peaks in windows] == [
        (0, 600),
        (600, 600),
        (1800, 201),
    ]
    assert [first + i for first, _, peaks in windows for i in np.flatnonzero(peaks > 1)] == clicks


def test_a_devanagari_model_in_a_folder_gives_features_that_can_be_cached(tiny_model):
    samples = np.random.default_rng(0).normal(0, 0.1, 16_000 * 2).astype(np.float32)
    features = listen(samples, model=tiny_model(DEVANAGARI))
    assert len(features) == len(features.sounds) == len(features.embedding) == 200
    assert np.all((features.sounds.sum(1) > 0.5) & (features.sounds.sum(1) < 1))
    stored = io.BytesIO()
    features.table().write_parquet(stored)
    restored = Features.from_table(pl.read_parquet(stored.getvalue()))
    assert np.array_equal(restored.sounds, features.sounds)


def test_unusable_models_are_explained(tiny_model, tmp_path):
    samples = np.ones(16_000, np.float32)
    with pytest.raises(KhayalError, match="neither Roman"):
        listen(samples, model=tiny_model("一二三"))
    with pytest.raises(KhayalError, match="Cannot load"):
        listen(samples, model=str(tmp_path))
