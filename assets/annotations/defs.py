from assets.annotations.stage import LABELS
from assets.audio.stage import AUDIO
from assets.beats.stage import BEATS
from assets.defs import recording_asset

labels = recording_asset(LABELS, one_row="annotated or corrected syllable", deps=[AUDIO, BEATS])
