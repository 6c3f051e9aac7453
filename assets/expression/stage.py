"""The stages that compare a syllable's repetitions."""

from collections.abc import Callable

import numpy as np
import polars as pl

from assets.expression.clusters import cluster, dependence, typical
from assets.expression.pairs import pair_matrix, pair_table, scored_repetitions, with_pairs
from assets.performance import Performance
from assets.stage import Result, Stage, Upstream
from assets.syllables.stage import SYLLABLES
from warehouse.errors import InputError

# Pairs grow with the square of this; the most repeated line in the paper's corpus has 37.
MAX_REPETITIONS = 1000
_CLUSTERS = pl.Schema(
    dict.fromkeys(("line", "position", "repetition", "cluster"), pl.Int32) | {"typical": pl.Boolean}
)
_DEPENDENCE = ["line", "position", "n", "information_bits", "chance_bits", "p_value"]


def _after_syllables(
    more: Callable[[Performance], list[object]],
) -> Callable[[Performance], list[object] | None]:
    return lambda p: None if SYLLABLES.inputs(p) is None else [SYLLABLES, *more(p)]


def _nlss(performance: Performance, upstream: Upstream) -> Result:
    assert performance.bandish
    contours = upstream.table(SYLLABLES, "contours")
    if (contours.group_by("line", "position").len()["len"] > MAX_REPETITIONS).any():
        file = next(iter(performance.files.values()))
        raise InputError(file, f"repeats a line more than the limit of {MAX_REPETITIONS} times")
    return Result({"nlss": pair_table(contours, performance.bandish, performance.settings.nlss)})


def _clusters(performance: Performance, upstream: Upstream) -> Result:
    assert performance.bandish
    syllables, pairs = upstream.table(SYLLABLES, "syllables"), upstream.table(NLSS, "nlss")
    rows, dependences = [], []
    found: dict[tuple[int, int], dict[int, int]] = {}
    for syllable, takes, its_pairs in with_pairs(syllables, pairs, performance.bandish):
        place, repetitions = (
            (syllable.line, syllable.position),
            scored_repetitions(takes, its_pairs),
        )
        matrix = pair_matrix(its_pairs, repetitions)
        labels = cluster(matrix, performance.settings.cluster_cut)
        members = zip(repetitions, labels.tolist(), typical(matrix, labels).tolist(), strict=True)
        rows += [(*place, *member) for member in members]
        found[place] = dict(zip(repetitions, labels.tolist(), strict=True))
        before = found.get((syllable.line, syllable.position - 1), {})
        both = [(before[take], label) for take, label in found[place].items() if take in before]
        if performance.recording.takes_linked and len(both) > 2:
            dependences.append((*place, len(both), *dependence(*np.array(both).T)))
    return Result(
        {
            "clusters": pl.DataFrame(rows, _CLUSTERS, orient="row"),
            "cluster_dependence": pl.DataFrame(dependences, _DEPENDENCE, orient="row"),
        }
    )


def _variability(performance: Performance, upstream: Upstream) -> Result:
    from assets.expression.variability import variability_table  # SciPy is slow to load

    assert performance.bandish
    takes = upstream.table(SYLLABLES, "syllables")
    takes = takes.with_columns(upstream.table(SYLLABLES, "contours")["cents"])
    rest = upstream.table(NLSS, "nlss"), performance.bandish, performance.settings.cluster_cut
    every = variability_table(takes, *rest)
    by_people = takes.filter(pl.col("source") != "automatic")
    checked = every if len(by_people) == len(takes) else variability_table(by_people, *rest)
    # The identification test takes the performances with the most takes of line 1.
    facts = {"takes_of_line_1": takes.filter(line=1)["repetition"].n_unique()}
    return Result({"variability": every, "variability_checked": checked}, facts)


NLSS = Stage("nlss", _after_syllables(lambda p: [p.settings.nlss]), _nlss)
CLUSTERS = Stage(
    "clusters",
    _after_syllables(lambda p: [NLSS, p.settings.cluster_cut, p.recording.takes_linked]),
    _clusters,
)
VARIABILITY = Stage(
    "variability", _after_syllables(lambda p: [NLSS, p.settings.cluster_cut]), _variability
)
