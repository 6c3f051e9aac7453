"""How values spread at each syllable: over performances, over repetitions, or as an interval."""

import altair as alt
import polars as pl

from dashboard.charts.axes import BLUE, INK, ORANGE, colours, syllable_axis
from dashboard.charts.figure import Figure, Layers, pick, rows, template
from dashboard.terms import FEW_TAKES, Measure


def box_plot(variability: pl.DataFrame, measure: Measure, labels: list[str]) -> Figure:
    """Summarised here, so that thousands of performances cost the browser nothing."""
    value = pl.col(measure.column)
    q1, q3 = value.quantile(0.25, "linear"), value.quantile(0.75, "linear")
    inside = value.is_between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))
    measured = variability.drop_nulls(measure.column)
    boxes = measured.group_by("position", "label").agg(
        performances=pl.len(),
        low=value.filter(inside).min(),
        q1=q1,
        median=value.median(),
        q3=q3,
        high=value.filter(inside).max(),
        mean=value.mean(),
    )
    outliers = measured.filter(~inside.over("position")).select(
        "label", "name", value.alias("value")
    )
    datasets = {"rows": boxes.sort("position"), "outliers": outliers.top_k(200, by="value")}
    return Figure(_box_plot(measure.title), datasets, 260, {"syllables": labels})


def deviations(takes: pl.DataFrame, labels: list[str], group: str = "source") -> Figure:
    """Every take as a point, over the mean and s.d. of its `group`."""
    points = takes.filter(~pl.col("displaced")).drop_nulls("deviation_beats")
    points = points.select(
        "recording", "repetition", "position", "label", "deviation_beats", group=group
    )
    value = pl.col("deviation_beats")
    first = (
        points if group == "source" else points.filter(pl.col("group") == pl.col("group").first())
    )
    band = first.group_by("position", "label").agg(
        mean=value.mean(), low=value.mean() - value.std(), high=value.mean() + value.std()
    )
    return Figure(
        _deviations(), {"rows": points, "band": band.sort("position")}, 320, {"syllables": labels}
    )


def intervals(variability: pl.DataFrame, measure: Measure, labels: list[str]) -> Figure:
    estimates = variability.select(
        "label",
        value=measure.column,
        low=f"{measure.column}_low",
        high=f"{measure.column}_high",
        n=measure.count,
        floor="noise_floor_matras" if measure.column == "timing_sd" else pl.lit(None, pl.Float64),
    )
    return Figure(_intervals(measure.title), {"rows": estimates}, 260, {"syllables": labels})


@template
def _box_plot(title: str) -> Layers:
    figures = [alt.Tooltip(f"{name}:Q", format=".2f") for name in ("median", "mean")]
    base = rows().encode(syllable_axis(), tooltip=["performances:Q", *figures])
    return alt.layer(
        base.mark_rule(color=INK).encode(alt.Y("low:Q", title=title), y2="high:Q"),
        base.mark_bar(size=20, color=BLUE).encode(y="q1:Q", y2="q3:Q"),
        base.mark_tick(size=20, color="white", thickness=2).encode(y="median:Q"),
        base.mark_line(color=ORANGE, strokeDash=[4, 3], point={"color": ORANGE}).encode(
            y="mean:Q", order="position:Q"
        ),
        rows("outliers")
        .mark_point(color=INK)
        .encode(syllable_axis(), y="value:Q", tooltip="name:N"),
    )


@template
def _deviations() -> Layers:
    click = pick("recording", "repetition", "position")
    band = rows("band").encode(syllable_axis())
    points = (
        rows()
        .transform_calculate(nudge="(datum.repetition * 0.618) % 1")
        .mark_point(filled=True, cursor="pointer")
    )
    return alt.layer(
        band.mark_area(color=INK, opacity=0.2).encode(
            alt.Y("low:Q", title="Deviation (matras)"), y2="high:Q"
        ),
        band.mark_line(color=INK).encode(y="mean:Q", order="position:Q"),
        band.mark_rule(color=INK, strokeDash=[3, 3]).encode(
            x=alt.value(0), x2=alt.value("width"), y=alt.datum(0)
        ),
        points.encode(
            syllable_axis(),
            colours("group"),
            alt.Shape("group:N", title=None),
            alt.XOffset("nudge:Q", scale=alt.Scale(domain=[-1.5, 2.5])),
            y="deviation_beats:Q",
            size=alt.when(click).then(alt.value(220)).otherwise(alt.value(70)),
            tooltip=["label:N", "repetition:Q", alt.Tooltip("deviation_beats:Q", format="+.2f")],
        ).add_params(click),
    )


@template
def _intervals(title: str) -> Layers:
    base = rows().encode(syllable_axis())
    figures = [alt.Tooltip(f"{name}:Q", format=".2f") for name in ("value", "low", "high")]
    count = f"'n=' + datum.n + (datum.n < {FEW_TAKES} ? '*' : '')"
    return alt.layer(
        base.mark_bar(color=ORANGE, opacity=0.35).encode(alt.Y("floor:Q", title=title, stack=None)),
        base.mark_rule(color=BLUE, strokeWidth=2).encode(y="low:Q", y2="high:Q"),
        base.mark_circle(color=BLUE, size=80, opacity=1).encode(y="value:Q", tooltip=figures),
        base.transform_calculate(count=count)
        .mark_text(color=INK, dy=-8)
        .encode(y=alt.value(0), text="count:N"),
    )
