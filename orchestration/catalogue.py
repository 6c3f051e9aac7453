"""Every Dagster asset."""

import dagster as dg

from assets.alignment import defs as alignment
from assets.annotations import defs as annotations
from assets.audio import defs as audio
from assets.beats import defs as beats
from assets.expression import defs as expression
from assets.harmonizer.defs import harmonies
from assets.harmonizer.voice.defs import voice_model
from assets.pitch import defs as pitch
from assets.publishing.defs import warehouse
from assets.syllables import defs as syllables

RECORDING_ASSETS = [
    asset
    for asset in dg.load_assets_from_modules(
        [audio, pitch, beats, annotations, alignment, syllables, expression]
    )
    if isinstance(asset, dg.AssetsDefinition)
]
ON_DEMAND_ASSETS: list[dg.AssetsDefinition] = [harmonies, voice_model]
ASSETS = [*RECORDING_ASSETS, warehouse, *ON_DEMAND_ASSETS]
