"""Correct onsets, sams and the tonic, least certain first."""

import polars as pl
import streamlit as st

from assets.notation.swar import TONIC_RANGE_HZ
from dashboard import session
from dashboard.editing.actions import Actions
from dashboard.editing.timeline import show_timeline
from dashboard.filters import choose, dead_end, require_recordings
from dashboard.text import plain, sentence

_MARGIN_S = 1.0
_SPANS_S = (8, 4, 15, 30)


def queue_of(syllables: pl.DataFrame) -> dict[str, tuple[int, int, float]]:
    """Each repetition's line, number and onset, by a name that says how sure the aligner is."""
    takes = syllables.group_by("line", "repetition").agg(
        pl.min("onset_s"), pl.min("confidence"), unchecked=(pl.col("source") == "automatic").any()
    )
    return {
        f"Line {line}, repetition {repetition}"
        + (f" · confidence {confidence:.2f}" if unchecked else " · checked"): (
            line,
            repetition,
            onset_s,
        )
        for line, repetition, onset_s, confidence, unchecked in takes.sort(
            ~pl.col("unchecked"), "confidence", "onset_s"
        ).rows()
    }


def choose_window(actions: Actions, recording: str) -> tuple[float, float]:
    queue, key = queue_of(actions.syllables), f"window {recording}"
    first_s, last_s = actions.start_s, max(actions.end_s - 1, actions.start_s)

    def go_to(name: str | None) -> None:
        if name:
            st.session_state[key] = round(min(max(queue[name][2] - _MARGIN_S, first_s), last_s), 1)

    if key not in st.session_state:
        st.session_state[key] = first_s
        go_to(next(iter(queue), None))
    left, middle, right = st.columns([3, 1, 1])
    left.selectbox(
        "Queue, least certain first",
        list(queue),
        index=None,
        key="queue",
        placeholder="Go to a repetition",
        on_change=lambda: go_to(st.session_state["queue"]),
    )
    span_s = right.selectbox("Seconds shown", _SPANS_S)
    start_s = middle.number_input(
        "From (s)", first_s, last_s, step=span_s / 2, key=key, format="%.1f"
    )
    return start_s, min(start_s + span_s, actions.end_s)


def show_tools(actions: Actions, window_s: tuple[float, float]) -> None:
    cursor = st.session_state.get("cursor") or {}
    cursor = cursor if window_s[0] <= cursor.get("time_s", -1) <= window_s[1] else {}
    kind, time_s = cursor.get("kind"), cursor.get("time_s", 0.0)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.selectbox("Syllable (line.position)", list(actions.labels), width=200)
        adding, on_syllable = kind == "time", kind == "syllable"
        st.button(
            "Add syllable",
            disabled=not (adding and label),
            on_click=actions.add_syllable,
            args=(time_s, label),
        )
        st.button(
            "Relabel", disabled=not on_syllable, on_click=actions.relabel, args=(time_s, label)
        )
        st.button(
            "Add sam",
            disabled=not (adding and actions.performance.tala),
            on_click=actions.move_sam,
            args=(None, time_s),
        )
        st.button(
            "Delete",
            disabled=kind not in ("syllable", "sam"),
            on_click=actions.delete,
            args=(kind, time_s),
        )
        st.button(
            "Confirm all shown",
            on_click=actions.confirm,
            args=window_s,
            help="Mark the automatic syllables in view as checked.",
        )
        st.button("Undo", icon=":material/undo:", disabled=not actions.undos, on_click=actions.undo)


def show_tonic(actions: Actions, row: dict[str, object]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tonic_hz = st.number_input(
            "Tonic (Hz)", *TONIC_RANGE_HZ, value=actions.tonic_hz, step=0.5, width=200
        )
        st.button("Save tonic", disabled=not tonic_hz, on_click=actions.set_tonic, args=(tonic_hz,))
        if row["tonic_source"]:
            st.caption(
                f"The tonic is {row['tonic_source']}, with confidence {row['tonic_confidence']:.2f}."
            )


def show_figures(actions: Actions, window_s: tuple[float, float]) -> None:
    summary = session.query("FROM variability WHERE recording = $id", id=actions.recording)
    shown = actions.syllables.filter(pl.col("onset_s").is_between(*window_s))
    columns = (
        "line",
        "repetition",
        "syllable",
        "onset_s",
        "deviation_beats",
        "timing_sd",
        "n",
        "source",
        "confidence",
    )
    figures = shown.join(summary, ["line", "position"], "left", maintain_order="left").select(
        columns
    )
    st.dataframe(
        figures.with_columns(pl.selectors.float().round(3)), key="figures", height="content"
    )


st.title("Editor", anchor=False)
recordings = require_recordings().drop_nulls(["audio", "duration_s"])
if recordings.is_empty():
    dead_end("Editing needs a recording with audio. Use **Study → Add a recording**.")
recording = choose("Recording", recordings["recording"].sort().to_list(), "edit", width=400)
row = recordings.filter(recording=recording).row(0, named=True)
actions = Actions(row)
for (message,) in session.query(
    "SELECT message FROM problems WHERE recording = $id LIMIT 3", id=recording
).rows():
    st.warning(plain(sentence(message)))
if failure := st.session_state.pop("edit failure", None):
    st.error(plain(sentence(failure)))
window_s = choose_window(actions, recording)
st.caption(
    "Drag an onset or a sam, or nudge it with the arrow keys; click one to relabel or delete it. "
    "Click elsewhere to play from there, or to add. Dashed marks are automatic. Each change is saved at once."
)
show_timeline(actions, window_s)
show_tools(actions, window_s)
show_tonic(actions, row)
show_figures(actions, window_s)
