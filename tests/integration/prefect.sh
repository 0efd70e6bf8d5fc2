#!/usr/bin/env bash
# A real Prefect 3 server, with real flows.
# shellcheck source=tests/integration/common.sh
. "$(dirname "$0")/common.sh"

port=$(free_port)
url=http://127.0.0.1:$port
export DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false
export PREFECT_API_URL=$url/api PREFECT_SERVER_API_AUTH_STRING=ops:sesame PREFECT_API_AUTH_STRING=ops:sesame PASSWORD=sesame
export PREFECT_SERVER_API_DEFAULT_LIMIT=12 PREFECT_SERVER_SERVICES_FOREMAN_LOOP_SECONDS=2
export PREFECT_SERVER_SERVICES_FOREMAN_DEPLOYMENT_LAST_POLLED_TIMEOUT_SECONDS=15
start prefect server start --host 127.0.0.1 --port "$port" --analytics-off --no-ui
eventually curl -fs "$url/api/health"
# The server answers 503 while its own services have its SQLite file locked.
post() { curl -fsS --retry 5 -u ops:sesame --json "$(jq -n "$2")" "$url/api/$1"; }

printf '%s\n' 'from prefect import flow' '@flow' 'def served(): pass' 'served.serve("yearly", cron="0 0 29 2 *")' >served.py
start python served.py
python "$here/prefect_flows.py" >flows.log 2>&1
stillgreen source add prefect url="$url" user=ops password.env=PASSWORD >add.log 2>&1
stillgreen lane set late/hourly --grace 1s >/dev/null
stillgreen lane set cached/hourly --grace 1s >/dev/null
has_reasons() { reasons | sed 's|/hourly||g' | tee /dev/stderr | grep -F "$1"; }
eventually has_reasons 'bad=failed cached=missed crashed=failed good=succeeded held=paused late=missed partly-cached=succeeded retried=succeeded served/yearly=new source/prefect=succeeded swallows=failed undone=failed'
echo 'ok: a run with no worker, a swallowed failure, a rollback, a cached run, a crash, a retry and a pause'
states() { post flow_runs/filter "{flows: {name: {any_: [\"$1\"]}}, sort: \"EXPECTED_START_TIME_ASC\"}" | jq -r '.[].state_name'; }
for flow in swallows undone; do expect "Prefect itself calls $flow completed" Completed "$(states $flow)"; done
is_late() { [[ $(states late) == Late* ]]; }
eventually is_late
expect 'a quiet poll' 'nothing new' "$(stillgreen sync)"
expect 'a wrong password' '401' "$(PASSWORD=wrong stillgreen sync || true)"
expect "the API's files" '"failed"' "$(stillgreen status --json <(curl -su ops:sesame -X POST "$url/api/deployments/paginate") \
    <(post flow_runs/paginate '{sort: "EXPECTED_START_TIME_DESC", flow_runs: {start_time: {is_null_: false}}}') | jq '.lanes[].reason' || true)"

kill -TERM "${servers[-1]}"
eventually has_reasons 'served/yearly=missed'
expect 'serve pauses its deployment as it exits' 'the process that served it has stopped' "$(stillgreen status || true)"

schedules=(
    '{cron: "30 2 * * *", timezone: "Europe/Berlin"}'
    '{cron: "0 * * * *", timezone: "Europe/Berlin"}'
    '{cron: "30 1,2 * * *", timezone: "America/New_York"}'
    '{cron: "0 9 */2 * MON", timezone: "Australia/Sydney"}'
    '{cron: "0 9 */2 * MON-FRI", day_or: false}'
    '{cron: "0 9 L * * 30"}, {cron: "0 22-2/2 * * SUN#1", timezone: "Asia/Tokyo"}'
    '{interval: 5400, anchor_date: "2031-05-05T05:05:05.5Z", timezone: "Europe/Berlin"}'
    '{interval: 172800, anchor_date: "2026-01-01T09:00:00+09:00", timezone: "Asia/Tokyo"}'
    '{rrule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH;BYHOUR=9", timezone: "America/New_York"}'
    '{rrule: "DTSTART:20260101T013000Z\nRRULE:FREQ=DAILY;UNTIL=20301104T020000Z", timezone: "America/New_York"}'
    '{rrule: "DTSTART;TZID=Asia/Tokyo:20300101T180000\nRRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1\nRRULE:FREQ=WEEKLY\nEXDATE:20300402T180000Z", timezone: "Europe/London"}'
    '{rrule: "DTSTART:20300301T001500\nRRULE:FREQ=HOURLY;INTERVAL=6", timezone: "Europe/Berlin"}'
)
flow=$(post flows/ '{name: "times"}' | jq -r .id)
ids=()
for index in "${!schedules[@]}"; do
    ids+=("$(post deployments/ "{name: \"$index\", flow_id: \"$flow\", paused: true, schedules: [${schedules[index]}] | map({schedule: .})}" | jq -r .id)")
done
daily='{interval: 86400, anchor_date: "2026-01-01T09:00:00Z", timezone: "Europe/Berlin"}'
unfollowed=$(post deployments/ "{name: \"daily\", flow_id: \"$flow\", schedules: [{schedule: $daily}]}" | jq -r .id)
post "deployments/$unfollowed/schedule" '{}' >/dev/null
stillgreen sync >sync.log
expect 'a schedule that we cannot follow is due when its next run is' \
    "$(post flow_runs/filter '{flows: {name: {any_: ["times"]}}, sort: "EXPECTED_START_TIME_ASC"}' | jq -er '.[0].expected_start_time')" \
    "$(stillgreen status --json | jq -r '.lanes[] | select(.id == "times/daily") | .nextDueAt' || true)"
for index in "${!ids[@]}"; do
    for span in '2030-03-09T00:00:00Z 2030-03-12T00:00:00Z' '2030-03-29T00:00:00Z 2030-04-08T00:00:00Z' '2030-10-25T00:00:00Z 2030-11-05T00:00:00Z'; do
        read -r from to <<<"$span"
        post "deployments/${ids[index]}/schedule" "{start_time: \"$from\", end_time: \"$to\", min_runs: 999, max_runs: 999}" >/dev/null
        for ((offset = 0; ; offset += PREFECT_SERVER_API_DEFAULT_LIMIT)); do
            post flow_runs/filter "{offset: $offset, flow_runs: {deployment_id: {any_: [\"${ids[index]}\"]}, expected_start_time: {after_: \"$from\"}}}" |
                jq -er '.[].expected_start_time' || break
        done | python "$here/same_times.py" "times/$index" "$from" "$to"
    done
done
echo "ok: the due times of ${#ids[@]} deployments are those that Prefect predicts"
