"""Matras from the tabla."""

from typing import Any

import numpy as np
import polars as pl

from assets.audio.decode import ANALYSIS_RATE_HZ, Samples

SCHEMA = {"cycle": pl.Int32, "matra": pl.Int32, "time_s": pl.Float64, "confidence": pl.Float64}


def track_beats(samples: Samples, tala: Any, anchors: pl.DataFrame | None = None) -> pl.DataFrame:
    """Extend the anchors at their last tempo."""
    if anchors is None or anchors.height < 2:
        return pl.DataFrame(schema=SCHEMA)
    marked_s = anchors["time_s"].to_numpy()
    period_s = marked_s[-1] - marked_s[-2]
    later_s = np.arange(marked_s[-1] + period_s, len(samples) / ANALYSIS_RATE_HZ, period_s)
    counted = anchors["matra"][-1] + np.arange(len(later_s))
    matra = np.r_[anchors["matra"].to_numpy(), counted % tala.matras + 1]
    columns = {
        "cycle": 1 + np.r_[0, np.cumsum(np.diff(matra) <= 0)],
        "matra": matra,
        "time_s": np.r_[marked_s, later_s],
        "confidence": np.r_[np.ones(len(marked_s)), np.zeros(len(later_s))],
    }
    return pl.DataFrame(columns, schema=SCHEMA)
