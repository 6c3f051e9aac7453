import numpy as np

from assets.notation.repertoire import load_repertoire
from assets.syllables.paa import binned, paa, paa_text, quantised

BHUPALI = load_repertoire().raga("Bhupali")


def test_quantising_keeps_the_octave_and_a_tie_goes_down():
    cents = np.array([100, 101, 550, 551, -200, 1390, 1050])
    assert quantised(cents, BHUPALI).tolist() == [0, 2, 4, 7, -3, 14, 9]


def test_a_bins_tie_goes_to_the_earliest_and_no_bin_is_empty():
    assert binned(np.array([4.0, 2, 2, 4, 7, 0, 0, 9]), 2).tolist() == [4, 0]
    assert binned(np.array([0.0, 2]), 4).tolist() == [0, 0, 2, 2]


def test_gaps_are_interpolated_and_edges_held():
    cents = np.array([np.nan, 0, 0, np.nan, 400, 400, 400, 400, np.nan, np.nan])
    assert paa_text(paa(cents, BHUPALI, 1)) == "S S S R G G G G G G"
    cents[[4, 5]] = np.nan
    assert paa(cents, BHUPALI, 1) is None
