import polars as pl

from assets.audio.stage import AUDIO
from assets.defs import recording_asset
from assets.pitch.stage import PITCH, TONIC, TRACK

pitch_track = recording_asset(TRACK, one_row="10 ms: the voice in Hz", deps=[AUDIO])
tonic = recording_asset(TONIC, one_row="recording: the singer's Sa", deps=[AUDIO, TRACK])
pitch = recording_asset(
    PITCH,
    one_row="10 ms: the voice in Hz and in cents above the tonic",
    deps=[TRACK, TONIC],
    rule=("within_a_voices_range", pl.col("hz").is_between(40, 2200)),
)
