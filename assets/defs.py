"""What every folder's Dagster assets share: the study, the partitions, and a stage as an asset."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path

import dagster as dg
import polars as pl

from assets.execute import execute
from assets.performance import Performance
from assets.plan import Plan
from assets.stage import Stage
from warehouse.errors import InputError
from warehouse.study import Study

GPU_POOL = "gpu"
RECORDINGS = dg.DynamicPartitionsDefinition(name="recordings")


class StudyResource(dg.ConfigurableResource):
    root: str

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["StudyResource"]:
        """Holding a lock for the whole run is how others can tell that it has not been killed."""
        if not (context.run and self.root):  # the harmonizer also runs without a study
            yield self
            return
        lock = self.study.lock(f"run {context.run.run_id}")
        with lock:
            yield self
        with suppress(OSError):
            Path(lock.lock_file).unlink()

    @property
    def study(self) -> Study:
        return Study(Path(self.root))

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.study)

    @cached_property
    def performance(self) -> Callable[[str], Performance]:
        """Remembered, so that one run's stages decode the audio once."""
        return lru_cache(maxsize=1)(self.plan.performance)


def recording_asset(
    stage: Stage,
    *,
    one_row: str,
    deps: Sequence[Stage] = (),
    rule: tuple[str, pl.Expr] | None = None,
) -> dg.AssetsDefinition:
    """`rule` names a condition that every row of the stage's own table must meet."""
    checks = ["inputs_sound", *([rule[0]] if rule else [])]

    @dg.asset(
        name=stage.name,
        description=f"One row per {one_row}.",
        deps=[earlier.name for earlier in deps],
        partitions_def=RECORDINGS,
        group_name="recordings",
        code_version=str(stage.version),
        check_specs=[dg.AssetCheckSpec(name, asset=stage.name) for name in checks],
        output_required=False,
    )
    def asset(context: dg.AssetExecutionContext, study: StudyResource) -> Iterator[object]:
        plan = study.plan
        try:
            performance = study.performance(context.partition_key)
        except (InputError, KeyError) as error:
            raise dg.Failure(f"its row is at fault or gone: {error}", allow_retries=False) from None
        # A second run of this recording waits here, and then finds the result in the cache.
        with plan.study.lock(f"recording {context.partition_key}"):
            step = execute(plan, performance, stage)
        problems = list(plan.problems(performance, step)) if step else []
        failed = any(problem.severity == "error" for problem in problems)
        results = [
            dg.AssetCheckResult(
                check_name="inputs_sound",
                passed=not problems,
                severity=dg.AssetCheckSeverity.ERROR if failed else dg.AssetCheckSeverity.WARN,
                metadata={"problems": [f"{p.file}: {p.message}" for p in problems]},
            )
        ]
        made = step.entry if step and not failed else None
        if rule:
            table = plan.cache.table(step.key, stage.name) if step and made else pl.DataFrame()
            broken = len(table.filter(~rule[1])) if len(table) else 0
            results.append(
                dg.AssetCheckResult(
                    check_name=rule[0], passed=not broken, metadata={"rows": broken}
                )
            )
        if step and made:
            yield dg.MaterializeResult(
                data_version=dg.DataVersion(step.key),
                metadata={"dagster/row_count": next(iter(made.rows.values()), 1)},
                check_results=results,
            )
        else:
            yield from results

    return asset
