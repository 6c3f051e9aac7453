"""The product's own queries, against one snapshot."""

from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from warehouse.errors import KhayalError
from warehouse.snapshots import attach_sealed, require_newest


class Warehouse:
    """Safe to share between threads. Users' text goes in as parameters, never into the SQL."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._connection = attach_sealed(path)
        except duckdb.Error as error:
            raise KhayalError(f"cannot open the warehouse; try `khayal run`. {error}") from error

    @classmethod
    def newest(cls, study_root: Path) -> "Warehouse":
        return cls(require_newest(study_root))

    def query(self, sql: str, **parameters: Any) -> pl.DataFrame:
        with self._connection.cursor() as cursor:
            return cursor.execute("USE khayal").execute(sql, parameters).pl()
