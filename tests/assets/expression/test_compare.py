import polars as pl

from assets.expression.compare import compare


def takes(deviations, swar="S", cents=0.0):
    return (
        pl.DataFrame({"deviation_beats": deviations})
        .with_row_index("repetition", 1)
        .with_columns(
            position=3,
            displaced=False,
            length_matras=1.0,
            paa=pl.lit(f"{swar} " * 10),
            cents=[cents] * 30,
        )
    )


def test_statements():
    master = takes([0.1 * step for step in range(12)])
    assert (
        compare(takes([-0.4]), master)["statement"][0]
        == "0.4 matra earlier than any of the 12 takes"
    )
    assert not compare(takes([0.5]), master)["differs"][0]
    assert "200 cents above" in compare(takes([0.5], "R", 200.0), master)["statement"][0]
