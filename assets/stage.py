"""A stage is one cached step of one recording's analysis. docs/architecture.md shows how."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from assets.performance import Performance
from warehouse.cache import Cache


@dataclass
class Result:
    """Tables that are named as in the warehouse are published; facts are JSON values."""

    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    warnings: list[tuple[Path | None, str]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Stage:
    """`inputs` lists all that `compute` may use, or gives None where the stage does not apply.

    A path stands for its content, a stage for its result, and anything else for its repr. The
    result is cached under their hash, so raise `version` when the code gives different results.
    """

    name: str
    inputs: Callable[[Performance], list[object] | None]
    compute: Callable[[Performance, "Upstream"], Result]
    version: int = 1


class Upstream:
    """The results of the stages that a stage listed as inputs; nothing where one did not apply."""

    def __init__(self, cache: Cache, keys: Mapping[Stage, str | None]) -> None:
        self.cache, self.keys = cache, keys

    def has(self, stage: Stage) -> bool:
        return self.keys.get(stage) is not None

    def table(self, stage: Stage, name: str) -> pl.DataFrame:
        key = self.keys[stage]
        assert key, f"{stage.name} does not apply"
        return self.cache.table(key, name)

    def facts(self, stage: Stage) -> dict[str, Any]:
        key = self.keys[stage]
        entry = self.cache.entry(key) if key else None
        return entry.facts if entry else {}
