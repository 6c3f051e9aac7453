"""Dagster's state for one study."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import dagster as dg
import yaml

from assets.cores import cores
from warehouse.digests import content_hash
from warehouse.study import Study

# Names a folder with the dagster.yaml of a cluster; see docs/scaling.md.
CLUSTER_HOME_VARIABLE = "KHAYAL_DAGSTER_HOME"


def dagster_home(study: Study) -> Path:
    """Dagster's state can name code to run, so state that arrived with a copied study is unused."""
    if cluster_home := os.environ.get(CLUSTER_HOME_VARIABLE):
        return Path(cluster_home).resolve()
    parent = study.state / "dagster"
    parent.mkdir(parents=True, exist_ok=True)
    home = parent / content_hash([str(parent), parent.stat().st_ino])[:12]
    if not home.exists():
        # Made aside and renamed, since two first runs or a killed one leave SQLite half set up.
        with tempfile.TemporaryDirectory(dir=parent) as scratch:
            draft = Path(scratch) / "home"
            draft.mkdir()
            (draft / "dagster.yaml").write_text(yaml.safe_dump(_embedded_settings()))
            with dg.DagsterInstance.from_config(str(draft)) as instance:
                (
                    instance.get_runs(limit=1),
                    instance.all_asset_keys(),
                    instance.all_instigator_state(),
                )
            with suppress(OSError):  # another run got there first
                draft.rename(home)
    return home


def open_instance(study: Study) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(dagster_home(study)))


def _embedded_settings() -> dict[str, object]:
    return {
        "telemetry": {"enabled": False},
        "compute_logs": {
            "module": "dagster._core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",
        },
        "concurrency": {
            "runs": {"max_concurrent_runs": min(cores(), 4)},
            "pools": {"default_limit": 1, "granularity": "run"},
        },
        "run_monitoring": {"enabled": False},
    }
