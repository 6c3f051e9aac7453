from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from assets.audio.decode import ANALYSIS_RATE_HZ as RATE_HZ
from assets.audio.decode import decode
from assets.beats.grid import Grid
from assets.beats.track import track_beats
from assets.generation.accompaniment import play_drone, play_theka
from assets.notation.repertoire import load_repertoire

REPERTOIRE = load_repertoire()
TEENTAAL = REPERTOIRE.tala("teentaal")


def accelerating(tala, per_min, cycles, start_s=2.0):
    lengths_s = 60 / per_min / np.linspace(1, 1.08, cycles * tala.matras)
    return start_s + np.r_[0, np.cumsum(lengths_s)]


def play(tala, *passages_s):
    span = {"tonic_hz": 150, "duration_s": passages_s[-1][-1] + 2}
    tabla = sum(play_theka(tala, matras_s, **span) for matras_s in passages_s)
    return tabla + play_drone(REPERTOIRE.raga("yaman"), **span)


def assert_follows(beats, matras_s, tala, first_matra=1):
    beats = beats.filter(pl.col("time_s").is_between(matras_s[0] - 0.07, matras_s[-1] + 0.07))
    assert len(beats) >= len(matras_s) - 1  # the last is not struck
    np.testing.assert_allclose(beats["time_s"], matras_s[: len(beats)], atol=0.04)
    assert (beats["matra"] == (np.arange(len(beats)) + first_matra - 1) % tala.matras + 1).all()


@pytest.mark.parametrize(
    ("name", "per_min", "cycles"),
    [
        ("teentaal", 150, 6),
        ("teentaal", 380, 12),
        ("ektaal", 14, 3),
        ("jhaptaal", 70, 5),
        ("rupak", 110, 8),
        ("keherwa", 200, 12),
    ],
)
def test_finds_every_matra_and_sam_unaided(name, per_min, cycles):
    tala = REPERTOIRE.tala(name)
    matras_s = accelerating(tala, per_min, cycles)
    beats = track_beats(play(tala, matras_s), tala)
    assert_follows(beats, matras_s, tala)
    assert beats["cycle"].max() == cycles + 1
    assert 0.6 < beats["confidence"].mean() <= 1


def test_a_tala_without_a_theka_is_counted_from_its_khali():
    rupak = REPERTOIRE.tala("rupak")
    played = replace(rupak, theka=("tin", "tin", "na", "dhi", "dha", "dhi", "dha"))
    matras_s = accelerating(rupak, 120, 8)
    assert_follows(track_beats(play(played, matras_s), replace(rupak, theka=())), matras_s, rupak)


def test_an_unmetred_passage_has_no_beats_and_the_tempo_may_change_across_it():
    slow = accelerating(TEENTAAL, 120, 4)
    fast = accelerating(TEENTAAL, 290, 9, start_s=slow[-1] + 20)
    beats = track_beats(play(TEENTAAL, slow, fast), TEENTAAL)
    assert_follows(beats, slow, TEENTAAL)
    assert_follows(beats, fast, TEENTAAL)
    assert not beats["time_s"].is_between(slow[-1] + 1, fast[0] - 1).any()
    assert np.isnan(Grid(beats, TEENTAAL).places(np.array([slow[-1] + 10]))).all()


def test_anchors_are_kept_exactly_and_overrule_the_theka():
    matras_s = accelerating(TEENTAAL, 170, 10)
    # The user hears sam on the theka's fifth matra, and taps a little late.
    anchors = pl.DataFrame({"matra": [*range(1, 17), 1], "time_s": matras_s[68:85] + 0.02})
    beats = track_beats(play(TEENTAAL, matras_s), TEENTAAL, anchors)
    assert_follows(beats, matras_s, TEENTAAL, first_matra=13)
    kept = beats.join(anchors, ["matra", "time_s"])
    assert kept["confidence"].to_list() == [1] * 17


def test_anchors_set_the_metrical_level():
    matras_s = accelerating(TEENTAAL, 240, 12)
    anchors = pl.DataFrame({"matra": [*range(1, 17), 1], "time_s": matras_s[:33:2]})
    assert_follows(
        track_beats(play(TEENTAAL, matras_s), TEENTAAL, anchors), matras_s[::2], TEENTAAL
    )


@pytest.mark.parametrize("duration_s", [0, 0.5, 1.01, 2.005, 20])
@pytest.mark.parametrize("level", [0, 0.1])
def test_without_tabla_there_are_only_the_anchors(duration_s, level):
    noise = np.random.default_rng(0).normal(0, level, int(duration_s * RATE_HZ)).astype(np.float32)
    empty = track_beats(noise, TEENTAAL)
    assert (empty.columns, len(empty)) == (["cycle", "matra", "time_s", "confidence"], 0)
    anchors = pl.DataFrame({"matra": [15, 16, 1, 2], "time_s": [-0.2, 0.3, 0.8, 1.3]})
    beats = track_beats(noise, TEENTAAL, anchors)
    assert beats.select("matra", "time_s").rows() == anchors.rows()
    assert beats["cycle"].to_list() == [1, 1, 2, 2]


@pytest.mark.parametrize(("clip", "tala"), [("bahar", "teentaal"), ("rupak", "rupak")])
def test_real_sams_unaided(shared_data, clip, tala):
    folder = shared_data / "hindustani-clips"
    samples = decode(folder / f"{clip}-mix.flac", rate_hz=RATE_HZ).samples
    sams = track_beats(samples, REPERTOIRE.tala(tala)).filter(matra=1)
    np.testing.assert_allclose(sams["time_s"], np.loadtxt(folder / f"{clip}.sams.txt"), atol=0.07)


def test_real_singing_alone_has_no_tala(shared_data):
    samples = decode(shared_data / "solo-singing/vocadito_1.flac", rate_hz=RATE_HZ).samples
    assert track_beats(samples, TEENTAAL).is_empty()
