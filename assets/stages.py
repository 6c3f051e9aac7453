"""Every stage, each after those that it reads."""

from assets.alignment.stage import ACOUSTICS, ALIGNED
from assets.annotations.stage import LABELS
from assets.audio.stage import AUDIO
from assets.beats.stage import BEATS
from assets.expression.stage import CLUSTERS, NLSS, VARIABILITY
from assets.pitch.stage import PITCH, TONIC, TRACK
from assets.syllables.stage import SYLLABLES

STAGES = (
    *(AUDIO, TRACK, TONIC, PITCH, BEATS),
    *(LABELS, ACOUSTICS, ALIGNED, SYLLABLES),
    *(NLSS, CLUSTERS, VARIABILITY),
)
