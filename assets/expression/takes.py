"""A performance's sung syllables, read back from the warehouse."""

import polars as pl

from warehouse.reader import Warehouse


def read_takes(warehouse: Warehouse, recording: str, line: int | None = None) -> pl.DataFrame:
    """Rows of `syllables` with their contour, their notated `matras` and the tempo."""
    return warehouse.query(
        """
        SELECT s.*, cents, matras, start_matras, matras_per_min
        FROM (FROM syllables WHERE recording = $recording) AS s
        JOIN (FROM contours WHERE recording = $recording)
            USING (recording, line, repetition, position)
        JOIN recordings USING (recording)
        JOIN notation USING (bandish, line, position)
        WHERE $line IS NULL OR line = $line
        ORDER BY line, repetition, position
        """,
        recording=recording,
        line=line,
    )


def matra_s_of(takes: pl.DataFrame) -> float:
    """From the beats or, without any, from how long the syllables last."""
    if tempo_per_min := takes["matras_per_min"][0]:
        return 60 / tempo_per_min
    return float(takes["duration_s"].sum()) / float(takes["matras"].sum())
