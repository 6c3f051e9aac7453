"""What a cluster's worker runs: Dagster's own Celery tasks, on the launcher's broker."""

import os

from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_execute_job_task, create_resume_job_task

from orchestration.instance import REDIS_VARIABLE

app = make_app(dict.fromkeys(("broker", "backend"), os.environ[REDIS_VARIABLE]))
# Acknowledged only when done, so that a busy worker holds no second run to lose if it is killed.
app.conf.task_acks_late = True
# The sensor restarts killed runs; Redis must not hand out again one that is merely long.
app.conf.broker_transport_options = {"visibility_timeout": 7 * 24 * 3600}
create_execute_job_task(app)
create_resume_job_task(app)
