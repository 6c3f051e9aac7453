from assets.audio.stage import AUDIO
from assets.defs import recording_asset

audio = recording_asset(AUDIO, one_row="recording: its length, and its stems if it is separated")
