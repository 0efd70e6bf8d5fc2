#!/usr/bin/env bash
# Two servers take pings while their PostgreSQL pair loses its standby, and its primary is switched over, killed, and frozen.
# shellcheck source=tests/integration/pair.sh
. "$(dirname "$0")/pair.sh"

# expect_none WHAT FOUND
expect_none() {
    [[ -z $2 ]] || { printf '%s: but there are\n%s\n' "$1" "$(head <<<"$2")" >&2; return 1; }
    echo "ok: $1"
}

# Prints the lines of a file that the standard input lacks.
lacking() { sort -u | comm -13 - <(sort -u "$1"); }

takes_pings() { for url in "${urls[@]}"; do curl --fail --silent --max-time 10 "$url/ping/$STILLGREEN_PING_KEY/stream" || return; done; }
has_lines() { (($(wc -l <"$1") >= $2)); }
is_alerted() { ! awk '$1 == "opened" && $3 == "failed" { print $2 }' alerts | lacking "$1" | grep .; }

# Waits until more pings and failures have been taken, and every failure so far has reached the webhook.
let_jobs_run() {
    eventually has_lines acknowledged $(($(wc -l <acknowledged) + 200))
    eventually has_lines failed $(($(wc -l <failed) + 3))
    cp failed awaited
    eventually is_alerted awaited
}

# recovers WHAT PRIMARY
recovers() {
    eventually ask_member "$2" primary
    eventually takes_pings
    echo "ok: after $1, both servers take pings ($((SECONDS - began)) s)"
    let_jobs_run
    echo "ok: and each failure's alert has arrived ($((SECONDS - began)) s)"
}

webhook=$(free_port)
cat >config.yaml <<YAML
channels: {hook: {kind: webhook, url: "http://127.0.0.1:$webhook/"}}
routes: [{to: [hook], wait: 0s}]
YAML
start_pair
start_server
start_server
stillgreen lane add stream --every 1d --tz UTC >/dev/null
touch acknowledged failed alerts
start python3 "$here/fleet.py" "$webhook" "${urls[@]/%//ping/$STILLGREEN_PING_KEY}"
let_jobs_run
# The grace is shorter than the period, so a single ping that a failover refuses makes its lane overdue.
for number in {0..9}; do stillgreen lane add "punctual-$number" --every 5s --grace 4s --tz UTC >/dev/null; done
all_punctual() { stillgreen status --lane 'punctual-*' --json | jq -e '[.lanes[].reason] | unique == ["succeeded"]'; }
eventually all_punctual

began=$SECONDS
kill_member b
recovers "the standby's crash" a
start_member b
eventually ask_member b synchronous

began=$SECONDS
ask_member a switchover --data '{"leader": "a", "candidate": "b"}' >/dev/null
recovers 'a switchover' b
eventually ask_member a synchronous

began=$SECONDS
kill_member b
recovers "the primary's crash" a
start_member b
eventually ask_member b synchronous

# A machine that loses power closes no connection and refuses none. This one is also the first in the URL.
began=$SECONDS
signal_member STOP a
recovers 'a freeze' b

touch stop
eventually test -e stopped
eventually is_alerted failed
echo "ok: each of $(wc -l <failed) failures was alerted"
expect_none "none of $(wc -l <acknowledged) acknowledged pings is lost" \
    "$(stillgreen dump | jq -r 'select(.lane == "stream") | .run // empty' | lacking acknowledged)"

eventually all_punctual
expect_none 'no punctual job was alerted as missed' "$(grep 'punctual.* missed' alerts)"
stillgreen incidents --lane 'punctual-*' --json >incidents.json || true
reasons=$(jq -r '.incidents[] | .reason, .latestReason' incidents.json)
expect 'the punctual jobs were unobserved' unobserved "$reasons"
expect_none 'and never missed' "$(grep missed <<<"$reasons")"

stillgreen lane add stopping --every 2s --grace 1s --tz UTC >/dev/null
eventually curl --fail --silent "${urls[0]}/ping/$STILLGREEN_PING_KEY/stopping"
eventually grep 'stopping missed' alerts
echo 'ok: a job that does stop is alerted as missed'
