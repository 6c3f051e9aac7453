"""What a cluster's worker runs: Dagster's own Celery tasks, on the launcher's broker."""

import os

from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_execute_job_task, create_resume_job_task

from orchestration.instance import REDIS_VARIABLE

app = make_app(dict.fromkeys(("broker", "backend"), os.environ[REDIS_VARIABLE]))
create_execute_job_task(app)
create_resume_job_task(app)
