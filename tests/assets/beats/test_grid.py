import numpy as np
import pytest

from assets.annotations.marks import Mark, MarkError
from assets.beats.grid import Grid, divide_marks
from assets.notation.repertoire import load_repertoire

tala = load_repertoire().tala


def divide(name, matras, labels="", beat_marks=""):
    """Marks at these places, at half a second a matra."""
    labels = labels.split() or [""] * len(matras)
    marks = [Mark(matra / 2, label) for matra, label in zip(matras, labels, strict=True)]
    return divide_marks(marks, tala(name), beat_marks)


@pytest.mark.parametrize(
    ("name", "matras", "labels", "beat_marks"),
    [
        ("teentaal", [0, 16, 32], "", ""),
        ("teentaal", [0, 16, 32], "1 2 3", ""),
        ("teentaal", [8, 16, 24, 32], "o X 0 sam", ""),
        ("teentaal", [0, 4, 8, 12, 16], "x 2 o 3 x", ""),
        ("teentaal", [0, 4, 8, 12, 16], "1.1 1.2 1.3 1.4 2.1", ""),
        ("teentaal", [12, 13, 14, 15, 16], "13 14 15 16 1", ""),
        ("ektaal", [2, 6, 12, 14, 18, 24], "o o x o o x", ""),
        ("ektaal", [0, 6, 12, 18, 24], "x o x o x", ""),
        ("rupak", [0, 7, 14], "o x o", ""),
        ("jhaptaal", [0, 2, 5, 7, 10, 12], "", "vibhag"),
        ("dadra", range(9), "", "matra"),
    ],
)
def test_every_way_of_marking_gives_the_true_grid(name, matras, labels, beat_marks):
    beats = divide(name, matras, labels, beat_marks).beats
    places = np.arange(matras[0], matras[-1] + 1)
    np.testing.assert_allclose(beats["time_s"], places / 2)
    assert beats["matra"].to_list() == list(places % tala(name).matras + 1)


@pytest.mark.parametrize("matras", [[0, 16, 32, 80, 96], [0, 16, 48], [0, 32, 48, 64]])
def test_a_gap_is_never_one_slow_cycle(matras):
    marked = divide("teentaal", matras)
    assert len(marked.gaps_s) == 1
    assert Grid(marked.beats, tala("teentaal")).matra_s == 0.5
    assert not marked.beats["time_s"].is_between(*marked.gaps_s[0], closed="none").any()


def test_a_doubled_tempo_is_no_gap():
    assert divide("teentaal", [0, 16, 32, 48, 64, 72, 80, 88, 96, 104]).gaps_s == []


@pytest.mark.parametrize(
    ("matras", "beat_marks", "message"),
    [
        ([0, 16, 16.2, 32, 48], "", "at 8.10 s.*doubled"),
        ([0, 16, 32, 40, 48, 64, 80], "", "doubled"),
        (range(20), "", "1920 matras a minute"),
        ([0, 1, 2, 3, 5, 6, 7], "matra", "a mark is missing"),
    ],
)
def test_slips_are_caught(matras, beat_marks, message):
    with pytest.raises(MarkError, match=message):
        divide("teentaal", matras, "", beat_marks)


def test_the_grid_reaches_one_cycle_past_its_marks():
    grid = Grid(divide("rupak", [14, 21, 28]).beats, tala("rupak"))
    np.testing.assert_allclose(
        grid.places(np.array([3, 5, 8, 17, 18])), [np.nan, -4, 2, 20, np.nan]
    )
