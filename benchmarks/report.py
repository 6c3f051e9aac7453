"""Where the evaluation data is, and how results are printed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def show(title: str, rows: list[dict[str, object]]) -> None:
    style = {"tbl_hide_column_data_types": True, "tbl_hide_dataframe_shape": True}
    with pl.Config(
        tbl_formatting="ASCII_MARKDOWN",
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=300,
        fmt_str_lengths=80,
        float_precision=3,
        **style,
    ):
        print("", *filter(None, [title]), pl.DataFrame(rows), sep="\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    show("", [dict(zip(header, map(str, row), strict=True)) for row in rows])
