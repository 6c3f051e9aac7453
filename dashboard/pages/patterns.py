"""What the paper leaves open: relations between the measures, and between performances."""

import numpy as np
import polars as pl
import streamlit as st

from assets.expression import intervals
from assets.expression.identification import MAX_PERFORMANCES, REFERENCES, TRIALS
from dashboard import session, terms
from dashboard.charts import relations
from dashboard.charts.dendrogram import dendrogram
from dashboard.choices import choose
from dashboard.filters import Slice, choose_slice
from dashboard.listening import play
from warehouse.schema.views import performance_distances_sql

_MAX_LEAVES = 60
_TIMING = (terms.TIMING.column, terms.TIMING.title)
_PITCH = (terms.PITCH.column, terms.PITCH.title)
_FROM_SAM = ("matras_from_sam", "Matras from sam")
_RELATIONS = {
    "timing_with_pitch": (_TIMING, _PITCH),
    "timing_with_sam": (_FROM_SAM, _TIMING),
    "pitch_with_sam": (_FROM_SAM, _PITCH),
}
_DISTANCES = {
    "Mean contour (cents)": "contour_cents",
    "Mean deviation (matras)": "timing_matras",
    "Timing s.d. (matras)": "timing_sd_matras",
    "Mean NLSS": "nlss",
}


def show_relations(chosen: Slice) -> None:
    st.caption(
        "Each point is one syllable of one performance, hollow where it has fewer than "
        f"{terms.FEW_TAKES} takes. Correlations are Spearman's within each performance."
    )
    for column, (name, (x, y)) in zip(st.columns(3), _RELATIONS.items(), strict=True):
        measured = chosen.variability.drop_nulls([x[0], y[0]])
        with column:
            if measured.is_empty():
                st.info(f"{y[1]} against {x[1].lower()} needs timing, and two repetitions.")
                continue
            relations.scatter(measured, x, y).show(name)
            each = measured.group_by("recording").agg(
                rho=pl.corr(x[0], y[0], method="spearman"), n=pl.len()
            )
            rhos = each.filter(pl.col("n") > 2)["rho"].drop_nans().drop_nulls().to_numpy()
            if len(rhos):
                mean, low, high = np.clip(intervals.mean(rhos), -1, 1)
                interval = f" (95%: {low:+.2f} to {high:+.2f})" if len(rhos) > 1 else ""
                st.caption(f"Mean correlation {mean:+.2f}{interval}, n={len(rhos)} performances.")


def show_dependence(chosen: Slice) -> None:
    with st.container(width=400):
        performance = chosen.choose_performance()
    if not performance["takes_linked"]:
        st.info(
            "This recording's repetition numbers do not correspond across syllables, "
            "so what came before a take is unknown."
        )
        return
    scope = {"recording": performance["recording"], "line": chosen.line}
    where = "WHERE recording = $recording AND line = $line ORDER BY ALL"
    found = chosen.labelled(session.query(f"FROM cluster_dependence {where}", **scope))
    if found.is_empty():
        st.info("This needs a syllable and the one before it sung at least three times.")
        return
    st.caption(
        "How much the previous syllable's cluster tells about this one's. A few takes always seem "
        "to tell something, so compare with the same takes shuffled."
    )
    bars = found.select(item="label", observed="information_bits", shuffled="chance_bits")
    left, right = st.columns(2)
    with left:
        values = bars.unpivot(index="item", variable_name="kind")
        relations.paired_bars(values, "Mutual information (bits)", bars["item"].to_list()).show(
            "dependence"
        )
    right.dataframe(found.select("label", "n", "information_bits", "chance_bits", "p_value"))
    with st.expander("Counts of each transition"):
        counts = chosen.labelled(session.query(f"FROM cluster_transitions {where}", **scope))
        st.dataframe(counts.select("label", "previous_cluster", "cluster", "n"))


def show_distances(chosen: Slice) -> None:
    recordings = chosen.variability["recording"].unique(maintain_order=True)
    if len(recordings) > _MAX_LEAVES:
        st.caption(
            f"The first {_MAX_LEAVES} of {len(recordings):,} performances; filter for others."
        )
    pairs = session.query(
        performance_distances_sql(
            f"(FROM {chosen.table} WHERE line = $line AND recording IN $recordings "
            "AND position IN $positions)"
        ),
        recordings=tuple(recordings.head(_MAX_LEAVES)),
        line=chosen.line,
        positions=tuple(chosen.syllables["position"]),
    )
    available = [title for title, column in _DISTANCES.items() if pairs[column].is_not_null().any()]
    if not available:
        st.info("Distances need two performances of this line. Widen the filters.")
        return
    title = choose("Distance between performances", available, "distance", width=300)
    pairs = pairs.drop_nulls(_DISTANCES[title])
    ids = pairs["recording_a"].unique().sort().to_list()
    # Two performances that share no syllable are put as far apart as any.
    matrix = np.full((len(ids), len(ids)), pairs[_DISTANCES[title]].to_numpy().max())
    for a, b, distance in pairs["recording_a", "recording_b", _DISTANCES[title]].rows():
        matrix[ids.index(a), ids.index(b)] = distance
    counts = chosen.variability.group_by("recording").agg(
        pl.format("{}  n={}", pl.first("name"), pl.max("n"))
    )
    names = [dict(counts.rows())[recording] for recording in ids]
    st.caption(
        "With one concert for each artist, artist and concert cannot be told apart. "
        "Click a leaf to hear it."
    )
    if leaf := dendrogram(matrix, names, names, title).show(
        "performances", scope=(ids, chosen.line)
    ):
        takes = chosen.takes(ids[leaf["index"]])
        first = takes.filter(repetition=takes["repetition"][0])
        linked = chosen.recordings.filter(recording=ids[leaf["index"]])["takes_linked"][0]
        what = "the first repetition" if linked else "one take of each syllable"
        play(f"{names[leaf['index']]}: {what}", first)


def show_identification(chosen: Slice) -> None:
    scores = session.query("FROM identification WHERE bandish = $bandish", bandish=chosen.bandish)
    if scores.is_empty():
        st.info(f"This test needs two performances with {REFERENCES + 1} whole takes of line 1.")
        return
    entrants = scores["recording"].n_unique()
    st.caption(
        f"One held-out take of each syllable of line 1 is matched against {REFERENCES} other takes "
        f"from each of {entrants} performances (at most {MAX_PERFORMANCES}), {TRIALS:,} times. "
        f"Chance is {1 / entrants:.0%}. Durations also carry each performance's tempo."
    )
    means = scores.group_by(item="method", maintain_order=True).agg(
        pl.mean("accuracy").alias("real takes"),
        pl.mean("shuffled_accuracy").alias("shuffled takes"),
    )
    values = means.unpivot(index="item", variable_name="kind")
    relations.paired_bars(values, "Share identified", means["item"].to_list()).show(
        "identification"
    )
    named = scores.join(chosen.recordings.select("recording", "name"), "recording").sort("name")
    st.dataframe(named.pivot("method", index=["name", "trials"], values="accuracy"))


QUESTIONS = {
    "Timing, pitch and sam": show_relations,
    "The syllable before": show_dependence,
    "Who is alike": show_distances,
    "Telling them apart": show_identification,
}

st.title("Patterns", anchor=False)
chosen = choose_slice()
question = st.radio(
    "Question",
    list(QUESTIONS),
    key="question",
    bind="query-params",
    horizontal=True,
    label_visibility="collapsed",
)
QUESTIONS[question](chosen)
