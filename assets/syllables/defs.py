import polars as pl

from assets.alignment.stage import ALIGNED
from assets.annotations.stage import LABELS
from assets.beats.stage import BEATS
from assets.defs import recording_asset
from assets.pitch.stage import PITCH, TONIC
from assets.syllables.stage import SYLLABLES

syllables = recording_asset(
    SYLLABLES,
    one_row="sung syllable: its deviation, duration and PAA string",
    deps=[LABELS, ALIGNED, BEATS, PITCH, TONIC],
    rule=("once_per_repetition", pl.struct("line", "repetition", "position").is_unique()),
)
