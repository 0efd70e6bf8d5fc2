"""Four daily DAGs: one that succeeds, one that fails, one that hides its failure and one that is paused."""

import pendulum
from airflow import DAG
from airflow.decorators import task

for name in ("good", "bad", "hidden", "held"):
    with DAG(
        name,
        schedule="0 2 * * *",
        start_date=pendulum.datetime(2026, 1, 1, tz="Asia/Tokyo"),
        catchup=False,
        is_paused_upon_creation=name == "held",
    ):

        @task
        def work(dag_name):
            if dag_name != "good":
                raise RuntimeError("no rows")

        @task(trigger_rule="all_done")
        def clean_up():
            pass

        done = work(name)
        if name == "hidden":
            done >> clean_up()
