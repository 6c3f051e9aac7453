import pytest

from warehouse.console import MAX_ROWS, run_guarded, stream
from warehouse.errors import KhayalError
from warehouse.snapshots import newest
from warehouse.worked_queries import WORKED_QUERIES


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM syllables",
        "EXPLAIN ANALYZE DELETE FROM syllables",
        "SELECT 1; COPY syllables TO '{out}'",
        "EXPLAIN ANALYZE COPY syllables TO '{out}'",
        "FROM read_text('{listing}')",
        "ATTACH '{out}'",
        "SET enable_external_access = true",
    ],
)
def test_queries_cannot_write_or_reach_files(study, statement):
    out = study.root / "out.csv"
    with pytest.raises(KhayalError):
        list(stream(newest(study.root), statement.format(out=out, listing=study.listings_file)))
    assert not out.exists()


def test_limits(study):
    path = newest(study.root)
    with pytest.raises(KhayalError, match="limit of 1 s"):
        run_guarded(path, "SELECT sum(hash(range)) FROM range(10_000_000_000_000)", max_seconds=1)
    with pytest.raises(KhayalError, match="limit of 20 MB"):
        run_guarded(path, "SELECT repeat('x', 30_000_000)", max_seconds=60)
    answer = run_guarded(path, "FROM range(1_000_000_000)", max_seconds=60)
    assert answer.cut_short and len(answer.rows) == MAX_ROWS


def test_the_worked_queries_answer(demo_study):
    rows = {
        name: len(list(stream(newest(demo_study), sql))) - 1 for name, sql in WORKED_QUERIES.items()
    }
    assert len(rows) == 10
    assert [name for name, count in rows.items() if not count] == [
        "Which automatic onsets should be checked first?"
    ]


def test_everything_has_a_comment(demo_study):
    for listing in ("duckdb_columns()", "duckdb_tables()", "duckdb_views()"):
        sql = f"SELECT count(*), count(comment) FROM {listing} WHERE database_name = 'khayal'"
        _, (total, commented) = stream(newest(demo_study), sql)
        assert total == commented > 0
