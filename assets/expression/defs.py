import polars as pl

from assets.defs import recording_asset
from assets.expression.stage import CLUSTERS, NLSS, VARIABILITY
from assets.syllables.stage import SYLLABLES

nlss = recording_asset(
    NLSS,
    one_row="pair of repetitions of a syllable",
    deps=[SYLLABLES],
    rule=("from_0_to_1", pl.col("nlss").is_between(0, 1)),
)
clusters = recording_asset(CLUSTERS, one_row="sung syllable: its cluster", deps=[SYLLABLES, NLSS])
variability = recording_asset(
    VARIABILITY, one_row="syllable of the bandish: its repetitions' spread", deps=[SYLLABLES, NLSS]
)
