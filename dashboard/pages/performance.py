"""One performance of one line: its deviations, each repetition's contour, and its intervals."""

from typing import Any

import polars as pl
import streamlit as st

from assets.notation.repertoire import load_repertoire
from dashboard import session, terms
from dashboard.charts import contours, spreads
from dashboard.choices import choose
from dashboard.filters import Slice, choose_slice
from dashboard.listening import play


def show_deviations(chosen: Slice, takes: pl.DataFrame) -> None:
    st.subheader("Deviation in each repetition", help=terms.DEVIATION, anchor=False)
    if takes["deviation_beats"].is_null().all():
        st.info("There is no timing here. It needs onsets, and beats or two marked sams.")
        return
    displaced = takes.filter("displaced")["repetition"].n_unique()
    left_out = f" {displaced} displaced, sung elsewhere in the cycle, not shown." * bool(displaced)
    st.caption(
        f"n={takes['repetition'].n_unique()}. Click a point to hear it. "
        f"The band is the mean ± one s.d.{left_out}"
    )
    scope = (takes["recording"][0], chosen.line, chosen.labels)
    if point := spreads.deviations(takes, chosen.labels).show("deviations", scope=scope):
        take = takes.filter(repetition=point["repetition"], position=point["position"])
        play(f"{take['syllable'][0]}, repetition {point['repetition']}", take)


def show_contour(chosen: Slice, performance: dict[str, Any], takes: pl.DataFrame) -> None:
    st.subheader("One repetition", anchor=False)
    if not performance["takes_linked"]:
        st.info(
            "This recording's repetition numbers do not correspond across syllables, so its takes "
            "cannot be joined into lines. **Explore → Repetitions** shows each syllable."
        )
        return
    repetition = choose(
        "Repetition", takes["repetition"].unique().sort().to_list(), "repetition", width=200
    )
    take = takes.filter(repetition=repetition)
    laid_out = take.with_columns(
        pl.col("onset_s").fill_null(pl.col("duration_s").cum_sum() - pl.col("duration_s"))
    )
    signs = load_repertoire(session.study().root).tala(performance["tala"]).signs
    beats = session.query(
        "SELECT matra, time_s FROM beats WHERE recording = $id AND time_s BETWEEN $start AND $end",
        id=performance["recording"],
        start=laid_out["onset_s"][0] - 0.5,
        end=laid_out["onset_s"][-1] + laid_out["duration_s"][-1],
    ).with_columns(sign=pl.col("matra").replace_strict(signs, default=""))
    st.caption(
        "Solid rules are sung onsets and dashed ones the notated places. The broad line is the "
        f"contour quantised to the raga. {terms.SIGNS} Click a syllable to hear it."
    )
    figure = contours.line_contour(
        laid_out, chosen.raga, beats.filter(pl.col("sign").is_in(["x", "o"]))
    )
    if clicked := figure.show(
        "contour", scope=(performance["recording"], chosen.line, repetition, chosen.labels)
    ):
        syllable = take.filter(position=clicked["position"])
        play(f"{syllable['syllable'][0]}, repetition {repetition}", syllable)
    play(f"The whole of repetition {repetition}", take, autoplay=False)


st.title("One performance", anchor=False)
chosen = choose_slice()
with st.container(width=400):
    performance = chosen.choose_performance()
takes = chosen.takes(performance["recording"])
show_deviations(chosen, takes)
show_contour(chosen, performance, takes)

st.subheader("Estimates with 95% intervals", anchor=False)
summary = chosen.variability.filter(recording=performance["recording"])
available = [title for title, m in terms.MEASURES.items() if summary[m.column].is_not_null().any()]
if available:
    measure = terms.MEASURES[choose("Measure", available, "measure", width=300)]
    floor = " Bars are the aligner's noise floor." * bool(
        measure is terms.TIMING and performance["noise_floor_s"]
    )
    st.caption(measure.help + floor)
    spreads.intervals(summary, measure, chosen.labels).show("intervals")
else:
    st.info("Estimates need at least two repetitions.")
