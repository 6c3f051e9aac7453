"""The jobs that sensors, schedules and the launchpad start."""

import dagster as dg

from assets.defs import GPU_POOL
from assets.publishing.defs import warehouse
from orchestration.catalogue import ON_DEMAND_ASSETS, RECORDING_ASSETS

GPU_QUEUE = "gpu"

analyse = dg.define_asset_job(
    "analyse", RECORDING_ASSETS, description="One recording, from its files to its measures."
)
publish = dg.define_asset_job("publish", [warehouse], description="Every result into DuckDB.")
JOBS = [
    analyse,
    publish,
    *(
        dg.define_asset_job(
            f"{asset.key.to_user_string()}_job",
            [asset],
            tags={"dagster-celery/queue": GPU_QUEUE} if asset.op.pool == GPU_POOL else {},
        )
        for asset in ON_DEMAND_ASSETS
    ),
]
