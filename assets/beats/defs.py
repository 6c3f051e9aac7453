import polars as pl

from assets.audio.stage import AUDIO
from assets.beats.stage import BEATS
from assets.defs import recording_asset

beats = recording_asset(
    BEATS, one_row="matra", deps=[AUDIO], rule=("in_time_order", pl.col("time_s").diff() > 0)
)
