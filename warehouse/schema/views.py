"""Views that answer what the paper leaves open."""

from warehouse.schema.table import ARTIST, BANDISH, LINE, POSITION, RECORDING, Column, Table

VARIABILITY_CORRELATIONS = Table(
    "variability_correlations",
    "One row per performance: rank correlations over its syllables, from -1 to 1",
    (
        RECORDING,
        ARTIST,
        Column("syllables", "BIGINT", "Syllables sung at least twice"),
        Column("timing_with_pitch", "DOUBLE", "Of timing_sd with nlss_mean"),
        Column("timing_with_sam", "DOUBLE", "Of timing_sd with the distance from sam"),
        Column("pitch_with_sam", "DOUBLE", "Of nlss_mean with the distance from sam"),
    ),
    """
    WITH measured AS (
        SELECT recording, artist, n, timing_sd, nlss_mean, matras_from_sam
        FROM variability JOIN notation USING (bandish, line, position)
    ), pairs AS (
        SELECT recording, artist, n, unnest([
            {'pair': 1, 'x': timing_sd, 'y': nlss_mean},
            {'pair': 2, 'x': timing_sd, 'y': matras_from_sam},
            {'pair': 3, 'x': nlss_mean, 'y': matras_from_sam}], recursive := true)
        FROM measured
    ), ranked AS (
        -- The mean of the two ranks gives ties their middle rank.
        SELECT recording, artist, pair,
            rank() OVER (w ORDER BY x) - rank() OVER (w ORDER BY x DESC) AS x,
            rank() OVER (w ORDER BY y) - rank() OVER (w ORDER BY y DESC) AS y
        FROM pairs WHERE x IS NOT NULL AND y IS NOT NULL
        WINDOW w AS (PARTITION BY recording, pair)
    ), correlated AS (
        SELECT recording, artist, pair, count(*) AS syllables,
            CASE WHEN count(*) > 2 AND isfinite(corr(x, y)) THEN corr(x, y) END AS rho
        FROM ranked GROUP BY recording, artist, pair
    )
    SELECT recording, artist, max(syllables), max(rho) FILTER (pair = 1),
        max(rho) FILTER (pair = 2), max(rho) FILTER (pair = 3)
    FROM correlated GROUP BY recording, artist
    """,
)

CLUSTER_TRANSITIONS = Table(
    "cluster_transitions",
    "One row per pair of clusters sung one after the other, where takes are linked",
    (
        RECORDING,
        LINE,
        POSITION,
        Column("previous_cluster", "INTEGER", "The previous syllable's cluster"),
        Column("cluster", "INTEGER", "This syllable's cluster"),
        Column("n", "BIGINT", "Repetitions that went this way"),
    ),
    """
    SELECT recording, line, this.position, previous.cluster, this.cluster, count(*)
    FROM clusters AS this
    JOIN clusters AS previous USING (recording, line, repetition)
    JOIN recordings USING (recording)
    WHERE previous.position = this.position - 1 AND takes_linked
    GROUP BY recording, line, this.position, previous.cluster, this.cluster
    """,
)


def performance_distances_sql(source: str = "variability") -> str:
    """`source` is a table like variability, or a query for a slice of one."""
    return f"""
    SELECT bandish, a.recording AS recording_a, b.recording AS recording_b, count(*) AS syllables,
        sqrt(avg(list_distance(a.mean_cents, b.mean_cents) ** 2 / len(a.mean_cents)))
            AS contour_cents,
        sqrt(avg((a.timing_mean - b.timing_mean) ** 2)) AS timing_matras,
        sqrt(avg((a.timing_sd - b.timing_sd) ** 2)) AS timing_sd_matras,
        sqrt(avg((a.nlss_mean - b.nlss_mean) ** 2)) AS nlss
    FROM {source} AS a JOIN {source} AS b USING (bandish, line, position)
    WHERE a.recording <> b.recording
    GROUP BY bandish, a.recording, b.recording
    """


PERFORMANCE_DISTANCES = Table(
    "performance_distances",
    "One row per ordered pair of performances of a bandish: root-mean-square gaps over syllables",
    (
        BANDISH,
        Column("recording_a", "VARCHAR", "One performance"),
        Column("recording_b", "VARCHAR", "The other"),
        Column("syllables", "BIGINT", "Syllables that both sang"),
        Column("contour_cents", "DOUBLE", "Between mean contours, in cents"),
        Column("timing_matras", "DOUBLE", "Between mean deviations, in matras"),
        Column("timing_sd_matras", "DOUBLE", "Between values of timing_sd, in matras"),
        Column("nlss", "DOUBLE", "Between values of nlss_mean, from 0 to 1"),
    ),
    performance_distances_sql(),
)
