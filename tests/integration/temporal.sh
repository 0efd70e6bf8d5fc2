#!/usr/bin/env bash
# A real Temporal server. grpcurl stands in for a worker, and answers each workflow's task with one command.
# shellcheck source=tests/integration/common.sh
. "$(dirname "$0")/common.sh"

port=$(free_port)
url=http://127.0.0.1:$(free_port)
api=$url/api/v1/namespaces/default
export TEMPORAL_ADDRESS=127.0.0.1:$port TEMPORAL_VERSION_CHECK_DISABLED=1
start temporal server start-dev --headless --ip 127.0.0.1 --port "$port" --http-port "${url##*:}" \
    --dynamic-config-value frontend.enableServerVersionCheck=false
eventually curl -fs "$api/schedules"

# schedule ID SPEC [MEMBERS OF THE SCHEDULE] [MEMBERS OF ITS WORKFLOW]
schedule() {
    jq -n --arg id "$1" "{requestId: \$id, schedule: {spec: $2, action: {startWorkflow:
        {workflowId: \$id, workflowType: {name: \"Job\"}, taskQueue: {name: \$id}, ${4:-}}}, ${3:-}}}" |
        curl -fsS -o /dev/null --json @- "$api/schedules/$1"
}

rpc() { grpcurl -max-time 60 -plaintext -d "$2" "$TEMPORAL_ADDRESS" "temporal.api.workflowservice.v1.WorkflowService/$1"; }

# work ID complete|fail|continueAsNew
work() {
    local -A types=([complete]=COMPLETE [fail]=FAIL [continueAsNew]=CONTINUE_AS_NEW)
    local task attributes='{}'
    [[ $2 != fail ]] || attributes='{failure: {message: "disk full"}}'
    task=$(rpc PollWorkflowTaskQueue "{\"namespace\": \"default\", \"taskQueue\": {\"name\": \"$1\"}}")
    rpc RespondWorkflowTaskCompleted "$(jq "{namespace: \"default\", taskToken, commands: [{
        commandType: \"COMMAND_TYPE_${types[$2]}_WORKFLOW_EXECUTION\", $2WorkflowExecutionCommandAttributes: $attributes}]}" <<<"$task")" >/dev/null
}

soon="{interval: \"3600s\", phase: \"$((($(date +%s) + 10) % 3600))s\"}"
hourly="{interval: [$soon]}"
for id in good bad chain idle deleted; do schedule $id "$hourly" '' 'input: ["hunter2"]'; done
schedule retried "$hourly" '' 'retryPolicy: {maximumAttempts: 2, initialInterval: "1s"}'
schedule slow "$hourly" '' 'workflowExecutionTimeout: "1s"'
schedule once "$hourly" 'state: {limitedActions: true, remainingActions: 1}'
schedule held "$hourly" 'state: {paused: true}, policies: {pauseOnFailure: true}'
schedule except "{interval: [$soon], excludeCalendar: [{year: \"2099\"}]}"
schedule brake '{interval: [{interval: "5s"}]}' 'policies: {pauseOnFailure: true}'
schedule hand '{cronString: ["0 0 29 2 *"]}'
for id in good deleted once except; do work $id complete; done
for id in bad brake retried; do work $id fail; done
work retried complete
work chain continueAsNew
temporal schedule trigger -s hand >/dev/null
work hand complete

stillgreen source add temporal url="$url" >add.log 2>&1
stillgreen lane set idle --grace 1s >/dev/null
has_reasons() { reasons | tee /dev/stderr | grep -F "$1"; }
eventually has_reasons 'bad=failed brake=missed chain=new deleted=succeeded except=succeeded good=succeeded hand=succeeded held=paused idle=missed once=succeeded retried=succeeded slow=failed source/temporal=succeeded'
echo 'ok: a workflow with no worker, a failure that pauses its schedule, a retry, a time-out and a pause'
expect 'the pause has its cause' 'switched off by its scheduler after a failed run' "$(stillgreen status || true)"
expect 'a trigger is a manual run' true "$(stillgreen dump | jq 'select(.type == "run" and .lane == "hand") | .manual')"
expect 'a schedule with exclusions is due when Temporal says' "$(curl -s "$api/schedules/except" | jq -r '.info.futureActionTimes[0]')" \
    "$(stillgreen status --json | jq -r '.lanes[] | select(.id == "except") | .nextDueAt' || true)"
expect 'a quiet poll' 'nothing new' "$(stillgreen sync)"
expect "a workflow's input is not kept" 'none' "$(grep -rl hunter2 .cache .local || echo none)"
expect "the command line's files" 'bad=failed brake=missed' \
    "$(stillgreen status --json <(temporal schedule list -o json) <(temporal workflow list -q 'TemporalScheduledById IS NOT NULL' -o json) |
        jq -r '[.lanes[] | .id + "=" + .reason] | sort | join(" ")' || true)"

work chain fail
temporal schedule delete -s deleted >/dev/null
eventually has_reasons 'chain=failed deleted=vanished'
echo 'ok: a workflow that continued as new ends with its last execution, and a deleted schedule vanishes'

specs=(
    '{cronString: ["30 2 * * *"], timezoneName: "Europe/Berlin"}'
    '{cronString: ["0,30 * * * *"], timezoneName: "Europe/Berlin"}'
    '{cronString: ["CRON_TZ=America/New_York 30 1,2 * * *"]}'
    '{cronString: ["15 1 * * *", "0 9-17/4 * * MON-FRI"], timezoneName: "America/New_York"}'
    '{cronString: ["45 2 * * SUN"], timezoneName: "Australia/Sydney"}'
    '{cronString: ["10/25 5 4 1-7,25-31 * 7 2030"], timezoneName: "Europe/London"}'
    '{calendar: [{dayOfMonth: "*/3", month: "Mar,Oct-Nov", hour: "23"}], timezoneName: "America/Santiago"}'
    '{interval: [{interval: "5400s", phase: "420s"}], timezoneName: "Europe/Berlin"}'
    '{interval: [{interval: "604800s"}]}'
    '{cronString: ["@every 7001s/13s"]}'
)
for index in "${!specs[@]}"; do schedule "times-$index" "${specs[index]}" 'state: {paused: true}'; done
has_times() { [[ $(reasons | grep -o 'times-[0-9]*=paused' | wc -l) == "${#specs[@]}" ]]; }
eventually has_times
for index in "${!specs[@]}"; do
    for span in '2030-03-08T00:00:00Z 2030-03-12T00:00:00Z' '2030-03-29T00:00:00Z 2030-04-09T00:00:00Z' '2030-10-24T00:00:00Z 2030-11-05T00:00:00Z'; do
        read -r from to <<<"$span"
        curl -fsS "$api/schedules/times-$index/matching-times?startTime=$from&endTime=$to" | jq -r '.startTime[]?' |
            python3 "$here/same_times.py" "times-$index" "$from" "$to"
    done
done
echo "ok: the due times of ${#specs[@]} schedules are those that Temporal predicts"
