import shutil

import numpy as np
import parselmouth
import pytest
import soxr
import torch
from safetensors.torch import load_file, save_file

from assets.harmonizer.voice.analysis import (
    VOICE_RATE_HZ,
    level_db,
    measure_envelope,
    to_speech_rate,
)
from assets.harmonizer.voice.choir import sing
from assets.harmonizer.voice.folder import load_voice
from assets.harmonizer.voice.network import retrieve
from assets.harmonizer.voice.recogniser import Recogniser
from assets.harmonizer.voice.render import sing_parts
from assets.harmonizer.voice.synthesis import Synthesiser
from benchmarks.voice_synthetic import synthetic_take
from warehouse.errors import InputError, KhayalError

LEAD = synthetic_take(4, seed=1)
PARTS_HZ = LEAD.f0_hz * 2 ** (np.array([[5], [-7], [-12]]) / 12)


def render(model_dirs, samples=LEAD.samples, rate_hz=VOICE_RATE_HZ, **options):
    return sing_parts(samples, rate_hz, PARTS_HZ, model_dirs, lead_f0_hz=LEAD.f0_hz, **options)


def envelope_db(samples, f0_hz):
    samples, f0_hz = torch.tensor(samples), torch.tensor(f0_hz).float()
    return measure_envelope(samples, f0_hz, level_db(to_speech_rate(samples))[: len(f0_hz)])


def altered(model_dir, folder, name, change):
    shutil.copytree(model_dir, folder)
    weights = load_file(model_dir / "weights.safetensors")
    save_file(weights | {name: change(weights[name])}, folder / "weights.safetensors")
    return folder


@pytest.mark.parametrize("rate_hz", [8000, 22_050, 48_000])
def test_the_parts_follow_the_plan_at_the_recordings_rate(model_dir, rate_hz):
    samples = soxr.resample(LEAD.samples, VOICE_RATE_HZ, rate_hz)
    parts = render([model_dir], samples, rate_hz)
    assert parts.shape == (3, len(samples))
    mid_note = np.flatnonzero((np.abs(np.arange(400) % 40 - 20) < 15) & (LEAD.f0_hz > 0))
    for part, plan_hz in zip(parts, PARTS_HZ, strict=True):
        pitch = parselmouth.Sound(part, rate_hz).to_pitch_ac()
        heard_hz = np.array([pitch.get_value_at_time(frame / 100) for frame in mid_note])
        assert (1200 * np.abs(np.log2(heard_hz / plan_hz[mid_note])) < 50).mean() > 0.97
        assert 20 * np.log10(part.std() / samples.std()) == pytest.approx(0, abs=6)


def test_chunks_leave_no_seams(model_dir):
    voices = [load_voice(model_dir, "cpu")]
    whole, chunked = (sing(LEAD, PARTS_HZ, voices, blend=0.5, chunk_frames=n) for n in (999, 57))
    np.testing.assert_allclose(chunked, whole, atol=1e-4)


def test_a_full_gpu_gives_the_same_song_in_smaller_chunks(model_dir, monkeypatch):
    expected, forward = render([model_dir]), Synthesiser.forward

    def cramped(self, melody, *rest):
        if melody.f0_hz.shape[1] > 200:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(self, melody, *rest)

    monkeypatch.setattr(Synthesiser, "forward", cramped)
    np.testing.assert_allclose(render([model_dir]), expected, atol=1e-4)


def test_each_part_can_have_its_own_voice(model_dir, tmp_path):
    quieter = altered(model_dir, tmp_path / "quieter", "timbre_mean_db", lambda db: db - 20)
    same, mixed = render([model_dir], blend=1), render([model_dir, quieter, model_dir], blend=1)
    assert mixed.std(axis=1) / same.std(axis=1) == pytest.approx([1, 0.1, 1], rel=0.1)


def test_another_singer_takes_on_the_voices_timbre(model_dir):
    other = synthetic_take(4, seed=1, formant_ratio=0.82)
    (sung,) = sing(other, LEAD.f0_hz[None], [load_voice(model_dir, "cpu")], blend=0.25)
    own, his, converted = (
        envelope_db(samples, LEAD.f0_hz)[LEAD.f0_hz > 0, 10:90]
        for samples in (LEAD.samples, other.samples, sung)
    )
    assert (converted - own).abs().mean() < (converted - his).abs().mean()


def test_a_voice_knows_its_own_singer_from_another():
    torch.manual_seed(0)
    known, recogniser = synthetic_take(10), Recogniser()
    voiced = known.f0_hz > 0
    f0_hz = torch.tensor(known.f0_hz[voiced]).float()
    recogniser.fit(envelope_db(known.samples, known.f0_hz)[voiced], f0_hz, steps=200)
    for take, likeness in ((LEAD, 1), (synthetic_take(4, seed=1, formant_ratio=0.85), 0)):
        voiced = torch.tensor(take.f0_hz > 0).float()
        assert recogniser.likeness(envelope_db(take.samples, take.f0_hz), voiced) == likeness


@pytest.mark.parametrize("blend", [0, 0.5, 1])
def test_blend_moves_content_towards_the_index(blend):
    index = 10 * torch.eye(12)
    found = retrieve(index[None, :1] + 0.1, index, blend)
    torch.testing.assert_close(found[0, 0], index[0] + 0.1 * (1 - blend), atol=1e-3, rtol=0)


@pytest.mark.parametrize("length", [1, 500, 32_000])
def test_silence_of_any_length_stays_silent(model_dir, length):
    parts = render([model_dir], np.zeros(length, np.float32), 96_000)
    assert parts.shape == (3, length)
    assert np.abs(parts).max() < 1e-5


def test_two_voices_for_three_parts_are_refused(model_dir):
    with pytest.raises(KhayalError, match="one for each"):
        render([model_dir, model_dir])


@pytest.mark.parametrize("file", ["voice.json", "weights.safetensors", "index.safetensors"])
def test_a_damaged_model_is_refused(model_dir, tmp_path, file):
    copy = shutil.copytree(model_dir, tmp_path / "copy")
    (copy / file).write_bytes((copy / file).read_bytes()[:40])
    with pytest.raises(InputError, match="damaged"):
        render([copy])


def test_weights_that_are_not_numbers_are_refused(model_dir, tmp_path):
    with pytest.raises(InputError, match="not numbers"):
        render([altered(model_dir, tmp_path / "copy", "feature_sd", lambda sd: sd * np.nan)])
