#!/usr/bin/env bash
# A real Airflow 3, with its scheduler.
# shellcheck source=tests/integration/common.sh
. "$(dirname "$0")/common.sh"

port=$(free_port)
url=http://127.0.0.1:$port
export AIRFLOW_HOME=$HOME/airflow AIRFLOW__CORE__LOAD_EXAMPLES=False AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION=False AIRFLOW__CORE__PARALLELISM=2
export AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_THRESHOLD=20 AIRFLOW__API__MAXIMUM_PAGE_LIMIT=2 PASSWORD=sesame
mkdir -p airflow/dags
cp "$here/dags.py" airflow/dags

export AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS=ops:viewer AIRFLOW__API__BASE_URL=$url AIRFLOW__CORE__EXECUTION_API_SERVER_URL=$url/execution/
echo '{"ops": "sesame"}' >airflow/simple_auth_manager_passwords.json.generated
airflow db migrate >migrate.log 2>&1
start airflow api-server --host 127.0.0.1 --port "$port" --workers 1
start airflow dag-processor
start airflow scheduler --skip-serve-logs

eventually stillgreen source add airflow url="$url" user=ops password.env=PASSWORD
has_run() { stillgreen sync && [[ $(stillgreen runs --json | jq '[.runs[] | select(.outcome and .lane != "source/airflow")] | length') == 3 ]]; }
eventually has_run
expect 'a DAG in another zone is not blamed' "none missed" "$(reasons | grep -q missed || echo none missed)"
sed -i 's|kind: airflow|&, tz: Asia/Tokyo|' .config/stillgreen/config.yaml
expect 'a success, a failure and a pause, over pages of two' 'bad=failed good=succeeded held=paused hidden=failed source/airflow=succeeded' "$(reasons)"
expect 'a success that hides a failed task' 'but the task work failed' "$(stillgreen runs hidden)"
token=$(curl -s --json '{"username": "ops", "password": "sesame"}' "$url/auth/token" | jq -r .access_token)
curl -sH "Authorization: Bearer $token" "$url/api/v2/dags/hidden/dagRuns?order_by=-start_date" \
    "$url/api/v2/dags/~/dagRuns/~/taskInstances?state=failed&order_by=-start_date" >lists.json
expect 'the same in piped lists' 'hidden: failed' "$(stillgreen status - <lists.json || true)"
expect 'a quiet poll' 'nothing new' "$(stillgreen sync)"
expect 'a wrong password' '401' "$(PASSWORD=wrong stillgreen sync || true)"

disown "${servers[-1]}"
kill -KILL -- "-${servers[-1]}"
is_noticed() { [[ $(stillgreen sync || true) == *'scheduler is not healthy'* ]]; }
eventually is_noticed
echo 'ok: a dead scheduler fails the poll'
