from assets.alignment.stage import ACOUSTICS, ALIGNED
from assets.annotations.stage import LABELS
from assets.audio.stage import AUDIO
from assets.beats.stage import BEATS
from assets.defs import recording_asset
from assets.pitch.stage import PITCH

acoustics = recording_asset(ACOUSTICS, one_row="10 ms: what the model heard", deps=[AUDIO])
aligned = recording_asset(
    ALIGNED, one_row="syllable found in the audio", deps=[ACOUSTICS, PITCH, BEATS, LABELS]
)
