"""Deploys flows to the server at PREFECT_API_URL, and runs the first run of each as a worker would."""

import time
from datetime import datetime, timedelta, timezone

from prefect import flow, get_client, task
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.filters import DeploymentFilter
from prefect.client.schemas.schedules import IntervalSchedule
from prefect.client.schemas.sorting import FlowRunSort
from prefect.flow_engine import run_flow
from prefect.states import Crashed, Pending
from prefect.transactions import transaction


@task
def load():
    pass


@task
def breaks():
    raise OSError("disk full")


@task(cache_key_fn=lambda *_: "always", persist_result=True)
def remembered():
    return 1


@flow
def good():
    load()


@flow
def bad():
    breaks()


@flow
def swallows():
    breaks.submit().wait()


@flow
def undone():
    try:
        with transaction():
            load()
            raise ValueError("wrong totals")
    except ValueError:
        pass


@flow
def cached():
    remembered()


@flow
def partly_cached():
    remembered()
    load()


attempts = []


@flow(retries=1)
def retried():
    attempts.append(1)
    (breaks if len(attempts) == 1 else load)()


def deploy(client, name, first_due, paused=False):
    hourly = IntervalSchedule(interval=timedelta(hours=1), anchor_date=first_due)
    schedules = [DeploymentScheduleCreate(schedule=hourly)]
    deployment = client.create_deployment(
        client.create_flow_from_name(name), "hourly", schedules=schedules, paused=paused
    )
    client.request("POST", "/deployments/{id}/schedule", path_params={"id": deployment})
    return deployment


def take_first_run(client, deployment):
    own = DeploymentFilter(id={"any_": [deployment]})
    [run] = client.read_flow_runs(deployment_filter=own, sort=FlowRunSort.EXPECTED_START_TIME_ASC, limit=1)
    client.set_flow_run_state(run.id, Pending())
    return client.read_flow_run(run.id)


with get_client(sync_client=True) as client:
    cached()
    due = datetime.now(timezone.utc) + timedelta(seconds=30)
    flows = [good, bad, swallows, undone, cached, partly_cached, retried]
    deployments = {
        name: deploy(client, name, due) for name in [each.name for each in flows] + ["crashed", "late"]
    }
    deploy(client, "held", due, paused=True)
    time.sleep(max(0, (due - datetime.now(timezone.utc)).total_seconds()))
    for each in flows:
        run_flow(each, flow_run=take_first_run(client, deployments[each.name]), return_type="state")
    client.set_flow_run_state(
        take_first_run(client, deployments["crashed"]).id, Crashed(message="No such image.")
    )
