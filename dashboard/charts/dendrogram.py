"""An average-linkage tree whose leaves can be clicked."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import polars as pl

from assets.expression.clusters import tree
from assets.syllables.paa import Floats
from dashboard.charts.axes import INK, ORANGE, colours
from dashboard.charts.figure import Figure, Layers, pick, rows, template


def dendrogram(
    matrix: Floats,
    names: Sequence[str],
    groups: Sequence[object],
    title: str,
    cut: float | None = None,
) -> Figure:
    """Leaves come in drawing order, each with its `index` in the matrix."""
    merges = tree(matrix)
    members = [[index] for index in range(len(names))]
    for a, b in merges[:, :2].astype(int):
        members.append(members[a] + members[b])
    order = members[-1]
    places, heights = np.argsort(order).astype(float).tolist(), [0.0] * len(names)
    branches = []
    for (a, b), height in zip(merges[:, :2].astype(int), merges[:, 2].tolist(), strict=True):
        branches += [(heights[i], places[i], height, places[i]) for i in (a, b)]
        branches.append((height, places[a], height, places[b]))
        places.append((places[a] + places[b]) / 2)
        heights.append(height)
    leaves = pl.DataFrame(
        [(index, place, names[index], str(groups[index])) for place, index in enumerate(order)],
        ["index", "place", "name", "group"],
        orient="row",
    )
    datasets = {
        "rows": pl.DataFrame(branches, ["from", "place", "to", "to_place"], orient="row"),
        "leaves": leaves,
        "cut": pl.DataFrame({"cut": [cut]}, {"cut": pl.Float64}).drop_nulls(),
    }
    return Figure(_dendrogram(title, cut is not None), datasets, max(16 * len(names) + 70, 380))


@template
def _dendrogram(title: str, clustered: bool) -> Layers:
    click = pick("index")
    place = alt.Y(
        "place:Q", axis=None, scale=alt.Scale(reverse=True, nice=False, zero=False, padding=10)
    )
    leaves = rows("leaves").encode(place, x=alt.datum(0))
    dots = leaves.mark_circle(opacity=1, cursor="pointer").encode(
        size=alt.when(click).then(alt.value(300)).otherwise(alt.value(130)), tooltip="name:N"
    )
    return alt.layer(
        rows()
        .mark_rule(color=INK, strokeWidth=1.5)
        .encode(alt.X("from:Q", title=title), place, x2="to:Q", y2="to_place:Q"),
        rows("cut").mark_rule(color=ORANGE, strokeDash=[5, 4]).encode(x="cut:Q"),
        leaves.mark_text(align="right", dx=-10, color=INK, limit=200).encode(text="name:N"),
        (dots.encode(colours("group", "Cluster")) if clustered else dots).add_params(click),
    )
