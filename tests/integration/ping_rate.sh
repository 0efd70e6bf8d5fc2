#!/usr/bin/env bash
# Prints the pings a second that one and two servers store in a PostgreSQL pair, with and without synchronous
# replication. Each figure is the median of three runs of $RATE_SECONDS (5). Every ping has a `rid` of its own,
# and goes to one of 1,000 lanes.
# shellcheck source=tests/integration/pair.sh
. "$(dirname "$0")/pair.sh"
seconds=${RATE_SECONDS:-5}

cat >ping.lua <<'LUA'
local sent = 0
function init(arguments) run = tonumber(arguments[1]) end
function request()
    sent = sent + 1
    return wrk.format("GET", string.format("%s/job-%d?rid=%08x-0000-4000-8000-%012x", wrk.path, sent % 1000, run, sent))
end
LUA

# measure SERVERS CLIENTS: the clients are shared equally among the servers.
measure() {
    local url loads=() rates=()
    for _ in 1 2 3; do
        rm -f load-*
        loads=()
        for url in "${urls[@]:0:$1}"; do
            wrk --threads 1 --connections $(($2 / $1)) --duration "$seconds" --timeout 10 --script ping.lua \
                "$url/ping/$STILLGREEN_PING_KEY" -- "$SRANDOM" >"load-${#loads[@]}" &
            loads+=($!)
        done
        wait "${loads[@]}"
        if grep -E 'Non-2xx|Socket errors' load-* >&2; then return 1; fi
        rates+=("$(awk '/^Requests\/sec/ { sum += $2 } END { printf "%d", sum }' load-*)")
    done
    printf '%s\n' "${rates[@]}" | sort -n | paste -s | awk '{ printf " %d (%d to %d) |", $2, $1, $3 }'
}

rows() {
    for count in 1 2; do
        printf '| %s | %d |' "$1" $count
        for clients in 2 64; do measure $count $clients; done
        echo
    done
}

is_asynchronous() { [[ $(as_superuser ops --command 'SELECT sync_state FROM pg_stat_replication') == async ]]; }

start_pair
start_server
start_server
{ echo 'lanes:' && printf '  job-%d: {every: 1h, tz: UTC}\n' {0..999}; } >lanes.yaml
stillgreen apply lanes.yaml >/dev/null

echo "The load average before: $(cut -d ' ' -f 1 /proc/loadavg)"
printf '| Replication | Servers | 2 clients | 64 clients |\n| --- | --- | --- | --- |\n'
rows Synchronous
ask_member a config --request PATCH --data '{"synchronous_mode": false}' >/dev/null
eventually is_asynchronous
rows Asynchronous
