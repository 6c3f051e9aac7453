"""Two performances, or a student's take against a master's range."""

import polars as pl
import streamlit as st

from assets.expression.compare import compare
from assets.expression.takes import matra_s_of
from dashboard import terms
from dashboard.charts import contours, spreads
from dashboard.choices import choose
from dashboard.filters import Slice, choose_slice, dead_end
from dashboard.listening import play
from dashboard.text import plain

_ALL = "All"


def with_lengths(chosen: Slice, recording: str, group: str) -> pl.DataFrame:
    takes = chosen.takes(recording)
    return takes.with_columns(
        length_matras=pl.col("duration_s") / matra_s_of(takes), group=pl.lit(group)
    )


st.title("Compare", anchor=False)
chosen = choose_slice()
left, middle, right = st.columns([2, 1, 2])
with left:
    subject = chosen.choose_performance("Performance, or the student's")
with right:
    reference = chosen.choose_performance("Against the range of", "against", index=1)
own = with_lengths(chosen, subject["recording"], "this")
others = with_lengths(chosen, reference["recording"], "reference")
with middle:
    numbers = own["repetition"].unique().sort().to_list() if subject["takes_linked"] else []
    unlinked = None if numbers else "Its repetition numbers do not correspond across syllables."
    take = choose("Take", [_ALL, *map(str, numbers)], "take", help=unlinked)
if take != _ALL:
    own = own.filter(repetition=int(take))
if subject["recording"] == reference["recording"]:
    others = others.join(own, ["repetition", "position"], "anti")
if others.is_empty():
    dead_end(
        "Choose another performance to compare with, or a single take to set against the rest."
    )

found = compare(own, others).join(
    chosen.syllables.select("position", "name"), "position", maintain_order="left"
)
both = pl.concat([others, own])
left, right = st.columns([2, 3], gap="medium")
with left:
    st.subheader("Syllable by syllable", anchor=False)
    st.caption("In matras and in cents above each singer's own Sa, so tempo and tonic drop out.")
    statements = found["name", "differs", "statement"].rows()
    st.markdown(
        "\n".join(
            f"- **{plain(name)}:** {text}" if differs else f"- :gray[{plain(name)}: {text}]"
            for name, differs, text in statements
        )
    )
with right:
    st.subheader("Timing", help=terms.DEVIATION, anchor=False)
    scope = (subject["recording"], reference["recording"], take, chosen.line, chosen.labels)
    if both["deviation_beats"].is_null().all():
        st.info("Neither has timing, so only pitch and length are compared.")
    elif point := spreads.deviations(both, chosen.labels, "group").show("timing", scope=scope):
        clicked = both.filter(**point)
        play(f"{clicked['syllable'][0]}, repetition {point['repetition']}", clicked)

st.subheader("Pitch, and listening", anchor=False)
left, right = st.columns([2, 3], gap="medium")
with left:
    row = found.filter(name=choose("Syllable", found["name"].to_list(), "syllable")).row(
        0, named=True
    )
    own_takes, other_takes = (frame.filter(position=row["position"]) for frame in (own, others))
    nearest = other_takes.filter(pl.col("repetition").eq_missing(row["nearest_repetition"]))
    pair = [
        frame.head(1)
        for frame in (own_takes, nearest if len(nearest) else other_takes)
        if len(frame)
    ]
    play(
        f"{row['name']}: {subject['name']}, then the nearest take of {reference['name']}",
        *pair,
        autoplay=False,
    )
    if subject["takes_linked"] and reference["takes_linked"]:
        lines = [frame.filter(repetition=frame["repetition"][0]) for frame in (own, others)]
        play(f"The line: {subject['name']}, then {reference['name']}", *lines, autoplay=False)
with right:
    shown = pl.concat([other_takes, own_takes]).with_columns(
        bold=(pl.col("group") == "this") & (take != _ALL)
    )
    if shown["paa"].is_not_null().any() and (
        line := contours.shapes(shown, chosen.raga, "").show(
            "pitch", scope=(scope, row["position"])
        )
    ):
        play(f"Repetition {line['repetition']}", shown.filter(**line))
