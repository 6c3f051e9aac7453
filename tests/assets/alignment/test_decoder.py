from itertools import combinations, pairwise

import numpy as np
import pytest

from assets.alignment.decoder import Graph, Search

FRAMES, SEGMENTS, LONGEST = 11, 3, 6


@pytest.mark.parametrize("seed", range(5))
def test_path_and_margins_equal_those_of_trying_every_cut(seed):
    rng = np.random.default_rng(seed)
    frames, starts = rng.normal(size=(2, SEGMENTS, FRAMES))
    durations = rng.normal(size=(SEGMENTS, LONGEST))
    graph = Graph(FRAMES)
    nodes = [graph.segment(frames[i], durations[i], start=starts[i]) for i in range(SEGMENTS)]
    last = graph.junction()
    for source, target in pairwise([0, *nodes, last]):
        graph.link(source, target, -0.5)
    totals = {
        cuts: sum(
            frames[i, a:b].sum() + durations[i, b - a - 1] + starts[i, a]
            for i, (a, b) in enumerate(pairwise([0, *cuts, FRAMES]))
        )
        for cuts in combinations(range(1, FRAMES), SEGMENTS - 1)
        if np.diff([0, *cuts, FRAMES]).max() <= LONGEST
    }
    best = max(totals, key=totals.get)

    search = Search(graph, last=last)

    assert [visit.start for visit in search.path if visit.node in nodes] == [0, *best]
    assert search.score == pytest.approx(totals[best] - 0.5 * (SEGMENTS + 1))
    margins = search.start_margins()[nodes[1]]
    for start in range(1, LONGEST + 1):
        rival = max(total for cuts, total in totals.items() if cuts[0] == start)
        assert margins[start] == pytest.approx(rival - totals[best], abs=1e-6)


def test_no_path_where_the_segments_cannot_fill_the_time():
    graph = Graph(10)
    node, last = graph.segment(np.zeros(10), np.zeros(4)), graph.junction()
    graph.link(0, node)
    graph.link(node, last)
    assert Search(graph, last=last).path == []
