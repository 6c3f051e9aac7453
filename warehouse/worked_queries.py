"""Questions that people ask of a study, with the SQL that answers them."""

from inspect import cleandoc

_QUERIES = {
    "Which syllables vary most in pitch?": """
        SELECT bandish, line, position, syllable,
            count(*) AS performances, avg(nlss_mean) AS nlss_mean
        FROM variability WHERE n_pitch >= 5
        GROUP BY ALL ORDER BY nlss_mean DESC LIMIT 20""",
    "Which syllables are delayed most?": """
        SELECT bandish, line, position, syllable,
            count(*) AS performances, avg(timing_mean) AS lag_matras
        FROM variability WHERE n_timing > 0
        GROUP BY ALL ORDER BY lag_matras DESC LIMIT 20""",
    "Which performances are freest?": """
        SELECT artist, recording, max(n) AS takes,
            avg(timing_sd) AS timing_sd, avg(nlss_mean) AS nlss_mean
        FROM variability GROUP BY ALL ORDER BY nlss_mean DESC""",
    "Does variation shrink near sam?": """
        SELECT matras_from_sam, count(DISTINCT recording) AS performances,
            avg(timing_sd) AS timing_sd, avg(nlss_mean) AS nlss_mean
        FROM variability JOIN notation USING (bandish, line, position)
        GROUP BY ALL ORDER BY matras_from_sam""",
    "Do timing and pitch vary at the same syllables?": """
        FROM variability_correlations ORDER BY timing_with_pitch DESC, recording""",
    "Do later repetitions stray further from the first?": """
        SELECT repetition_b AS repetition,
            count(DISTINCT recording) AS performances, avg(nlss) AS nlss_from_first
        FROM nlss WHERE repetition_a = 1
        GROUP BY ALL ORDER BY repetition""",
    "What is each syllable's commonest shape?": """
        SELECT artist, recording, line, position, syllable, repetition, paa
        FROM clusters
        JOIN syllables USING (recording, line, position, repetition)
        JOIN recordings USING (recording)
        WHERE cluster = 1 AND typical
        ORDER BY recording, line, position LIMIT 200""",
    "Which performance is nearest to each of the first fifty?": """
        SELECT recording_a AS recording,
            arg_min(recording_b, contour_cents) AS nearest, min(contour_cents) AS cents
        FROM performance_distances
        WHERE recording_a <= (
            SELECT max(recording) FROM (FROM recordings ORDER BY recording LIMIT 50))
        GROUP BY ALL ORDER BY cents""",
    "How does the tempo change through a performance?": """
        SELECT recording, cycle, min(time_s) AS sam_s,
            60 * (count(*) - 1) / (max(time_s) - min(time_s)) AS matras_per_min
        FROM beats GROUP BY recording, cycle HAVING count(*) > 1
        ORDER BY recording, cycle LIMIT 500""",
    "Which automatic onsets should be checked first?": """
        SELECT recording, line, repetition, syllable, onset_s, confidence
        FROM syllables WHERE source = 'automatic'
        ORDER BY confidence LIMIT 50""",
}
WORKED_QUERIES = {question: cleandoc(query) for question, query in _QUERIES.items()}
