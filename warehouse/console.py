"""Users' own SQL. It cannot write or reach other files, and `run_guarded` cannot hang."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import psutil

from warehouse.errors import KhayalError
from warehouse.snapshots import attach_sealed

MAX_ROWS = 10_000
MAX_SECONDS = 10
MAX_RESULT_MB = 20
MAX_MEMORY_MB = 1000


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    cut_short: bool


def stream(path: Path, query: str, *settings: str) -> Iterator[tuple[Any, ...]]:
    """The column names, then every row."""
    try:
        with attach_sealed(path, "temp_directory = ''", *settings) as connection:
            statements = connection.extract_statements(query)
            allowed = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)
            if len(statements) != 1 or statements[0].type not in allowed:
                raise KhayalError("give one query that only reads, such as SELECT or DESCRIBE")
            connection.execute(query)
            yield tuple(column[0] for column in connection.description)
            while rows := connection.fetchmany(2048):
                yield from rows
    except duckdb.Error as error:
        raise KhayalError(str(error)) from error


def run_guarded(path: Path, query: str, *, max_seconds: float = MAX_SECONDS) -> Answer:
    """Run in a process that can be killed, since some queries ignore DuckDB's own limits."""
    command = [sys.executable, "-P", "-m", __name__, str(path)]
    try:
        done = subprocess.run(
            command, input=query.encode(), capture_output=True, timeout=max_seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise KhayalError(f"the query was stopped at the limit of {max_seconds:g} s") from None
    if done.returncode:
        raise KhayalError(f"the query was stopped at the limit of {MAX_MEMORY_MB} MB of memory")
    reply = json.loads(done.stdout)
    if isinstance(reply, str):
        raise KhayalError(reply)
    return Answer(**reply)


def _exit_when_too_large() -> None:
    while psutil.Process().memory_info().rss < 1.5 * MAX_MEMORY_MB * 1e6:
        time.sleep(0.02)
    os._exit(1)


def _reply(path: Path, query: str) -> str:
    try:
        results = stream(path, query, f"memory_limit = '{MAX_MEMORY_MB}MB'")
        columns, *rows = islice(results, MAX_ROWS + 2)
    except KhayalError as error:
        return json.dumps(str(error))
    answer = {"columns": columns, "rows": rows[:MAX_ROWS], "cut_short": len(rows) > MAX_ROWS}
    reply = json.dumps(answer, default=str)
    too_large = json.dumps(f"the result is larger than the limit of {MAX_RESULT_MB} MB")
    return reply if len(reply) <= MAX_RESULT_MB * 1e6 else too_large


if __name__ == "__main__":
    threading.Thread(target=_exit_when_too_large, daemon=True).start()
    sys.stdout.write(_reply(Path(sys.argv[1]), sys.stdin.buffer.read().decode()))
